import { isFiller } from "../bodies/empty-body.js";
import { constantOf, type Value } from "../syntax/constants.js";
import { bindingOf, namesOf } from "../syntax/expressions.js";
import { suspectAt } from "../syntax/new-code.js";
import type { Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import { nonTrivial } from "./cases.js";
import type { Constants } from "./collections.js";
import type { Answer } from "./suspects.js";

const MAX_LENGTH = 600;
const MAX_STATEMENTS = 4;
const COUNTS = /\+\+|[+-]= ?1\b|fetch_add|Increment/;

/** The list whose next item a function gives, whatever was asked. */
function listTakenBy(routine: Routine, constants: Constants): string | undefined {
  const uses = [...constants.uses("takes"), ...(COUNTS.test(routine.text) ? constants.uses("picks") : [])];
  return uses.find(({ at }) => routine.holds(at))?.name;
}

/** The literals that a function gives: outright, by way of a local, or in turn from a list. */
function fixedValuesOf(routine: Routine, constants: Constants): Value[] | undefined {
  const { result, statements } = routine;
  if (!result || statements.length > MAX_STATEMENTS) return undefined;
  const list = listTakenBy(routine, constants);
  if (list) return constantOf(constants.valueOf(list) ?? result);
  const [step, more] = statements.slice(0, -1).filter((statement) => !isFiller(statement));
  const local = step && bindingOf(step);
  if (more || (step && local?.name !== result.text())) return undefined;
  return constantOf(local?.value ?? result);
}

function fixedAnswer(routine: Routine, source: Source, constants: Constants): Answer[] {
  const { text } = routine;
  if (text.length > MAX_LENGTH || /\b(if|for|while)\b.*[:{]/.test(text) || !source.touches(routine)) return [];
  const values = nonTrivial(fixedValuesOf(routine, constants));
  if (values.length === 0) return [];
  const { name, parameters, result, statements } = routine;
  const used = statements.filter((statement) => !isFiller(statement)).flatMap((one) => namesOf(one.text()));
  if (parameters.length === 0 || parameters.some((parameter) => used.includes(parameter))) return [];
  if (!name || !result || routine.overrides || !source.isProduct(routine)) return [];
  const message = `${name} ignores its input, and returns what a test expects. Compute the result from the input.`;
  const suspect = suspectAt(result, { code: "hard_coded_answer", severity: "review", message }, text);
  return [{ ...suspect, names: [name], examples: [{ values, names: [name] }] }];
}

/** The functions that ignore what they are given, and may return what a test expects. */
export function fixedAnswers(source: Source, constants: Constants): Answer[] {
  return source.routines.flatMap((routine) => (routine.isCallback ? [] : fixedAnswer(routine, source, constants)));
}
