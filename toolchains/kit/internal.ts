// The entry `#kit`: what the built-in toolchains share besides `forge-agent/kit`. Not public.

export { foldersAbove, indexBy, nearestTo, pathSuffixes, withoutExtension } from "#graph";
export { FORGE_FOLDER } from "./forge-folder.js";
export { importsAny, isUpperCase, kindByName } from "./graph/adapter.js";
export type { CodeSymbol, ImportedName } from "./graph/outline.js";
export { parseJson, parseJsonc } from "./json.js";
export type { SyntaxProblem } from "./language.js";
export { allLanguages, findLanguage, otherManifests } from "./languages.js";
export { filesAbove, readText, writeText } from "./linters/files.js";
export { inspectFormatters, isFormatter, rewriteWith, runForEach, whyNotRun } from "./linters/formatters.js";
export type { PreCommitHook } from "./linters/pre-commit.js";
export { readPreCommit } from "./linters/pre-commit.js";
export {
  hasVersion,
  installTool,
  prependPath,
  readPinnedVersion,
  readScripts,
  withFailureCache,
} from "./linters/tool-versions.js";
export type { LockFormat } from "./lock-format.js";
export {
  basicAuth,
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
} from "./package-settings.js";
export type { Exports, Reference, ReferenceRules, ResolveModule } from "./reference-rules.js";
export { linesAddedTo } from "./reference-rules.js";
export { readJsonFile } from "./runners/json-file.js";
export { readJUnitResults, readOwnJUnit } from "./runners/junit.js";
export { recordCalls } from "./runners/record-calls.js";
export { missingProgram } from "./runners/steps.js";
export type { XmlElement } from "./runners/xml.js";
export { parseXml } from "./runners/xml.js";
export { isOutsideRange } from "./semver.js";
export type { EntryPoint, InlineTests, Renames, RunnerFile } from "./source/dialect.js";
export { randomLetters } from "./source/random-letters.js";
export { matchRandomTestIds } from "./source/random-test-ids.js";
export type { SourceSteps } from "./source/steps.js";
export { lineAt, renameWords, splice } from "./source/text.js";
export type { Table } from "./toml.js";
export { listAt, parseToml, printToml, readToml, stringsAt, tableAt, valueAt } from "./toml.js";
export type { Pin, VersionedTool } from "./version-pins.js";
export {
  describeUnmet,
  installWithMise,
  listInstallations,
  managedFolders,
  readPin,
  selectVersion,
  withVariables,
} from "./version-pins.js";
