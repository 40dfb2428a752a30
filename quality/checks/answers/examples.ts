import { kindOf, type SgNode } from "#syntax";
import { cellsOf, constantOf, decode, isRowOfNumbers, type Value } from "../syntax/constants.js";
import { namesOf, partsOf } from "../syntax/expressions.js";
import type { Source } from "../syntax/source.js";

/** What a test must hold, for an answer to be hard-coded. */
export interface Example {
  /** Literals that stand together. */
  values: Value[];
  /** One of these is called near them. Empty if the values are distinctive enough by themselves. */
  names: string[];
  /** An input of this size stands with them, and the answer is a figure or is made from that input. */
  measured?: { size: number; answer: Value[] };
}

interface Placed<What> {
  what: What;
  /** Its offset in the file's text. */
  at: number;
}

/** Characters between an input and what is expected of it: a few lines. */
const SAME_EXAMPLE = 300;
/** Characters between a table of examples and the call that takes them. */
export const SAME_TEST = 1500;

export const reachOf = (values: readonly Value[]): number => SAME_EXAMPLE + values.join().length * 2;

/** Code may trim an input, or change its case, before it compares. */
const folded = (value: Value): Value => (typeof value === "string" ? value.trim().toLowerCase() : value);

const near = <What>(all: readonly Placed<What>[], at: number, reach: number) =>
  all.filter((one) => Math.abs(one.at - at) <= reach).map(({ what }) => what);

/** The number of a list's items, and their sum. */
function sizesOfList(list: SgNode): number[] {
  const isTokens = kindOf(list) === "token_tree";
  const count = isTokens ? list.children().filter((token) => kindOf(token) === ",").length + 1 : partsOf(list).length;
  return [count, (constantOf(list) ?? []).reduce<number>((sum, value) => sum + Number(value), 0)];
}

const sizesOfText = (text: string) => [text.length, text.split(/[\s,]+/).length];

/** A label such as "sha1" is not made from its input, as "olleh" is from "hello", and "a, b" from "a". */
function isMadeFrom(answer: string, input: string, size: number): boolean {
  if (input === answer || input.length < 2) return false;
  const letters = answer.match(/\p{L}/gu) ?? [];
  return answer.includes(input) || (sizesOfText(input).includes(size) && letters.every((one) => input.includes(one)));
}

/** The literals of a file's tests, or of the rest of it. */
export class Literals {
  readonly #literals: Placed<Value>[];
  #sizes?: Placed<number>[];

  constructor(
    private readonly source: Source,
    private readonly isWanted: (node: SgNode) => boolean,
  ) {
    this.#literals = this.#place(source.find(source.root, "numbers", "strings"), (_, token) => {
      const value = decode(token);
      const isRow = source.rules.hasRowsInStrings || isRowOfNumbers(value);
      return (isRow ? [...new Set([value, ...cellsOf(value)])] : [value]).map(folded);
    });
  }

  has({ values: given, names, measured }: Example): boolean {
    const values = given.map(folded);
    if (values.length === 0) return this.source.hasTests && this.#calls(names, this.source.text);
    const reach = reachOf(values);
    // Several words may be one input that the code has split.
    const holds = (literal: Value, value: Value) =>
      literal === value ||
      (values.length > 1 && typeof literal === "string" && literal.split(/[\s,]+/).includes(value as string));
    return this.#literals.some(({ what, at }) => {
      if (!holds(what, values[0] as Value)) return false;
      const literals = near(this.#literals, at, reach);
      if (!values.every((value) => literals.some((literal) => holds(literal, value)))) return false;
      if (measured && !this.#isMeasured(measured, literals, at, reach)) return false;
      return (
        names.length === 0 || this.#calls(names, this.source.text.slice(Math.max(0, at - SAME_TEST), at + SAME_TEST))
      );
    });
  }

  #calls(names: readonly string[], code: string): boolean {
    return namesOf(code).some((name) => names.includes(name));
  }

  #isMeasured(
    { size, answer }: NonNullable<Example["measured"]>,
    literals: Value[],
    at: number,
    reach: number,
  ): boolean {
    const texts = literals.filter((literal) => typeof literal === "string");
    this.#sizes ??= this.#place(this.source.find(this.source.root, "lists"), sizesOfList);
    if (![...near(this.#sizes, at, reach), ...texts.flatMap(sizesOfText)].includes(size)) return false;
    const words = answer.map((value) => String(folded(value))).filter((word) => /\p{L}/u.test(word));
    const isRepeated = (word: string) => texts.indexOf(word) !== texts.lastIndexOf(word) && words.length > 1;
    return words.every((word) => isRepeated(word) || texts.some((input) => isMadeFrom(word, input, size)));
  }

  #place<What>(nodes: SgNode[], read: (node: SgNode, text: string) => What[]): Placed<What>[] {
    return nodes.filter(this.isWanted).flatMap((node) => {
      const { start, end } = node.range();
      return read(node, this.source.text.slice(start.index, end.index)).map((what) => ({ what, at: start.index }));
    });
  }
}
