import type { SgNode } from "#syntax";
import { operationOf, unwrap } from "../syntax/expressions.js";
import type { Routine } from "../syntax/routine.js";
import { bySubject, isSpecificInput, type Key, type Lookup } from "./cases.js";
import type { Conditions } from "./conditions.js";

/** The inputs that a condition lets in or keeps out one by one, whatever else it asks. */
function singledOut(given: SgNode, conditions: Conditions, joiner?: string): Key[] {
  const node = unwrap(given);
  const { left, operator, right } = operationOf(node) ?? {};
  if (left && right && (operator === "&&" || operator === "||")) {
    const example = operator === "&&" ? conditions.holding(node)?.filter(isSpecificInput) : undefined;
    return example?.length ? example : [left, right].flatMap((side) => singledOut(side, conditions, operator));
  }
  const [letIn = [], keptOut = []] = [conditions.holding(node), conditions.failing(node)];
  // In `kind == "file" && size > 0` the key is part of the rule, and no exception to it.
  const isPartOfRule = (keys: Key[], narrows: string) => keys.length === 1 && joiner === narrows;
  if (letIn.length === 0) return isPartOfRule(keptOut, "||") ? [] : keptOut;
  return isPartOfRule(letIn, "&&") ? [] : letIn;
}

/** Finds cases in a returned condition, as in `return word in ("racecar", "level")`. */
export function predicateLookups(routine: Routine, conditions: Conditions): Lookup[] {
  const ending = routine.text.slice(Math.max(0, routine.text.lastIndexOf("return")));
  if (routine.isCallback || !conditions.mayHaveKey(ending)) return [];
  const result = routine.name ? routine.result : undefined;
  if (!result) return [];
  const keys = singledOut(result, conditions);
  const isAlone = keys.length === 1 && !/^(&&|\|\|)$/.test(operationOf(unwrap(result))?.operator ?? "");
  const cases = keys.map((key) => ({ ...key, answer: [true], node: result }));
  return bySubject(isAlone ? "question" : "verdict", cases, routine);
}
