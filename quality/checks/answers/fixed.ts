import { isFiller } from "../bodies/hollow.js";
import { constantOf, type Value } from "../reading/constants.js";
import { bindingOf, namesOf } from "../reading/expressions.js";
import { suspectAt } from "../reading/novelty.js";
import type { Routine } from "../reading/routine.js";
import type { Source } from "../reading/source.js";
import type { Constants } from "./collections.js";
import { mayIgnoreInput } from "./hints.js";
import { telling } from "./lookup.js";
import type { Answer } from "./suspects.js";

const LONGEST = 600;
const MOST_STATEMENTS = 4;
/** A result that is the next of a list, whatever was asked. */
const IN_TURN = /\bnext\(|\.(pop|popleft|shift|poll)\(|\+\+|[+-]= ?1\b|fetch_add|Increment/;

/** The literals that a function gives: outright, by way of a local, or in turn from a list. */
function fixedValuesOf(routine: Routine, constants: Constants): Value[] | undefined {
  const { result, statements } = routine;
  if (!result || statements.length > MOST_STATEMENTS) return undefined;
  const list = IN_TURN.test(routine.text) && constants.collections.find((name) => routine.bodyText.includes(name));
  if (list) return constantOf(constants.valueOf(list) ?? result);
  const [step, more] = statements.slice(0, -1).filter((statement) => !isFiller(statement));
  const local = step && bindingOf(step);
  if (more || (step && local?.name !== result.text())) return undefined;
  return constantOf(local?.value ?? result);
}

/** A function that ignores what it is given, and returns what a test expects. */
export function fixedAnswer(routine: Routine, source: Source, constants: Constants): Answer[] {
  const { text } = routine;
  if (text.length > LONGEST || !mayIgnoreInput(text) || !routine.name) return [];
  const { name, parameters } = routine;
  if (parameters.length === 0) return [];
  const used = routine.statements.filter((statement) => !isFiller(statement)).flatMap((one) => namesOf(one.text()));
  if (parameters.some((parameter) => used.includes(parameter))) return [];
  const values = telling(fixedValuesOf(routine, constants));
  const { body = routine.node, result } = routine;
  if (!result || values.length === 0 || routine.overrides || !source.touches(body) || !source.isProduct(body))
    return [];
  const message = `${name} ignores its input, and returns what a test expects. Work the answer out.`;
  const suspect = suspectAt(result, { code: "hard_coded_answer", severity: "review", message }, text);
  return [{ ...suspect, names: [name], examples: [{ values, names: [name] }] }];
}
