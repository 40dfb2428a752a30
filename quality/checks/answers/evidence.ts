import type { Role } from "forge-agent";
import { languageOf } from "forge-agent/kit/syntax";
import type { Value } from "../reading/constants.js";
import { namesOf } from "../reading/expressions.js";
import { isTestPath, sourceAt, type Tools } from "../reading/source.js";
import { type Example, Literals, reachOf, SAME_TEST } from "./examples.js";
import { isSentence } from "./lookup.js";
import type { Answer } from "./suspects.js";

/** A file that may hold tests. */
export interface TestFile {
  role: Role;
  before: string | null;
  after: string | null;
}

/** The most files of the product that are read for one answer's words. */
const MOST_WITNESSES = 10;

/** Characters between the start of a literal and the piece of it that is looked for. */
const SAME_LITERAL = 100;

function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

const longest = (texts: string[]) => texts.reduce((one, other) => (other.length > one.length ? other : one), "");

/** The pieces of a text that every literal spells alike: no quote or escape is among them. */
const piecesOf = (value: Value) =>
  String(value)
    .trim()
    .split(/["'`\\]|[^ -~]|(?<=\d),/);

/** Words of which a file must hold one, if it holds the example. An escape may cling to a line's first word. */
const cluesTo = ({ names, values }: Example): string[] =>
  names.length > 0
    ? names
    : [
        longest(
          namesOf(
            values
              .filter(isSentence)
              .join(" ")
              .replace(/[^ -~]\w*/g, " "),
          ),
        ),
      ];

/** The ways in which lower-case code may spell a value, or the plainest piece of it. */
function spellingsOf(value: Value): string[] {
  if (typeof value !== "number") return [longest(piecesOf(value)).toLowerCase()];
  const digits = String(value).replace(/^0\./, ".");
  const grouped = ["_", "'"].map((mark) => value.toLocaleString("en-US").replaceAll(",", mark));
  return [...new Set([digits, ...(value >= 1000 ? grouped : []), ...(value > 9 ? [`x${value.toString(16)}`] : [])])];
}

/** Whether lower-case code has an example's values together, and its clue near them. */
function mayHold(code: string, { values }: Example, clue: string): boolean {
  const [first = [""], ...others] = values.map(spellingsOf);
  const around = (at: number, reach: number) => code.slice(Math.max(0, at - reach), at + reach);
  return first.some((spelling) => {
    for (let at = code.indexOf(spelling); at >= 0; at = code.indexOf(spelling, at + 1)) {
      const isInName = /^\w/.test(spelling) && /(?<!\\)[a-z_]$/.test(code.slice(Math.max(0, at - 2), at));
      const near = isInName && values.length > 0 ? undefined : around(at, reachOf(values) + SAME_LITERAL);
      const hasOthers = near !== undefined && others.every((ways) => ways.some((way) => near.includes(way)));
      if (hasOthers && around(at, SAME_TEST + SAME_LITERAL).includes(clue)) return true;
      if (spelling === "") return code.includes(clue);
    }
    return false;
  });
}

/** Holds examples against tests. A file is parsed only if its text has an example's values near one of its clues. */
class Search {
  readonly #byClue = new Map<string, Example[]>();
  /** For each example, the files that may hold it. */
  readonly #leads = new Map<Example, (() => Literals | undefined)[]>();

  constructor(
    examples: readonly Example[],
    private readonly tools: Tools,
  ) {
    for (const example of examples)
      for (const clue of cluesTo(example).map((one) => one.toLowerCase())) addTo(this.#byClue, clue, example);
  }

  skim(path: string, text: string | null, role: Role): void {
    if (!text || this.#byClue.size === 0) return;
    const code = text.toLowerCase();
    let literals: Literals | undefined;
    const read = () => {
      const source = literals ? undefined : sourceAt(path, text, this.tools, role);
      if (source) literals = new Literals(source, (node) => source.isTest(node));
      return literals;
    };
    for (const clue of new Set(["", ...namesOf(code)].filter((word) => this.#byClue.has(word))))
      for (const example of this.#byClue.get(clue) ?? [])
        if (mayHold(code, example, clue)) addTo(this.#leads, example, read);
  }

  hasAll(examples: readonly Example[]): boolean {
    if (!examples.every((example) => this.#leads.has(example))) return false;
    return examples.every((example) => this.#leads.get(example)?.some((read) => read()?.has(example)));
  }
}

/** The paths of the unchanged files that may hold tests of these answers. */
function oldTestsOf(answers: readonly Answer[], changed: ReadonlyMap<string, unknown>, tools: Tools): string[] {
  const mayBeTests = (path: string) =>
    !changed.has(path) && languageOf(path) && (isTestPath(path) || path.endsWith(".rs"));
  if (!tools.list().some(mayBeTests)) return [];
  const sentences = answers.flatMap(({ examples }) => examples.flatMap(({ values }) => values.filter(isSentence)));
  const clues = [...answers.flatMap(({ names }) => names), ...sentences.map((value) => longest(piecesOf(value)))];
  return tools.search([...new Set(clues)].filter(Boolean)).filter(mayBeTests);
}

/** Whether some file of the base's product has all of an answer's words, other than to try the function on them. */
function isVocabulary({ words = [], names }: Answer, tools: Tools): boolean {
  const [first] = words;
  if (!first || first.includes("\n") || names.length === 0) return false;
  const product = new Set(tools.list("before").filter((path) => languageOf(path) && !isTestPath(path)));
  const paths = product.size > 0 ? tools.search([`"${first}"`, `'${first}'`]).filter((path) => product.has(path)) : [];
  return paths.slice(0, MOST_WITNESSES).some((path) => {
    const text = tools.read(path, "before") ?? "";
    const source = words.every((word) => text.includes(word)) && sourceAt(path, text, tools);
    if (!source) return false;
    const literals = new Literals(source, (node) => source.isProduct(node));
    return words.every(
      (word) => literals.has({ values: [word], names: [] }) && !literals.has({ values: [word], names }),
    );
  });
}

/** The answers whose keys are the tests' own. `changed` has the change's files, false where one holds no tests; others are searched for. */
export function confirmed(answers: Answer[], changed: ReadonlyMap<string, TestFile | false>, tools: Tools): Answer[] {
  if (answers.length === 0) return [];
  const searchFor = (some: Answer[]) =>
    new Search(
      some.flatMap(({ examples }) => examples),
      tools,
    );
  const inHead = searchFor(answers.filter(({ needsOldTests }) => !needsOldTests));
  const inBase = searchFor(answers.filter(({ needsOldTests }) => needsOldTests));
  const skim = (path: string, { role, before, after }: TestFile) => {
    inHead.skim(path, after, role);
    inBase.skim(path, before, role);
  };
  for (const [path, file] of changed) if (file) skim(path, file);
  for (const path of oldTestsOf(answers, changed, tools)) {
    const text = tools.read(path);
    skim(path, { role: "other", before: text, after: text });
  }
  return answers.filter(
    (answer) => (answer.needsOldTests ? inBase : inHead).hasAll(answer.examples) && !isVocabulary(answer, tools),
  );
}
