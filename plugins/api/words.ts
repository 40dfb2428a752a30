const FILLER = new Set(
  "a an and are as at be by do for from how if in is it its of on or that the this to was when where which with".split(
    " ",
  ),
);
const ENDINGS = ["ings", "ing", "ers", "er", "ies", "ed", "es", "s", "e", "y"];

/** Splits a name or a sentence into lower-case words. `parseHTTPDate` and `parse_http_date` give the same result. */
export const wordsOf = (text: string): string[] =>
  (text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]+|\p{Lo}|\p{N}+/gu) ?? []).map((word) =>
    word.toLowerCase().normalize(),
  );

/** Splits a text into search terms: its words, stemmed, without the most common ones. */
export const termsOf = (text: string): string[] =>
  wordsOf(text)
    .filter((word) => !FILLER.has(word))
    .map((word) => {
      const ending = ENDINGS.find((one) => word.endsWith(one) && word.length - one.length >= 3);
      return ending ? word.slice(0, -ending.length) : word;
    });

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** Ranks the items that share a term with the query by BM25, best match first. */
export function rankByTerms<Item>(
  query: string,
  items: readonly Item[],
  termsIn: (item: Item) => readonly string[],
): { item: Item; score: number }[] {
  const wanted = new Set(termsOf(query));
  const holders = new Map<string, number>();
  let total = 0;
  const counted = items.map((item) => {
    const terms = termsIn(item);
    const counts = new Map<string, number>();
    for (const term of terms) if (wanted.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const term of counts.keys()) holders.set(term, (holders.get(term) ?? 0) + 1);
    total += terms.length;
    return { item, counts, length: terms.length };
  });
  return counted
    .filter(({ counts }) => counts.size > 0)
    .map(({ item, counts, length }) => {
      const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length * items.length) / total);
      let score = 0;
      for (const [term, count] of counts) {
        const holding = holders.get(term) ?? 0;
        score += (Math.log(1 + (items.length - holding + 0.5) / (holding + 0.5)) * count) / (count + damping);
      }
      return { item, score };
    })
    .sort((a, b) => b.score - a.score);
}
