// The entry `forge-agent/api`: what plugins share. Plugin folders import this, and never each other's files.

export type { Opinion, PlanValidationCache } from "./agents.js";
export { appendEpics, idFrom } from "./backlog-file.js";
export { CodeGraph, readGraph } from "./code-graph.js";
export { isSameSecret } from "./compare-secrets.js";
export type { CodeGraphs, CodeSearch, Lesson, McpContextServer, Memory, PastChange, SearchResult } from "./context.js";
export { budgetInCharacters, contextBudget, withinTokens } from "./context-budget.js";
export type {
  ConversationRequest,
  ConversationResult,
  Conversations,
  LiveMessage,
  McpServer,
  Tool,
  ToolScope,
  Tools,
} from "./conversations.js";
export { type CostDimension, type Costs, type Spend, totalUsage } from "./costs.js";
export type { DockerEngine } from "./docker.js";
export { isDocumentation } from "./documentation.js";
export { appendToList, editYaml } from "./edit-yaml.js";
export { fastForward } from "./fast-forward.js";
export { codeFence, formatFindings } from "./findings.js";
export { createFetch } from "./http.js";
export type { InstructionReader, InstructionRequest, Instructions } from "./instructions.js";
export type { FolderGuard, HeldFile, LocalEffects } from "./local-effects.js";
export {
  ContextOverflow,
  type ModelAlias,
  type ModelCheck,
  type ModelContext,
  type ModelReply,
  type ModelRequest,
  type Models,
  type Question,
  REASONING_EFFORTS,
  type ReasoningEffort,
  type ReportedCall,
} from "./models.js";
export type { Diagnosis, Profile, TrustRecord, TrustTier } from "./oversight.js";
export { counted, sanitizeLine, sanitizeText, shorten, showControlCharacters, someOf } from "./plain-text.js";
export { areUnordered, builtBefore, isUserWritten } from "./plans.js";
export { projectFolder, relativeToProject } from "./project-paths.js";
export { excerptEvidence, formatLocation, formatTestCounts, listReceiptFacts } from "./receipt-facts.js";
export { receiptMarkdown } from "./receipt-markdown.js";
export type { RecordedCall, Recordings } from "./recordings.js";
export {
  connectTemporal,
  explainMissingTemporal,
  type RemoteAnswer,
  type RemoteJob,
  taskQueueName,
  transferRefs,
  withoutLogin,
} from "./remote-job.js";
export { type RoleDefinition, type Roles, systemPrompt, withoutRolePrompt } from "./roles.js";
export { STAGE } from "./stages.js";
export { findJsonValues, jsonInstructions, parseReply, readStructured } from "./structured.js";
export { CHARACTERS_PER_TOKEN, estimateTokens, shortenPrompt, toWellFormed } from "./tokens.js";
export { pickVariables } from "./variables.js";
export { rankByTerms, termsOf, wordsOf } from "./words.js";
