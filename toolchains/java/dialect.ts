import { posix } from "node:path";
import {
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
import type { Renames, RunnerFile } from "#kit";
import { expectations } from "./expectations.js";
import { mergeGradleScript, mergeProperties } from "./gradle-script.js";
import { roleOf } from "./layout.js";
import { markers } from "./markers.js";
import { mergePom } from "./pom.js";

const TYPES = ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"];
const TEST_ANNOTATION = /(^|\.)(\w*Test|TestFactory|TestTemplate|Theory|Property)$/;

function tests(root: SgNode): TestSyntax[] {
  return nodesOf(root, "method_declaration").flatMap((node) => {
    const nameNode = node.field("name");
    const annotations =
      node
        .children()
        .find((child) => child.kind() === "modifiers")
        ?.children() ?? [];
    const isAnnotated = annotations.some((annotation) => TEST_ANNOTATION.test(annotation.field("name")?.text() ?? ""));
    const isJUnit3 = nameNode?.text().startsWith("test") && node.field("parameters")?.text() === "()";
    if (!nameNode || !(isAnnotated || isJUnit3)) return [];
    const types = node.ancestors().filter((outer) => TYPES.includes(`${outer.kind()}`));
    return [
      { name: nameNode.text(), scope: types.map((type) => type.field("name")?.text() ?? "").reverse(), node, nameNode },
    ];
  });
}

function restOf({ name, scope }: TestSyntax, id: string): string | undefined {
  const [, owner = "", method, rest] = id.match(/^([^#]*)#([\p{L}\p{N}_$]+)(.*)$/su) ?? [];
  return method === name && `.${owner.replace(":", ".")}`.endsWith(`.${scope.join(".")}`) ? rest : undefined;
}

const qualifiedNameOf = (path: string) => path.replace(/^(.*\/)?(java|src)\/|\.java$/g, "").replaceAll("/", ".");
const packageOf = (name: string) => name.slice(0, Math.max(0, name.lastIndexOf(".")));

/** Points an old test at the classes that went to another package. */
function relink(root: SgNode, _path: string, { files }: Renames): Splice[] {
  const declaration = root.children().find((node) => node.kind() === "package_declaration");
  const at = declaration ? spanOf(declaration).end : 0;
  const names = nodesOf(root, "scoped_identifier", "scoped_type_identifier", "field_access");
  const words = new Set(nodesOf(root, "identifier", "type_identifier").map((word) => word.text()));
  return [...files].flatMap(([from, to]): Splice[] => {
    const old = qualifiedNameOf(from);
    const now = qualifiedNameOf(to);
    if (!from.endsWith(".java") || packageOf(old) === packageOf(now) || !words.has(posix.parse(from).name)) return [];
    const qualified = names.filter((name) => name.text() === old).map((name) => replacing(name, now));
    const wasVisible = [declaration?.child(1), ...names].some((name) => name?.text() === packageOf(old));
    return wasVisible ? [...qualified, { start: at, end: at, text: ` import ${now};` }] : qualified;
  });
}

/** All test classes share a JVM, and so its static state. */
const globalSideEffects = (root: SgNode): SgNode[] =>
  nodesOf(root, "static_initializer", "assignment_expression", "expression_statement").filter((node) => {
    if (node.kind() === "static_initializer") return true;
    const target = node.kind() === "assignment_expression" ? node.field("left") : node.child(0);
    const owner = target?.field("object")?.text() ?? "";
    return /^[A-Z]/.test(owner) && !owner.startsWith("Assert");
  });

function mergeRunner({ path, before, after }: RunnerFile): string | null | undefined {
  const name = posix.basename(path);
  if (after === null) return undefined;
  if (name === "pom.xml") return before === null ? after : (mergePom(before, after) ?? after);
  if (/\.gradle(\.kts)?$/.test(name)) return before === null ? after : mergeGradleScript(before, after);
  if (name === "gradle.properties") return mergeProperties(before ?? "", after);
  // The version of the build tool is a dependency.
  return name.endsWith("-wrapper.properties") ? after : undefined;
}

export default {
  roleOf,
  tests,
  restOf,
  expectations,
  declarations: (root) =>
    declarationsOf(root, [...TYPES, "method_declaration"], ["enum_constant", "variable_declarator"]).filter(
      ({ node }) => node.parent()?.kind() !== "local_variable_declaration",
    ),
  mutations: (root) => [
    ...swapOperators(root, ["binary_expression", "assignment_expression"]),
    ...flipLiterals(root, ["true", "false", "decimal_integer_literal"]),
  ],
  markers,
  relink,
  globalSideEffects,
  mergeRunner,
} satisfies Dialect;
