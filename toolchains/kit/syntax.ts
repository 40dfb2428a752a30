// The entry `#syntax`: the part of the kit that reads syntax. It loads quickly in the pool's threads. Not public.

export type { SgNode } from "@ast-grep/napi";
export type { CheckRules, NodeKinds, ParsedFile, ParsedFunction, ShadowedTest, TestCase } from "./check-rules.js";
export type { FileLinks, GraphAdapter } from "./graph/adapter.js";
export { literalValue } from "./graph/literals.js";
export type { CodeSymbol, Outline, SwitchOutline } from "./graph/outline.js";
export type { Idioms } from "./idioms.js";
export type { App, DetectApp, Language, SyntaxProblem } from "./language.js";
export { addLanguage, allLanguages, dependencyFolders, findLanguage, languageOf, otherManifests } from "./languages.js";
export type { LockFormat } from "./lock-format.js";
export { childrenOfKind, fieldNode, fieldText, findKinds, kindOf, lineOf, namedChildren, nodesOf } from "./nodes.js";
export { parse } from "./parse.js";
export type { Exports, Reference, ReferenceRules, ResolveModule } from "./reference-rules.js";
export { hasTestName, isInTestData } from "./test-files.js";
