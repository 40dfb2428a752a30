// The entry `forge-agent/kit`: what toolchains are built from.

export type { SgNode } from "@ast-grep/napi";
export type { CheckRules, ParsedFile } from "./check-rules.js";
export type { GraphAdapter } from "./graph/adapter.js";
export { literalValue, stringValue } from "./graph/literals.js";
export { reachBy } from "./graph/reach.js";
export type { DetectApp, Language, SyntaxCheck } from "./language.js";
export { addLanguage, languageOf } from "./languages.js";
export { childrenOfKind, fieldNode, fieldText, findKinds, kindOf, lineOf, namedChildren, nodesOf } from "./nodes.js";
export { credentialsInUrls, withoutSecrets } from "./package-settings.js";
export { parse } from "./parse.js";
export { inspectCommand, readDiagnostics } from "./runners/diagnostics.js";
export { parseJUnit, readJUnit, reportFromJUnit } from "./runners/junit.js";
export { foldersWith, outermost, quote, readVersion, requireTool, runBuild, runStep } from "./runners/steps.js";
export type { Declaration, Dialect, Expectation, Mutation, TestSyntax } from "./source/dialect.js";
export type { FunctionSyntax, MarkedFile, MarkerSyntax } from "./source/marker-syntax.js";
export {
  declarationsOf,
  flipLiterals,
  isSurelyReached,
  swapOperators,
  wrongLiteral,
  wrongNumber,
  wrongString,
} from "./source/queries.js";
export type { Splice } from "./source/spans.js";
export { sourceSteps } from "./source/steps.js";
export { insertAt, replacing, spanOf } from "./source/text.js";
export { hasTestName } from "./test-files.js";
