import { kindOf, type SgNode } from "#syntax";
import { literalsOf } from "../syntax/constants.js";
import { bindingOf, partsOf, returnedBy, statementsOf, unwrap } from "../syntax/expressions.js";
import { BLOCKS, BRANCHES, kindsInAnyLanguage, LOOPS } from "../syntax/grammar.js";
import type { Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import { bySubject, type Case, isSpecificInput, type Key, type Lookup, nonTrivial } from "./cases.js";
import type { Conditions } from "./conditions.js";

const ARMS = kindsInAnyLanguage("switchArms");

type Result = Pick<Case, "answer" | "isStep">;

/** What a branch returns or assigns. Undefined if it gives nothing. */
function resultOf(statements: readonly SgNode[]): Result | undefined {
  const last = statements.findLast((statement) => kindOf(statement) !== "break_statement");
  if (!last) return undefined;
  if (BLOCKS.has(kindOf(last))) return resultOf(statementsOf(last));
  // A constant that ends a search is not all that the branch can give.
  if (statements.slice(0, -1).some((one) => LOOPS.has(kindOf(one)) || BRANCHES.has(kindOf(one)))) return {};
  const returned = returnedBy(last);
  const assigned = returned ? undefined : bindingOf(last)?.value;
  const isValue = () => !/_(statement|declaration)$/.test(kindOf(last)) || kindOf(last.parent()) === "switch_rule";
  const result = returned ?? assigned ?? (isValue() ? last : undefined);
  return result && { answer: literalsOf(unwrap(result)), isStep: assigned !== undefined };
}

function casesOf(node: SgNode, keys: Key[] | undefined, body: readonly SgNode[]): Case[] {
  if (!keys?.length) return [];
  const result = resultOf(body);
  return keys.filter((key) => result || isSpecificInput(key)).map((key) => ({ ...key, ...result, node }));
}

function branchCases(node: SgNode, condition: SgNode, conditions: Conditions): Case[] {
  const body = node.field("consequence") ?? partsOf(node)[0];
  const cases = body ? casesOf(node, conditions.holding(condition), [body]) : [];
  if (cases.length > 0 || !/!=|\bnot\b|!\S*\./.test(condition.text())) return cases;
  const keys = conditions.failing(condition);
  const isInline = kindOf(node) === "conditional_expression";
  const otherwise = keys && (isInline ? partsOf(node)[2] : (node.field("alternative") ?? node.next()));
  return otherwise
    ? casesOf(node, keys, [unwrap(otherwise)]).filter(({ answer }) => nonTrivial(answer).length > 0)
    : [];
}

function switchCases(node: SgNode, conditions: Conditions): Case[] {
  const subject = node.field("subject") ?? node.field("value") ?? node.field("condition");
  const arms = partsOf(node.field("body") ?? node).filter((arm) => ARMS.has(kindOf(arm)));
  let waiting: Key[] = [];
  const keysOf = (arm: SgNode, label: SgNode) => {
    const guard = arm.field("guard") ?? label.field("condition");
    if (guard) return conditions.holding(kindOf(guard) === "if_clause" ? (partsOf(guard)[0] ?? guard) : guard);
    return subject ? conditions.matching(subject, label) : conditions.holding(label);
  };
  return arms.flatMap((arm) => {
    const [label, ...body] = partsOf(arm);
    if (!label || !/["'`\d]|[A-Z_]{3}/.test(label.text()) || arm.text().startsWith("default")) return [];
    // Labels with no statements fall through to the next.
    const keys = [...waiting, ...(keysOf(arm, label) ?? [])];
    waiting = body.length === 0 ? keys : [];
    return casesOf(arm, keys, body);
  });
}

/** The branches and switches of a function that single out inputs. */
export function branchLookups(routine: Routine, source: Source, conditions: Conditions): Lookup[] {
  const { text } = routine;
  if (!/\b(switch|match)\b/.test(text) && !(/\bif\b|\?\s/.test(text) && conditions.mayHaveKey(text))) return [];
  const cases = source.find(routine.node, "branches", "switches").flatMap((node) => {
    if (source.routineAround(node) !== routine) return [];
    if (!BRANCHES.has(kindOf(node))) return switchCases(node, conditions);
    // Python's `a if condition else b` names no fields.
    const condition = node.field("condition") ?? partsOf(node)[1];
    return condition && conditions.mayHaveKey(condition.text()) ? branchCases(node, condition, conditions) : [];
  });
  return bySubject("branches", cases, routine);
}
