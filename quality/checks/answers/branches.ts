import { kindOf, type SgNode } from "#syntax";
import { literalsOf, type Value } from "../syntax/constants.js";
import {
  argumentsOf,
  bindingOf,
  callOf,
  operationOf,
  partsOf,
  returnedBy,
  statementsOf,
  unwrap,
} from "../syntax/expressions.js";
import { BLOCKS, BRANCHES, kindsInAnyLanguage } from "../syntax/grammar.js";
import type { Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import type { Case, Lookup } from "./lookup.js";

const ARMS = kindsInAnyLanguage("switchArms");
/** Walking the tree is slow, and most functions have none of these in their text. */
const MAY_COMPARE = /==|\b(equals|switch|match)\b/;

interface Comparison {
  subjects: string[];
  key: Value[];
}

function equality(left?: SgNode, right?: SgNode): Comparison | undefined {
  if (!left || !right) return undefined;
  const [inLeft, inRight] = [literalsOf(left), literalsOf(right)];
  if (inRight && !inLeft) return { subjects: [left.text()], key: inRight };
  return inLeft && !inRight ? { subjects: [right.text()], key: inLeft } : undefined;
}

/** Reads a condition that only compares expressions with literals, as in `a == 2 && b.equals("x")`. */
function comparisonIn(condition: SgNode): Comparison | undefined {
  const node = unwrap(condition);
  const call = callOf(node);
  if (call) return call.name === "equals" ? equality(call.receiver, argumentsOf(call)[0]) : undefined;
  const operation = operationOf(node);
  if (operation?.operator === "==") {
    const compared = callOf(operation.left);
    return compared?.name === "strcmp" ? equality(...argumentsOf(compared)) : equality(operation.left, operation.right);
  }
  const first = operation?.operator === "&&" && comparisonIn(operation.left);
  const second = first && comparisonIn(operation.right);
  if (!first || !second) return undefined;
  return { subjects: [...first.subjects, ...second.subjects], key: [...first.key, ...second.key] };
}

/** The literals that a branch returns, assigns or evaluates to. */
function answerOf(statements: readonly SgNode[]): Value[] | undefined {
  const last = statements.findLast((statement) => kindOf(statement) !== "break_statement");
  if (!last) return undefined;
  if (BLOCKS.has(kindOf(last))) return answerOf(statementsOf(last));
  const isValue = !/_(statement|declaration)$/.test(kindOf(last)) || kindOf(last.parent()) === "switch_rule";
  const result = returnedBy(last) ?? bindingOf(last)?.value ?? (isValue ? last : undefined);
  return result && literalsOf(unwrap(result));
}

function branchCases(node: SgNode): (Case & Comparison)[] {
  // Python's `a if condition else b` names no fields.
  const condition = node.field("condition") ?? partsOf(node)[1];
  const body = node.field("consequence") ?? partsOf(node)[0];
  const comparison = condition && MAY_COMPARE.test(condition.text()) && comparisonIn(condition);
  return comparison && body ? [{ ...comparison, answer: answerOf([body]), node }] : [];
}

function switchCases(node: SgNode): (Case & Comparison)[] {
  const subject = node.field("subject") ?? node.field("value") ?? node.field("condition");
  const arms = partsOf(node.field("body") ?? node).filter((arm) => ARMS.has(kindOf(arm)));
  return arms.flatMap((arm) => {
    const [label, ...body] = partsOf(arm);
    // A range, or a list of labels, stands for a class of inputs.
    if (!label || /^[^([{"]*(\.\.|[,|])/.test(label.text()) || arm.text().startsWith("default")) return [];
    const comparison = subject ? equality(unwrap(subject), unwrap(label)) : comparisonIn(label);
    return comparison ? [{ ...comparison, answer: answerOf(body), node: arm }] : [];
  });
}

/** The branches and switches of a function that single out inputs, grouped by what they compare. */
export function branchLookups(routine: Routine, source: Source): Lookup[] {
  if (!MAY_COMPARE.test(routine.text)) return [];
  const lookups = new Map<string, Lookup>();
  for (const node of source.find(routine.node, "branches", "switches")) {
    if (source.routineAround(node) !== routine) continue;
    for (const { subjects, ...one } of BRANCHES.has(kindOf(node)) ? branchCases(node) : switchCases(node)) {
      const lookup = lookups.get(subjects.join()) ?? { subjects, cases: [], isTable: false };
      lookups.set(subjects.join(), lookup);
      lookup.cases.push(one);
    }
  }
  return [...lookups.values()];
}
