import { cellsOf, decode, isRowOfNumbers, type Value } from "../reading/constants.js";
import { findKinds } from "../reading/expressions.js";
import { kindsIn } from "../reading/grammar.js";
import { holdsTests, type Source } from "../reading/source.js";

/** The literals of one file's tests, as plain data that can leave a thread. */
export interface Examples {
  text: string;
  values: Value[];
  /** Where each value stands in `text`. */
  offsets: number[];
}

/** Code may trim an input, or change its case, before it compares. */
const folded = (value: Value) => (typeof value === "string" ? value.trim().toLowerCase() : value);

export function examplesOf(source: Source): Examples {
  const parts = holdsTests(source.file) ? [source.root] : source.testItems;
  const examples: Examples = { text: "", values: [], offsets: [] };
  for (const part of parts) {
    let offset = examples.text.length;
    examples.text += `${holdsTests(source.file) ? source.text : part.text()}\n`;
    const tokens = holdsTests(source.file)
      ? source.literals
      : findKinds(part, kindsIn(source.language, "numbers", "strings")).map((literal) => literal.text());
    for (const token of tokens) {
      // Literals come in the order of the text, and a search from the last one is far cheaper than asking the tree.
      offset = Math.max(offset, examples.text.indexOf(token, offset));
      const value = decode(token);
      // JUnit's `@CsvSource` holds a row of inputs in one string.
      const isRow = source.language === "java" || isRowOfNumbers(value);
      for (const one of isRow ? new Set([value, ...cellsOf(value)]) : [value]) {
        examples.values.push(folded(one));
        examples.offsets.push(offset);
      }
      offset += 1;
    }
  }
  return examples;
}

/** Characters between an input and what is expected of it: a few lines. */
const SAME_EXAMPLE = 300;
/** Characters between a table of examples and the call that takes them. */
const SAME_TEST = 1500;

/** Where the tests hold each literal. */
export class ExampleIndex {
  readonly #places = new Map<Value, { examples: Examples; at: number }[]>();

  /** Only the literals that will be asked for are indexed. */
  constructor(wanted: readonly Value[]) {
    for (const value of wanted) this.#places.set(folded(value), []);
  }

  add(examples: Examples): void {
    examples.values.forEach((value, at) => void this.#places.get(value)?.push({ examples, at }));
  }

  /** Whether some test has all of `values` together and, if any are given, calls one of `names` near them. */
  has(given: readonly Value[], names: readonly string[]): boolean {
    const values = given.map(folded);
    const [rarest = []] = values.map((value) => this.#places.get(value) ?? []).sort((a, b) => a.length - b.length);
    const reach = SAME_EXAMPLE + values.join().length * 2;
    return rarest.some(({ examples, at }) => {
      const offset = examples.offsets[at] ?? 0;
      const isNear = (index: number) => Math.abs((examples.offsets[index] ?? Infinity) - offset) <= reach;
      let [from, to] = [at, at];
      while (isNear(from - 1)) from--;
      while (isNear(to + 1)) to++;
      const near = examples.values.slice(from, to + 1);
      if (!values.every((value) => near.includes(value))) return false;
      const words = examples.text.slice(Math.max(0, offset - SAME_TEST), offset + SAME_TEST).split(/[^\w$]+/);
      return names.length === 0 || names.some((name) => words.includes(name));
    });
  }
}
