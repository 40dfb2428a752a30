// The entry `#syntax`: the part of the kit that reads syntax. It loads quickly in the pool's threads. Not public.

export type { SgNode } from "@ast-grep/napi";
export type { CheckRules, NodeKinds, ParsedFile, ParsedFunction, ShadowedTest, TestCase } from "./check-rules.js";
export type { Language } from "./language.js";
export { addLanguage, allLanguages, findLanguage, languageOf, otherManifests } from "./languages.js";
export { childrenOfKind, fieldNode, fieldText, findKinds, kindOf, lineOf, namedChildren, nodesOf } from "./nodes.js";
export { parse } from "./parse.js";
export { isInTestData, mayBelongToTests } from "./test-files.js";
