// The entry `forge-agent/kit`: what toolchains are built from. What other plugins share is in `forge-agent/api`.

export type { SgNode } from "@ast-grep/napi";
export type { CheckRules, NodeKinds, ParsedFile, ParsedFunction, ShadowedTest, TestCase } from "./check-rules.js";
export { FORGE_FOLDER } from "./forge-folder.js";
export {
  type DeclaredSymbol,
  type FileLinks,
  type GraphAdapter,
  importsAny,
  isUpperCase,
  kindByName,
} from "./graph/adapter.js";
export { ImportGraph } from "./graph/import-graph.js";
export { type GraphReading, indexSources, type SourceIndex } from "./graph/index-sources.js";
export { literalValue, stringValue } from "./graph/literals.js";
export {
  type CodeSymbol,
  type ImportedName,
  OUTLINES_TABLE,
  type Outline,
  type SwitchOutline,
  type SymbolKind,
} from "./graph/outline.js";
export { foldersAbove, indexBy, nearestTo, pathSuffixes, withoutExtension } from "./graph/paths.js";
export { reachBy } from "./graph/reach.js";
export { parseJson } from "./json.js";
export type { Language } from "./language.js";
export { addLanguage, findLanguage, languageOf, otherManifests } from "./languages.js";
export { filesAbove, readText, writeText } from "./linters/files.js";
export { inspectFormatters, isFormatter, rewriteWith, runForEach, whyNotRun } from "./linters/formatters.js";
export { type PreCommitHook, readPreCommit } from "./linters/pre-commit.js";
export {
  hasVersion,
  installTool,
  prependPath,
  readPinnedVersion,
  readScripts,
  withFailureCache,
} from "./linters/tool-versions.js";
export { childrenOfKind, fieldNode, fieldText, findKinds, kindOf, lineOf, namedChildren, nodesOf } from "./nodes.js";
export {
  basicAuth,
  credentialsInUrls,
  expandVariables,
  fromUsersVariables,
  holdsSecrets,
  isSecretName,
  PLACEHOLDER,
  parseTomlOrEmpty,
  placeholdersFor,
  readTextOrEmpty,
  urlsIn,
  variablesIn,
  withoutLogins,
  withoutSecrets,
} from "./package-settings.js";
export { parse } from "./parse.js";
export { inspectCommand, readDiagnostics } from "./runners/diagnostics.js";
export { readJsonFile } from "./runners/json-file.js";
export {
  type JUnitCase,
  parseJUnit,
  readJUnit,
  readJUnitResults,
  readOwnJUnit,
  reportFromJUnit,
} from "./runners/junit.js";
export { recordCalls } from "./runners/record-calls.js";
export {
  foldersWith,
  missingProgram,
  outermost,
  quote,
  readVersion,
  requireTool,
  runBuild,
  runStep,
} from "./runners/steps.js";
export { parseXml, type XmlElement } from "./runners/xml.js";
export type {
  Declaration,
  Dialect,
  EntryPoint,
  Expectation,
  InlineTests,
  Mutation,
  Renames,
  RunnerFile,
  Span,
  Splice,
  TestSyntax,
} from "./source/dialect.js";
export {
  declarationsOf,
  flipLiterals,
  isSurelyReached,
  swapOperators,
  wrongLiteral,
  wrongNumber,
  wrongString,
} from "./source/queries.js";
export { matchRandomTestIds } from "./source/random-test-ids.js";
export { type SourceSteps, sourceSteps } from "./source/steps.js";
export { lineAt, renameWords, replacing, spanOf, splice } from "./source/text.js";
export { hasTestName } from "./test-files.js";
export { listAt, parseToml, printToml, readToml, stringsAt, type Table, tableAt, valueAt } from "./toml.js";
