import { posix } from "node:path";
import {
  type Declaration,
  type Dialect,
  declarationsOf,
  flipLiterals,
  nodesOf,
  replacing,
  type SgNode,
  type Splice,
  spanOf,
  swapOperators,
  type TestSyntax,
} from "forge-agent/kit";
import type { Renames } from "#kit";
import { casesIn, titlesOf } from "./cases.js";
import { expectationsIn } from "./expectations.js";
import { isCMake, roleOf } from "./layout.js";
import { markers } from "./markers.js";
import { testPatterns } from "./test-patterns.js";

/** A GoogleTest case is named by both arguments of its macro, so one that goes to another suite has only moved. */
const tests = (root: SgNode): TestSyntax[] =>
  casesIn(root).map(({ title, suite, name, head, body }) => ({
    name: suite ? name.text() : title,
    scope: suite ? [suite] : [],
    node: body,
    start: spanOf(head).start,
    nameNode: (suite && name.parent()) || name,
  }));

function restOf({ name, scope: [suite] }: TestSyntax, id: string): string | undefined {
  const fits = titlesOf(id).includes(suite ? `${suite}.${name}` : name) || (!suite && id.endsWith(name));
  return fits ? id.slice(id.lastIndexOf(name) + name.length) : undefined;
}

function mark({ nameNode, scope }: TestSyntax, marker: string): Splice {
  const name =
    scope.length > 0 ? nameNode.children().findLast((node) => node.kind() === "parameter_declaration") : undefined;
  const at = name ? spanOf(name).end : spanOf(nameNode).end - 1;
  return { start: at, end: at, text: marker };
}

function declarations(root: SgNode): Declaration[] {
  const heads = new Set(casesIn(root).map(({ head }) => head.id()));
  const functions = nodesOf(root, "function_declarator").flatMap((declarator) => {
    const node = declarator.ancestors().find((outer) => !`${outer.kind()}`.endsWith("declarator"));
    let nameNode = declarator.field("declarator");
    while (nameNode?.kind() === "qualified_identifier") nameNode = nameNode.field("name");
    return node && nameNode && !heads.has(node.id()) ? [{ node, nameNode }] : [];
  });
  const fields = nodesOf(root, "field_declaration").flatMap((node) => {
    const nameNode = node.field("declarator");
    return nameNode?.kind() === "field_identifier" ? [{ node, nameNode, isValue: true }] : [];
  });
  const types = declarationsOf(root, ["class_specifier", "struct_specifier", "enum_specifier", "namespace_definition"]);
  return [
    ...functions,
    ...fields,
    ...types.filter(({ node }) => node.field("body")),
    ...declarationsOf(root, [], ["enumerator", "alias_declaration", "preproc_def"]),
  ];
}

/** Points includes at headers that moved, and keeps the names of tests out of the renaming. */
function relink(root: SgNode, path: string, { files }: Renames): Splice[] {
  const includes = nodesOf(root, "preproc_include").flatMap((include) => {
    const node = include.field("path");
    const named = node?.text().slice(1, -1) ?? "";
    const beside = files.get(posix.join(posix.dirname(path), named));
    const [from, to] = [...files].find(([old]) => `/${old}`.endsWith(`/${named}`)) ?? [];
    const searched = from?.slice(0, -named.length) ?? "";
    const target = beside ?? to;
    if (!node || !target) return [];
    const now =
      !beside && target.startsWith(searched)
        ? target.slice(searched.length)
        : posix.relative(posix.dirname(path), target);
    return [replacing(node, `"${now}"`)];
  });
  const names = casesIn(root).flatMap(({ macro, suite, name }) => {
    const kept = macro === "TEST" ? name.parent() : name;
    return suite && kept ? [replacing(kept, kept.text())] : [];
  });
  return [...includes, ...names];
}

/** What is declared outside the cases is linked with every other file of the program, and may run before them. */
function globalSideEffects(root: SgNode): SgNode[] {
  const cases = new Set(casesIn(root).flatMap(({ head, body }) => [head.id(), body.id()]));
  const outside = nodesOf(root, "function_definition", "declaration").filter(
    (node) => ![node, ...node.ancestors()].some((outer) => cases.has(outer.id())),
  );
  const assignments = nodesOf(root, "assignment_expression").filter((node) =>
    /identifier$/.test(`${node.field("left")?.kind()}`),
  );
  return [...outside, ...assignments];
}

export default {
  roleOf,
  tests,
  restOf,
  mark,
  // A copy of a TYPED_TEST_P would have to be registered too.
  expectations: ({ node }) => (node.prev()?.text().startsWith("TYPED_TEST_P") ? [] : expectationsIn(node)),
  declarations,
  mutations: (root) => [
    ...swapOperators(root, ["binary_expression", "assignment_expression"]),
    ...flipLiterals(root, ["true", "false", "number_literal"]),
  ],
  markers,
  relink,
  globalSideEffects,
  testPatterns,
  // A target may move from one script to another, so they are merged together, in steps.ts.
  mergeRunner: ({ path, after }) => (isCMake(path) ? after : undefined),
} satisfies Dialect;
