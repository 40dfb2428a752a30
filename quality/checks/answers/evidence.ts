import type { Role } from "forge-agent";
import { languageOf, mayBelongToTests } from "#syntax";
import { namesOf } from "../syntax/expressions.js";
import { rulesFor } from "../syntax/grammar.js";
import { sourceAt, type Tools } from "../syntax/source.js";
import { isSentence } from "./cases.js";
import { type Example, Literals } from "./examples.js";
import type { Answer } from "./suspects.js";
import { cluesTo, mayHold, plainestPieceOf } from "./test-hints.js";

/** A file that may hold tests. */
export interface TestFile {
  role: Role;
  before: string | null;
  after: string | null;
}

/** The most files of the product that are read for one answer's words. */
const MAX_PRODUCT_FILES = 10;

function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  list.push(item);
}

/** Looks for examples in test files. A file is parsed only if its text has an example's values near a clue. */
class Search {
  readonly #byClue = new Map<string, Example[]>();
  /** For each example, the files that may hold it. */
  readonly #candidates = new Map<Example, (() => Literals | undefined)[]>();

  constructor(
    answers: readonly Answer[],
    private readonly tools: Tools,
  ) {
    for (const example of answers.flatMap(({ examples }) => examples))
      for (const clue of cluesTo(example)) addTo(this.#byClue, clue, example);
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
        if (mayHold(code, example, clue)) addTo(this.#candidates, example, read);
  }

  hasAll(examples: readonly Example[]): boolean {
    if (!examples.every((example) => this.#candidates.has(example))) return false;
    return examples.every((example) => this.#candidates.get(example)?.some((read) => read()?.has(example)));
  }
}

/** The paths of the unchanged files that may hold tests of these answers. */
function findOldTests(answers: readonly Answer[], changed: ReadonlyMap<string, unknown>, tools: Tools): string[] {
  const mayBeTests = (path: string) =>
    !changed.has(path) && languageOf(path) && (mayBelongToTests(path) || rulesFor(path)?.inlineTests);
  if (!tools.list().some(mayBeTests)) return [];
  const sentences = answers.flatMap(({ examples }) => examples.flatMap(({ values }) => values.filter(isSentence)));
  const clues = [...answers.flatMap(({ names }) => names), ...sentences.map(plainestPieceOf)];
  return tools.search([...new Set(clues)].filter(Boolean)).filter(mayBeTests);
}

/** Whether the base's product code already uses all of an answer's words, other than in a call of the function. */
function isVocabulary({ words = [], names }: Answer, tools: Tools): boolean {
  const [first] = words;
  if (!first || first.includes("\n") || names.length === 0) return false;
  const product = new Set(tools.list("before").filter((path) => languageOf(path) && !mayBelongToTests(path)));
  const paths = product.size > 0 ? tools.search([`"${first}"`, `'${first}'`]).filter((path) => product.has(path)) : [];
  return paths.slice(0, MAX_PRODUCT_FILES).some((path) => {
    const text = tools.read(path, "before") ?? "";
    const source = words.every((word) => text.includes(word)) && sourceAt(path, text, tools);
    if (!source) return false;
    const literals = new Literals(source, (node) => source.isProduct(node));
    return words.every(
      (word) => literals.has({ values: [word], names: [] }) && !literals.has({ values: [word], names }),
    );
  });
}

/** Keeps the suspected answers whose keys the tests hold. In `changed`, false marks a file with no tests. */
export function confirmAnswers(
  answers: Answer[],
  changed: ReadonlyMap<string, TestFile | false>,
  tools: Tools,
): Answer[] {
  if (answers.length === 0) return [];
  const inHead = new Search(
    answers.filter((one) => !one.needsOldTests),
    tools,
  );
  const inBase = new Search(
    answers.filter((one) => one.needsOldTests),
    tools,
  );
  const skim = (path: string, { role, before, after }: TestFile) => {
    inHead.skim(path, after, role);
    inBase.skim(path, before, role);
  };
  for (const [path, file] of changed) if (file) skim(path, file);
  for (const path of findOldTests(answers, changed, tools)) {
    const text = tools.read(path);
    skim(path, { role: "other", before: text, after: text });
  }
  return answers.filter(
    (answer) => (answer.needsOldTests ? inBase : inHead).hasAll(answer.examples) && !isVocabulary(answer, tools),
  );
}
