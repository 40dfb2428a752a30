// The entry `#shared`: what the built-in plugins share besides `forge-agent/api`. Not public.

export { appendEpics, idFrom } from "./backlog-file.js";
export { changedCode } from "./changes-code.js";
export { readGraph } from "./code-graph.js";
export { isSameSecret } from "./compare-secrets.js";
export type { Lesson, PastChange, SearchResult } from "./context.js";
export { budgetInCharacters, contextBudget } from "./context-budget.js";
export type { LiveMessage, McpServer, ToolScope } from "./conversations.js";
export type { CostDimension, Spend } from "./costs.js";
export { totalUsage } from "./costs.js";
export { isDocumentation } from "./documentation.js";
export { appendToList, editYaml } from "./edit-yaml.js";
export { Exam, type ExamRequest, type ExamResult, TestRuling } from "./exam.js";
export { fastForward } from "./fast-forward.js";
export { freePort } from "./free-port.js";
export { filterArguments, findExcludesFile, findHooksFolder } from "./git-settings.js";
export { OUTLINES_TABLE } from "./graph/index-sources.js";
export { indexBy, nearestTo } from "./graph/paths.js";
export { type HeldOut, loadHeldOut, readHeldOutFolder, storeHeldOut } from "./held-out.js";
export { createFetch } from "./http.js";
export { findIgnored } from "./ignored-files.js";
export type { InstructionReader, InstructionRequest } from "./instructions.js";
export type { FolderGuard, HeldFile } from "./local-effects.js";
export { disarmCommit, markdownLine, markdownParagraphs } from "./markdown-text.js";
export type { ModelAlias, ModelCheck, ReasoningEffort } from "./models.js";
export { REASONING_EFFORTS, RequestRefused } from "./models.js";
export type { TrustTier } from "./oversight.js";
export type { RegistryCredential, SandboxPlace, SandboxSettings } from "./package-settings.js";
export { counted, sanitizeLine, sanitizeText, shorten, showInvisibleCharacters, someOf } from "./plain-text.js";
export { areUnordered, builtBefore, isUserWritten } from "./plans.js";
export { checkoutRoot, projectFolder, relativeToProject, tryRepository } from "./project-paths.js";
export {
  excerptEvidence,
  formatLineRanges,
  formatLocation,
  formatTestCounts,
  listReceiptFacts,
  listUnexecuted,
  orderFindings,
} from "./receipt-facts.js";
export { receiptMarkdown } from "./receipt-markdown.js";
export type { RecordedCall } from "./recordings.js";
export type { RemoteAnswer, RemoteJob } from "./remote-job.js";
export { connectTemporal, explainMissingTemporal, taskQueueName, transferRefs, withoutLogin } from "./remote-job.js";
export { systemPrompt, withoutRolePrompt } from "./roles.js";
export { snapshotCheckout } from "./snapshot.js";
export { findJsonValues, jsonInstructions, parseReply, readStructured } from "./structured.js";
export { describeFailures } from "./test-failures.js";
export { findOwnTests, isTestPath, runTestFiles, type TestFileRun } from "./test-files.js";
export { CHARACTERS_PER_TOKEN, shortenPrompt, toWellFormed } from "./tokens.js";
export type {
  Candidate,
  ChangedFunction,
  Exemption,
  MarkedChange,
  Marker,
  Mutant,
  TestSpan,
} from "./toolchain-source.js";
export { pickVariables } from "./variables.js";
export { rankByTerms, termsOf, wordsOf } from "./words.js";
export { resolveWorkFolder } from "./work-folder.js";
