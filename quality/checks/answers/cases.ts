import type { SgNode } from "#syntax";
import { isTrivial, type Value } from "../syntax/constants.js";
import type { Routine } from "../syntax/routine.js";

/** One input value, or set of values, that code tests for. */
export interface Key {
  /** The literals that the input must equal, all together. */
  values: Value[];
  /** The text of what is compared with them. */
  subjects: string[];
  /** The length, or the sum, that the input must have. */
  size?: number;
  /** It stands in a list that has a name. */
  isListed?: boolean;
}

export interface Case extends Key {
  /** The literals of its result, or undefined if that is worked out. */
  answer?: Value[];
  /** More work is done with its result. */
  isStep?: boolean;
  node: SgNode;
}

/** The cases by which one function picks its result. */
export interface Lookup {
  /** A `verdict` is a returned condition; a `question` is one that has a single key, and no rule beside it. */
  form: "branches" | "table" | "verdict" | "question";
  cases: Case[];
  reader: Routine;
}

/** `n == 2` and `n == 3` start many an honest algorithm. */
export const LARGEST_BASE_CASE = 3;

export const nonTrivial = (values: readonly Value[] = []): Value[] => values.filter((value) => !isTrivial(value));

export const isSentence = (value: Value): boolean =>
  typeof value === "string" && value.length >= 5 && /\S[\s,;"|]+\S/.test(value) && /[\p{L}\d].*[\p{L}\d]/su.test(value);

/**
 * Whether a key is a whole example input, such as a sentence or several values at once, and not just a word or a code.
 */
export function isSpecificInput({ values, subjects }: Key): boolean {
  const marked = nonTrivial(values);
  if (values.some(isSentence)) return true;
  if (marked.length < 2 || subjects.some((subject) => /%|\bmod\(/.test(subject))) return false;
  return values.length > 2 || marked.every((value) => typeof value === "number");
}

/** One lookup for each thing that the cases compare. */
export function bySubject(form: Lookup["form"], cases: readonly Case[], reader: Routine): Lookup[] {
  const subjects = new Set(cases.map((one) => one.subjects.join()));
  return [...subjects].map((subject) => ({
    form,
    reader,
    cases: cases.filter((one) => one.subjects.join() === subject),
  }));
}
