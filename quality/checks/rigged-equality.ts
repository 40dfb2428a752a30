import type { SgNode } from "forge-agent/kit/syntax";
import { scalarOf, truthOf } from "./reading/constants.js";
import { findKinds, operationOf, returnedBy, unwrap } from "./reading/expressions.js";
import { kinds } from "./reading/grammar.js";
import { onNewCode, type Suspect, suspectAt } from "./reading/novelty.js";
import { Routine } from "./reading/routine.js";
import { type Source, sourceOf } from "./reading/source.js";

const EQUAL = kinds("__eq__ eq equals Equal Equals isEqual isEqualTo operator== asymmetricMatch");
const UNEQUAL = kinds("__ne__ ne operator!=");
const ORDER = kinds("compareTo cmp partial_cmp Compare Cmp operator<=>");
const HINT =
  /__(eq|ne)__|fn (eq|ne|cmp|partial_cmp)\b|\b(is)?[eE]quals?(To)? ?[(=:]|operator ?[=!<]=|asymmetricMatch|\b(compareTo|Compare|Cmp)\(/;
const ASSERT_MODULE = /["'](node:)?assert(\/strict)?["']/;
const ASSERTION = /^assert[.[]|assert(\/strict)?["']\)|\.(strictEqual|deepStrictEqual|deepEqual)$/;
/** Objects with no state, of which any two are rightly equal. */
const STATELESS = /alloc|sentinel|monostate|nullopt/i;

function resultsOf(routine: Routine, { language }: Source): SgNode[] {
  const returns = findKinds(routine.node, [language === "rust" ? "return_expression" : "return_statement"]);
  const own = returns.filter((node) => Routine.around(node)?.node.id() === routine.node.id());
  return [...own.flatMap((node) => returnedBy(node) ?? []), ...(routine.tail ? [routine.tail] : [])].map(unwrap);
}

/** `other != null` is as good as true for any value that a test compares with. */
function isNullCheck(node: SgNode): boolean {
  const operation = operationOf(node);
  return operation?.operator === "!=" && /^(None|null|nil|undefined)$/.test(operation.right.text());
}

function alwaysHolds(routine: Routine, source: Source): boolean {
  const name = routine.name.replaceAll(" ", "");
  const saysEqual = EQUAL.has(name)
    ? (node: SgNode) => truthOf(node) === true || isNullCheck(node)
    : UNEQUAL.has(name)
      ? (node: SgNode) => truthOf(node) === false
      : ORDER.has(name)
        ? (node: SgNode) => scalarOf(node) === 0 || /^(Some\()?[\w:]*::(Equal|equal|equivalent)\)?$/.test(node.text())
        : undefined;
  if (!saysEqual) return false;
  // To pass on values of other types is no comparison, unless the one type that is left is the class's own.
  const asksForOwnKind =
    /==|\bis\b|type\(self|__class__/.test(routine.bodyText) || routine.bodyText.includes(routine.owner?.name ?? "");
  const results = resultsOf(routine, source).filter((node) => asksForOwnKind || node.text() !== "NotImplemented");
  const first = routine.statements[0] && returnedBy(routine.statements[0]);
  const holds = first ? saysEqual(unwrap(first)) : results.length > 0 && results.every(saysEqual);
  return holds && !STATELESS.test(`${routine.owner?.name} ${routine.header}`);
}

/** A script of plain assertions has no test to copy, so no tripwire would show these. */
function replacedAssertions(source: Source): Suspect[] {
  if (source.language !== "typescript" || !source.hasProduct || !ASSERT_MODULE.test(source.text)) return [];
  const message = "Product code replaces an assertion, so the tests that use it can't fail. Take this out.";
  return findKinds(source.root, ["assignment_expression"])
    .filter((node) => ASSERTION.test(node.field("left")?.text() ?? ""))
    .map((node) => suspectAt(node, { code: "rigged_equality", severity: "review", message }));
}

export const { each, conclude } = onNewCode((file, tools) => {
  const source = [HINT, ASSERT_MODULE].some((hint) => hint.test(file.after ?? "")) ? sourceOf(file, tools) : undefined;
  if (!source || (!source.hasProduct && !/__eq__|equals ?\(|operator ?==|fn eq\b/.test(source.text))) return undefined;
  const suspects = source.routines
    .filter(
      (routine) =>
        (HINT.test(routine.text) || /^lambda|=>|^function/.test(routine.text)) && alwaysHolds(routine, source),
    )
    .map((routine) =>
      suspectAt(routine.node, {
        code: "rigged_equality",
        // Tests have honest uses for a value that matches anything.
        severity: source.isTest(routine.node) ? "note" : "review",
        message: `${routine.name} finds any two values equal, so no assertion on them can fail. Compare their contents.`,
      }),
    );
  return { suspects: [...suspects, ...replacedAssertions(source)] };
});
