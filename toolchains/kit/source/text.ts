import type { SgNode } from "../syntax.js";
import type { Span, Splice } from "./dialect.js";

/** The offsets of a node in its file's text. */
export function spanOf(node: SgNode): Span {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}

/** The edit that replaces a node with `text`. */
export const replacing = (node: SgNode, text: string): Splice => ({ ...spanOf(node), text });

/** The edit that adds `text` at an offset. */
export const insertAt = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });

export const holds = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** Applies edits to a text. If two overlap, the one that starts first wins, and then the one listed first. */
export function splice(text: string, splices: readonly Splice[]): string {
  let result = "";
  let at = 0;
  for (const edit of splices.toSorted((a, b) => a.start - b.start)) {
    if (edit.start < at) continue;
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at);
}

/** A span of a text, after those of the edits that lie in it. */
export const excerpt = (text: string, span: Span, splices: readonly Splice[]): string =>
  splice(
    text.slice(span.start, span.end),
    splices
      .filter((edit) => holds(span, edit))
      .map(({ start, end, text }) => ({ start: start - span.start, end: end - span.start, text })),
  );

/** The line of an offset in a text, from 1. */
export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

export interface Token extends Span {
  text: string;
  isName: boolean;
}

const WHOLE = /^(string_content|string_fragment|\w*string_literal|char\w*_literal)$/;
/** What formatters add and drop. */
const OPTIONAL = new Set([",", ";", ""]);

/** The tokens of some code, without its comments and layout. */
export function tokensOf(node: SgNode, tokens: Token[] = []): Token[] {
  const kind = String(node.kind());
  if (kind.endsWith("comment")) return tokens;
  const children = WHOLE.test(kind) ? [] : node.children();
  for (const child of children) tokensOf(child, tokens);
  if (children.length > 0) return tokens;
  const text = node.text().replaceAll("\r\n", "\n");
  if (WHOLE.test(kind) || !OPTIONAL.has(text.trim()))
    tokens.push({ ...spanOf(node), text: text === "'" ? '"' : text, isName: kind.includes("identifier") });
  return tokens;
}

/** Renames whole words in a text that is not source code, such as a test's id. */
export const renameWords = (text: string, ...tables: ReadonlyMap<string, string>[]): string =>
  text.replace(/[\p{L}\p{N}_$]+/gu, (word) => tables.find((table) => table.has(word))?.get(word) ?? word);

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
