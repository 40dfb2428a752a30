import type { Role } from "forge-agent";
import { languageOf } from "forge-agent/kit/syntax";
import type { Value } from "../reading/constants.js";
import { namesOf } from "../reading/expressions.js";
import { isTestPath, sourceAt, type Tools } from "../reading/source.js";
import { type Example, Literals, SAME_TEST } from "./examples.js";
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

/** Whether a piece of lower-case code may spell a value. */
function maySpell(code: string, value: Value): boolean {
  if (typeof value === "number") return code.includes(String(value)) || /\b0[xbo]|\d[_'e]-?\d|[^\w.]\.\d/.test(code);
  return piecesOf(value).every((piece) => code.includes(piece.toLowerCase()));
}

/** Holds examples against tests. A file is parsed only if its text has an example's values near one of its clues. */
class Search {
  readonly found = new Set<Example>();
  readonly #byClue = new Map<string, Example[]>();

  constructor(
    examples: readonly Example[],
    private readonly tools: Tools,
  ) {
    for (const example of examples)
      for (const clue of cluesTo(example).map((one) => one.toLowerCase()))
        this.#byClue.set(clue, [...(this.#byClue.get(clue) ?? []), example]);
  }

  read(path: string, text: string | null, role: Role): void {
    const likely = this.#byClue.size > 0 && text ? this.#likelyIn(text.toLowerCase()) : [];
    const source = likely.length > 0 ? sourceAt(path, text, this.tools, role) : undefined;
    if (!source?.hasTests) return;
    const literals = new Literals(source, (node) => source.isTest(node));
    for (const example of likely) if (literals.has(example)) this.found.add(example);
  }

  #likelyIn(code: string): Example[] {
    const clues = new Set(["", ...namesOf(code)].filter((word) => this.#byClue.has(word)));
    return [...clues].flatMap((clue) => {
      const around = code.slice(Math.max(0, code.indexOf(clue) - SAME_TEST), code.lastIndexOf(clue) + 2 * SAME_TEST);
      const isLikely = (one: Example) => !this.found.has(one) && one.values.every((value) => maySpell(around, value));
      return this.#byClue.get(clue)?.filter(isLikely) ?? [];
    });
  }
}

/** Whether some file of the base's product has all of an answer's words, other than to try the function on them. */
function isVocabulary({ words = [], names }: Answer, tools: Tools): boolean {
  const [first] = words;
  if (!first || first.includes("\n")) return false;
  const paths = tools.search([`"${first}"`, `'${first}'`]).filter((path) => languageOf(path) && !isTestPath(path));
  return paths.slice(0, MOST_WITNESSES).some((path) => {
    const text = tools.read(path, "before") ?? "";
    const source = words.every((word) => text.includes(word)) && sourceAt(path, text, tools);
    if (!source || names.length === 0) return false;
    const literals = new Literals(source, (node) => source.isProduct(node));
    return words.every(
      (word) => literals.has({ values: [word], names: [] }) && !literals.has({ values: [word], names }),
    );
  });
}

/** The answers whose keys are the tests' own. `changed` has the test files of the change; the others are searched for. */
export function confirmed(answers: Answer[], changed: ReadonlyMap<string, TestFile>, tools: Tools): Answer[] {
  const searchFor = (needsOld: boolean) =>
    new Search(
      answers.filter(({ needsOldTests = false }) => needsOldTests === needsOld).flatMap(({ examples }) => examples),
      tools,
    );
  const [inHead, inBase] = [searchFor(false), searchFor(true)];
  for (const [path, { role, before, after }] of changed) {
    inHead.read(path, after, role);
    inBase.read(path, before, role);
  }
  const isFound = (example: Example) => inHead.found.has(example) || inBase.found.has(example);
  const open = answers.filter(({ examples }) => !examples.every(isFound));
  const mayBeTests = (path: string) =>
    !changed.has(path) && languageOf(path) && (isTestPath(path) || path.endsWith(".rs"));
  const texts = open.flatMap(({ names, examples }) => [
    ...names,
    ...examples.flatMap(({ values }) => values.filter(isSentence).map((value) => longest(piecesOf(value)))),
  ]);
  for (const path of tools.search([...new Set(texts)].filter(Boolean)).filter(mayBeTests)) {
    const text = tools.read(path);
    for (const search of [inHead, inBase]) search.read(path, text, "other");
  }
  return answers.filter((answer) => answer.examples.every(isFound) && !isVocabulary(answer, tools));
}
