import type { Forge, JournalEvent } from "forge-agent";
import { indexBy, rankByTerms, termsOf } from "#shared";

/** One kind of thing that is remembered. */
export interface Collection<Item> {
  name: string;
  /** What an event adds, oldest first. */
  itemsIn(event: JournalEvent): Item[];
  keyOf(item: Item): string;
  /** What a task is matched against. */
  textsOf(item: Item): string[];
}

export interface MemoryIndex<Item> {
  has(key: string): boolean;
  /** The items that resemble a task, best match first. */
  similarTo(task: string): Item[];
  /** Those with nothing to match, newest first. */
  general(): Item[];
}

/** Verbs that are too common to show that two tasks are similar. */
const COMMON_VERBS = new Set(termsOf("add fix make update use support implement remove new"));
/** Only a term's latest items are indexed, so that lookups don't slow down as the memory grows. */
const ITEMS_PER_TERM = 30;
/** The journal's keys are of limited length. */
const MAX_TERM_LENGTH = 60;
const NO_TERM = "*";

const significantTerms = (texts: string[]) =>
  termsOf(texts.join(" ")).filter((term) => !COMMON_VERBS.has(term) && term.length <= MAX_TERM_LENGTH);

/** Keeps two views of the journal: the items by key, and their keys by term. */
export function createMemoryIndex<Item>(
  forge: Forge,
  { name, itemsIn, keyOf, textsOf }: Collection<Item>,
): MemoryIndex<Item> {
  const items = forge.view<Item>({
    name,
    version: 2,
    keys: (event) => itemsIn(event).map(keyOf),
    reduce: (_, event, key) => itemsIn(event).findLast((item) => keyOf(item) === key),
  });
  // `reduce` is called for each of an event's terms, of which there may be thousands.
  const indexes = new WeakMap<JournalEvent, (term: string) => Item[]>();
  const labelsOf = (item: Item) => (textsOf(item).some(Boolean) ? significantTerms(textsOf(item)) : [NO_TERM]);
  const keysByTerm = forge.view<string[]>({
    name: `${name}-by-term`,
    version: 1,
    keys: (event) => [...new Set(itemsIn(event).flatMap(labelsOf))],
    reduce(keys = [], event, term) {
      const itemsByTerm = indexes.get(event) ?? indexBy(itemsIn(event), labelsOf);
      indexes.set(event, itemsByTerm);
      return [...new Set([...itemsByTerm(term).map(keyOf).reverse(), ...keys])].slice(0, ITEMS_PER_TERM);
    },
  });
  const lookUp = (terms: string[]) => {
    const keys = new Set([...new Set(terms)].flatMap((term) => keysByTerm.get(term) ?? []));
    return [...keys].flatMap((key) => items.get(key) ?? []);
  };
  return {
    has: (key) => items.get(key) !== undefined,
    similarTo(task) {
      const ranked = rankByTerms(task, lookUp(significantTerms([task])), labelsOf);
      return ranked.filter(({ score }) => score * 2 >= (ranked[0]?.score ?? 0)).map(({ item }) => item);
    },
    general: () => lookUp([NO_TERM]),
  };
}
