import { findKinds, kindOf, type SgNode } from "#syntax";
import { argumentsOf, bindingOf, callOf, partsOf, unwrap } from "../syntax/expressions.js";
import { kindsIn, kindsInAnyLanguage } from "../syntax/grammar.js";
import type { Source } from "../syntax/source.js";
import { collectionUsesIn, type Use } from "./table-hints.js";

const LISTS = kindsInAnyLanguage("collections");
/** Nodes whose last part is the list. */
const HOLDERS = kindsInAnyLanguage("collectionWrappers");
const TAKES_ITEMS = /^(of|ofEntries|asList|entry)$/;
const TAKES_LIST = /^((frozen)?set|tuple|list|dict|iter|deque|freeze|from|\w*(Set|Map|List|Deque))$/;

/** The items of a list, a set or a map that is written out, however it is built. */
export function itemsOf(given: SgNode): readonly SgNode[] {
  const node = unwrap(given);
  if (LISTS.has(kindOf(node))) return partsOf(node).map(unwrap);
  const call = callOf(node);
  const inner = HOLDERS.has(kindOf(node)) ? partsOf(node).at(-1) : undefined;
  if (!call) return inner ? itemsOf(inner) : [];
  const items = argumentsOf(call);
  if (TAKES_ITEMS.test(call.name) || call.name === "vec") return items;
  return items.length === 1 && items[0] && TAKES_LIST.test(call.name) ? itemsOf(items[0]) : [];
}

/** The constants and collections to which a file gives names. */
export class Constants {
  readonly #uses: Use[];
  readonly #values = new Map<string, SgNode | undefined>();

  constructor(private readonly source: Source) {
    this.#uses = collectionUsesIn(source.text);
  }

  /** Where the file may use a collection in this way. */
  uses(way: Use["way"]): Use[] {
    return this.#uses.filter((use) => use.way === way);
  }

  /** What a name stands for. */
  valueOf(name: string): SgNode | undefined {
    if (!this.#values.has(name)) this.#values.set(name, this.#find(name));
    return this.#values.get(name);
  }

  /** The value that the change gives to a name, else the node itself: an old name is one that the product knows. */
  resolve(node: SgNode): SgNode {
    if (!/^(identifier|attribute|member_expression|field_access)$/.test(kindOf(node))) return node;
    const value = this.valueOf(node.text().replace(/^(self|this|cls)\./, ""));
    return value && this.source.touches(value) ? value : node;
  }

  #find(name: string): SgNode | undefined {
    const { root, rules, text } = this.source;
    const isConstant = /^_*[A-Z][A-Z\d_]+$/.test(name) && new RegExp(`${name}\\b[^=\\n(]*=(?![=>])`).test(text);
    if (!isConstant && !this.#uses.some((use) => use.name === name)) return undefined;
    return findKinds(root, kindsIn(rules, "bindings"), name)
      .map(bindingOf)
      .find((binding) => binding?.name.split(".").at(-1) === name)?.value;
  }
}
