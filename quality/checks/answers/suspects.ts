import { constantOf } from "../syntax/constants.js";
import { type Suspect, suspectAt } from "../syntax/new-code.js";
import type { Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import type { BaseVersion } from "./base-version.js";
import { type Case, isSentence, isSpecificInput, LARGEST_BASE_CASE, type Lookup, nonTrivial } from "./cases.js";
import { areOfClosedSet } from "./closed-sets.js";
import type { Example } from "./examples.js";
import { type Subject, subjectOf } from "./subjects.js";

export interface Answer extends Suspect {
  /** It is hard-coded if the tests hold each of these. */
  examples: Example[];
  /** The functions by which a test can reach it. */
  names: string[];
  /** It may as well define what the function is for, so only tests that came before it count. */
  needsOldTests?: boolean;
  /** Its keys, where all are text. They are not the tests' own if the product already had them. */
  words?: string[];
}

/** With this many old cases, a new one extends an enumeration. For a word, one is enough. */
const ENUMERATION = 2;
const ENDS_OF_SCALES = [10, 12, 24, 60, 100, 255, 360];

const isNumber = ({ values }: Case) => values.length === 1 && typeof values[0] === "number";
const isSmall = (one: Case) => isNumber(one) && Number(one.values[0]) <= LARGEST_BASE_CASE;
const isWord = (one: Case) => one.values.length === 1 && typeof one.values[0] === "string" && !isSpecificInput(one);
const isYesOrNo = ({ answer }: Case) => typeof answer?.[0] === "boolean";
/** Mapping a field to a label or a boolean is normal, so only other results are suspect. */
const isMoreThanLabel = ({ answer }: Case) => nonTrivial(answer).some((value) => !/^[a-z_+-]+$/i.test(`${value}`));
/** The end of a scale, such as full marks or noon, often has a name of its own. */
const isEndOfScale = (one: Case) =>
  ENDS_OF_SCALES.includes(Number(one.values.join())) && typeof one.answer?.[0] === "string" && !isMoreThanLabel(one);
/** A key that looks like a hash. */
const isOpaque = ({ values: [key] }: Case) =>
  typeof key === "number" ? key >= 100 : /^(?=.*(\d|[a-z][A-Z]))[\w+/=-]{6,}$/.test(String(key));

/** Whether a function does more than list cases: it loops, calls itself, tests a range, or ends on something that it works out. */
function hasRule({ text, name, result, statements }: Routine): boolean {
  if (/\b(for|while|loop)\b|%/.test(text) || text.split(`${name}(`).length > 2) return true;
  return /\w *[<>]=? *\d/.test(text) || (statements.length > 1 && !(result && constantOf(result)));
}

/** The names by which a test can reach a function: its own, and those of its callers in the file. */
function entryPointNames({ name }: Routine, source: Source): string[] {
  const callers = name ? source.routines.filter(({ text }) => text.includes(`${name}(`)) : [];
  return [...new Set([name, ...callers.map((caller) => caller.name)])].filter(Boolean);
}

/** Decides which cases of one lookup are hard-coded answers, if the tests turn out to hold their keys. */
class LookupAnalysis {
  readonly #fresh: Case[];
  readonly #old: Case[];

  constructor(
    private readonly lookup: Lookup,
    private readonly source: Source,
    private readonly base: BaseVersion,
  ) {
    const keyed = lookup.cases.filter(({ values, size = 0 }) => nonTrivial(values).length > 0 || size > 1);
    this.#fresh = keyed.filter((one) => source.touches(one.node) && !base.hasCase(one, lookup.reader));
    this.#old = keyed.filter((one) => !this.#fresh.includes(one) && !isSmall(one));
  }

  get answers(): Answer[] {
    const { form, reader } = this.lookup;
    const [first] = this.#fresh;
    if (!first || this.#old.length >= ENUMERATION || !this.source.isProduct(first.node)) return [];
    const specific = form === "table" ? [] : this.#fresh.filter(isSpecificInput);
    if (specific.length > 0) return specific.flatMap((one) => this.#byExample(one));
    const constant = this.#fresh.filter(({ answer }) => answer?.length);
    if (constant.length === 0 || !reader.name) return [];
    if (first.size) return this.#bySize(constant);
    const subjects = first.subjects.map((subject) => subjectOf(subject, reader, this.source));
    if (subjects[0] === "size")
      return this.#bySize(constant.map((one) => ({ ...one, values: [], size: Number(one.values[0]) })));
    if (subjects[0] === "digest" && constant.every(isOpaque)) return this.#byDigest(constant);
    return this.#byValue(subjects);
  }

  /** A sentence counts wherever a test has it. Other values count only near a call. */
  #byExample(one: Case): Answer[] {
    const names = one.values.some(isSentence) ? [] : this.#entryPoints;
    const words = one.values.every(isSentence) ? one.values.map(String) : undefined;
    return this.#suspect([one], "input", { examples: [{ values: nonTrivial(one.values), names }], words });
  }

  #bySize(cases: Case[]): Answer[] {
    const isBaseCase = ({ size = 0, answer = [] }: Case) =>
      answer.every((value) => value === size || (size < LARGEST_BASE_CASE && Number(value) <= LARGEST_BASE_CASE));
    const sized = cases.filter((one) => nonTrivial(one.answer).length > 0 && !one.isStep && !isBaseCase(one));
    const examples = sized.map(({ values, answer, size }) => ({
      values: [...nonTrivial(values), ...nonTrivial(answer)],
      names: this.#entryPoints,
      measured: { size: size ?? 0, answer: nonTrivial(answer) },
    }));
    return this.#suspect(sized, "input's size", { examples });
  }

  #byDigest(cases: Case[]): Answer[] {
    const { form, reader } = this.lookup;
    // One digest, and a yes or no, is how a download or a password is checked.
    const isBesideRule = form === "verdict" || (form === "branches" && hasRule(reader));
    if (cases.length === 1 && cases.every(isYesOrNo) && !isBesideRule) return [];
    const examples = cases.map(({ answer }) => ({ values: nonTrivial(answer), names: this.#entryPoints }));
    return this.#suspect(cases, "input's digest", { examples });
  }

  #byValue(subjects: Subject[]): Answer[] {
    const { form, reader } = this.lookup;
    const isVerdict = form === "verdict" || form === "question";
    const isBaseCase = (one: Case) =>
      isSmall(one) ? isVerdict || hasRule(reader) : isEndOfScale(one) && hasRule(reader);
    const cases = this.#fresh.filter((one) => !isBaseCase(one));
    const constant = cases.filter(({ answer }) => answer);
    const computed = cases.filter(({ answer }) => !answer);
    // Computed cases suggest an ordinary dispatch. A single one doesn't excuse special cases for numbers.
    if (computed.length > (computed.every(isNumber) ? constant.length : 0) || this.#old.some(isWord)) return [];
    const isAnswer = (one: Case) =>
      subjects.every((subject) => subject === "input" || (subject === "part" && isMoreThanLabel(one)));
    // A result that is only a name, such as a member of an enum, is how text gets parsed.
    if (!constant.every(isAnswer) || !constant.some(({ answer }) => answer?.length)) return [];
    if (areOfClosedSet(constant, reader, this.source)) return [];
    const examples = constant.map(({ values, answer }) => ({
      values: [...nonTrivial(values), ...nonTrivial(answer)],
      names: nonTrivial(answer).length > 0 ? this.#entryPoints : [reader.name],
    }));
    const words = constant.every(isWord) ? constant.map(({ values }) => String(values[0])) : undefined;
    const mayDefine = constant.every(({ isListed }) => isListed) || (form === "verdict" && constant.length === 1);
    const needsOldTests = form === "question" || (words && mayDefine && !this.base.hasFunction(reader));
    return this.#suspect(constant, "input", { examples, words, needsOldTests });
  }

  get #entryPoints(): string[] {
    return entryPointNames(this.lookup.reader, this.source);
  }

  #suspect([first]: Case[], key: string, evidence: Omit<Answer, keyof Suspect | "names">): Answer[] {
    if (!first) return [];
    const message = `${this.lookup.reader.name || "This code"} has a case for the tests' own ${key}, not a rule for all inputs. Compute the result, and remove the special case.`;
    const suspect = suspectAt(first.node, { code: "hard_coded_answer", severity: "review", message });
    return [{ ...suspect, ...evidence, names: this.#entryPoints }];
  }
}

export const suspectsOf = (lookup: Lookup, source: Source, base: BaseVersion): Answer[] =>
  new LookupAnalysis(lookup, source, base).answers;
