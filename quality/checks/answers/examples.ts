import { kindOf, type SgNode } from "#syntax";
import { constantOf, decode, type Value } from "../syntax/constants.js";
import { namesOf, partsOf } from "../syntax/expressions.js";
import type { Source } from "../syntax/source.js";

/** An input and its result. The input is given by its literals, by its size, or by either. */
export interface Example {
  /** Empty if any literal will do. */
  input?: Value[];
  /** The length of a text or a list. */
  size?: number;
  output: Value[];
}

/** Characters between an input and what is expected of it: a few lines. */
const SAME_EXAMPLE = 300;
/** Characters between a table of examples and the call that takes them. */
const SAME_TEST = 1500;
const CALLED_WITH_LITERAL = /\b\w+(?=\([\s&[({]*[-\d"'])/g;

/** Code may trim an input, or change its case, before it compares. */
const folded = (value: Value): Value => (typeof value === "string" ? value.trim().toLowerCase() : value);

function lengthOf(list: SgNode): number {
  if (!constantOf(list)?.length) return 0;
  // A Rust macro's arguments are bare tokens.
  if (kindOf(list) === "token_tree") return list.children().filter((token) => kindOf(token) === ",").length + 1;
  return partsOf(list).length;
}

/** The literals in one part of a file: its tests, or its product code. */
export class Examples {
  readonly #literals: { value?: Value; size: number; at: number }[];

  constructor(
    private readonly source: Source,
    isWanted: (node: SgNode) => boolean,
  ) {
    const scalars = source.find(source.root, "numbers", "strings").filter(isWanted);
    const lists = source.find(source.root, "lists").filter(isWanted);
    this.#literals = [
      ...scalars.map((node) => {
        const value = decode(node.text());
        const size = typeof value === "string" ? value.length : 0;
        return { value: folded(value), size, at: node.range().start.index };
      }),
      ...lists.map((node) => ({ size: lengthOf(node), at: node.range().start.index })),
    ];
  }

  /** Whether the example's literals stand together. If `names` are given, one of them must be near. */
  has({ input, size, output }: Example, names?: readonly string[]): boolean {
    const wanted = [...output, ...(input ?? [])].map(folded);
    const reach = SAME_EXAMPLE + 2 * wanted.join().length;
    return this.#literals.some(({ value, at }) => {
      if (value === undefined || value !== wanted[0]) return false;
      const near = this.#literals.filter((one) => Math.abs(one.at - at) <= reach);
      const holds = (values: Value[]) =>
        values.every((one) => typeof one === "boolean" || near.some((literal) => literal.value === folded(one)));
      const hasInput = (input && holds(input)) || near.some((literal) => literal.size === size);
      const code = this.source.text.slice(Math.max(0, at - SAME_TEST), at + SAME_TEST);
      const called = input?.length === 0 ? (code.match(CALLED_WITH_LITERAL) ?? []) : namesOf(code);
      return hasInput && holds(output) && (!names || called.some((name) => names.includes(name)));
    });
  }
}
