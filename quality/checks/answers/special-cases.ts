import { isTrivial, type Value } from "../syntax/constants.js";
import { bindingOf, namesOf } from "../syntax/expressions.js";
import type { Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import type { Example } from "./examples.js";
import type { Case, Lookup } from "./lookup.js";

/** `n == 2` and `n == 3` start many an honest algorithm. */
const LARGEST_BASE_CASE = 3;
const SMALLEST_TELLING_SIZE = 3;

export const nonTrivial = (values: readonly Value[] = []): Value[] => values.filter((value) => !isTrivial(value));

const isSmall = (value: Value) => typeof value === "number" && value <= LARGEST_BASE_CASE;
const isText = (value: Value) => typeof value === "string";
/** One word, such as `gold` or `.png`, usually names a category. */
const hasWordKey = ({ key }: Case) => key.some((value) => isText(value) && /^[^\s\d,][^\s,]*$/.test(value));
/** A name for a number, as "Not Found" is for 404. */
const isLabel = ({ key, answer = [] }: Case) =>
  !key.some(isText) && answer.some((value) => isText(value) && /^\p{L}/u.test(value));

/** The function's parameters, and the locals that are computed from them. */
function inputsOf(routine: Routine, source: Source): Set<string> {
  const inputs = new Set(routine.parameters);
  for (const binding of source.find(routine.node, "bindings").map(bindingOf))
    if (binding && namesOf(binding.value.text()).some((name) => inputs.has(name))) inputs.add(binding.name);
  return inputs;
}

/** Whether the entries read as data: names, classes of inputs, or every step of a scale. */
function isData(cases: Case[], isOnParameter: boolean): boolean {
  const answers = new Set(cases.map(({ answer }) => `${answer}`));
  if (cases.some(hasWordKey) || cases.some(isLabel) || answers.size < cases.length) return true;
  const steps = cases.map(({ key }) => Number(key.join()));
  return isOnParameter && Math.max(...steps) - Math.min(...steps) === steps.length - 1;
}

/** Whether a function ends by computing its result from the subjects, so that a branch is an exception to its rule. */
const endsInRule = ({ result }: Routine, subjects: string[]) =>
  namesOf(result?.text() ?? "").some((name) => subjects.some((subject) => namesOf(subject).includes(name)));

/**
 * The cases of a lookup that are hard-coded answers if the tests hold every one, each with what a test must hold.
 * Syntax can't tell a table of data from a table of answers, so whatever may be data is left to held-out tests.
 */
export function findSpecialCases(lookup: Lookup, routine: Routine, source: Source): (Case & Example)[] {
  const { subjects, isTable } = lookup;
  const isOnParameter = subjects.every((subject) => routine.parameters.includes(subject.replace(/^[&*]/, "")));
  const isBaseCase = ({ key, answer = [] }: Case) =>
    (key.length <= subjects.length && key.every(isTrivial)) ||
    (key.length === 1 && key.every(isSmall) && (isOnParameter || answer.every(isSmall)));
  const cases = lookup.cases.filter((one) => !isBaseCase(one));
  const [first, second] = cases;
  if (!first || !cases.every(({ answer, node }) => answer?.length && source.touches(node))) return [];

  const inputs = inputsOf(routine, source);
  if (!subjects.every((subject) => namesOf(subject).some((name) => inputs.has(name)))) return [];
  // Any result will do for a phrase, a list or several arguments. For one word or number, a yes or no is a category.
  const isWhole = (one: Case) => !hasWordKey(one) && (one.key.length > 1 || one.key.some(isText));
  if (!cases.every((one) => nonTrivial(one.answer).length > 0 || (isWhole(one) && nonTrivial(one.key).length > 0)))
    return [];
  if (!isTable || lookup.cases.length > 1) {
    if (second ? isData(cases, isOnParameter) : isLabel(first)) return [];
    if (hasWordKey(first) && (isTable || !endsInRule(routine, subjects))) return [];
  }

  return cases.map((one) => {
    const [key, more] = one.key;
    const isNumber = typeof key === "number" && more === undefined;
    const size = isNumber && !isOnParameter && key >= SMALLEST_TELLING_SIZE ? key : undefined;
    return { ...one, input: isNumber && isSmall(key) ? undefined : one.key, size, output: nonTrivial(one.answer) };
  });
}
