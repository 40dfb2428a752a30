import { HttpError } from "./security.js";

/** One page of a list. */
export interface Page<Row> {
  /** The size of the whole list, and of the part that matches the search. */
  count: number;
  matches: number;
  /** Both count from 1. */
  page: number;
  pages: number;
  /** How many matching rows come before this page. */
  offset: number;
  rows: Row[];
}

const DEFAULT_SIZE = 10;

/** Returns a test of whether some texts together hold every word of a search, in any case. */
export function matcher(search: string | null): (texts: readonly (string | undefined)[]) => boolean {
  const words = (search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return (texts) => words.every((word) => texts.some((text) => text?.toLowerCase().includes(word)));
}

/** Cuts one page from the rows that match. A page past the end gives the last one, since lists shrink. */
export function cutPage<Row>(matching: readonly Row[], count: number, wanted: number, size: number): Page<Row> {
  const pages = Math.max(1, Math.ceil(matching.length / size));
  const page = Math.min(wanted, pages);
  const offset = (page - 1) * size;
  return { count, matches: matching.length, page, pages, offset, rows: matching.slice(offset, offset + size) };
}

/** Reads a page's number or size from the query. */
export function readNumber(query: URLSearchParams, name: string, fallback = 1): number {
  const text = query.get(name);
  if (text === null) return fallback;
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new HttpError(400, `"${name}" takes a whole number from 1, not "${text}".`);
  return Number(text);
}

/** Returns a function that pages lists by the query: `q` searches, `size` is the rows to a page, and `NAME` the page. */
export function createPager(query: URLSearchParams) {
  const matches = matcher(query.get("q"));
  const size = readNumber(query, "size", DEFAULT_SIZE);
  return <Row>(name: string, rows: readonly Row[], textsOf: (row: Row) => (string | undefined)[]): Page<Row> => {
    const matching = rows.filter((row) => matches(textsOf(row)));
    return cutPage(matching, rows.length, readNumber(query, name), size);
  };
}

export const mapRows = <From, To>(page: Page<From>, change: (row: From) => To): Page<To> => ({
  ...page,
  rows: page.rows.map(change),
});
