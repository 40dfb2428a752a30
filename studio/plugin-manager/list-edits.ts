// Edits of one list in a config's text. They touch no other byte, so comments and layout stay.
import { isMap, isNode, isScalar, isSeq, parseDocument, stringify } from "yaml";

type Span = [start: number, end: number];

/** Where a list is in the text, or where it could be inserted. */
export type ListLocation =
  | { style: "brackets"; open: number; items: Span[] }
  | { style: "dashes"; items: Span[] }
  /** The key has nothing after it, or null. */
  | { style: "blank"; value: Span }
  /** There is no such key. `open` is the mapping's brace, where it has one. */
  | { style: "absent"; open?: number };

/** Finds a list in YAML or JSON. */
export function locateListInData(text: string, path: readonly string[]): ListLocation {
  const document = parseDocument(text, { uniqueKeys: false });
  const list = document.getIn(path, true);
  if (isSeq(list) && list.range) {
    const items = list.items.flatMap((item): Span[] =>
      isNode(item) && item.range ? [[item.range[0], item.range[1]]] : [],
    );
    return list.flow ? { style: "brackets", open: list.range[0], items } : { style: "dashes", items };
  }
  if (isScalar(list) && list.range) return { style: "blank", value: [list.range[0], list.range[1]] };
  const holder = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
  return { style: "absent", open: isMap(holder) && holder.flow ? holder.range?.[0] : undefined };
}

/** Finds a list in a JavaScript or TypeScript module that exports an object literal. */
export async function locateListInCode(file: string, text: string, key: string): Promise<ListLocation | undefined> {
  const { nodesOf, parse } = await import("#syntax");
  const root = parse(file, text);
  const exported = root?.children().find((node) => /^(export default|module\.exports)\b/.test(node.text()));
  const [object] = [exported, root].flatMap((node) => (node ? nodesOf(node, "object") : []));
  if (!object) return undefined;
  const pair = object.children().find((node) => node.field("key")?.text().replace(/["']/g, "") === key);
  if (!pair) return { style: "absent", open: object.range().start.index };
  const list = pair.field("value");
  if (list?.kind() !== "array") return undefined;
  const items = list
    .namedChildren()
    .filter((item) => item.kind() !== "comment")
    .map((item) => item.range());
  return {
    style: "brackets",
    open: list.range().start.index,
    items: items.map(({ start, end }) => [start.index, end.index]),
  };
}

const splice = (text: string, [start, end]: Span, inserted = "") => text.slice(0, start) + inserted + text.slice(end);
const lineStart = (text: string, at: number) => text.lastIndexOf("\n", at - 1) + 1;
const nextLine = (text: string, at: number) => text.indexOf("\n", at - 1) + 1 || text.length;
const dashLineStart = (text: string, [start]: Span) =>
  lineStart(text, text.slice(0, start).search(/-\s+(#.*\s+)*$/) + 1);

/** Appends an item. `comment` is written only to a block-style YAML list. */
export function insertItem(text: string, location: ListLocation, key: string, item: unknown, comment?: string): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const json = JSON.stringify(item);
  const yaml = typeof item === "string" ? stringify(item, { lineWidth: 0 }).trim() : json;
  const dashed = `- ${yaml}${comment ? ` # ${comment}` : ""}${newline}`;
  const asNewLine = (at: number, lines: string) =>
    splice(text, [at, at], (at === 0 || text[at - 1] === "\n" ? "" : newline) + lines);
  if (location.style === "blank") {
    const [start, end] = location.value;
    return splice(
      text,
      location.value,
      `${text[start - 1] === " " ? "" : " "}[${json}]${text[end] === "#" ? " " : ""}`,
    );
  }
  if (location.style === "absent") {
    if (location.open === undefined) return asNewLine(text.length, `${key}:${newline}  ${dashed}`);
    const at = location.open + 1;
    const [, gap = "", next] = text.slice(at).match(/^(\s*)(.)/) ?? [];
    const comma = gap ? "," : ", ";
    return splice(text, [at, at], `${gap}"${key}": [${json}]${next === "}" ? "" : comma}`);
  }
  const last = location.items.at(-1);
  if (location.style === "dashes") {
    const indent = last ? text.slice(dashLineStart(text, last)).match(/^ */)?.[0] : "";
    return asNewLine(nextLine(text, last?.[1] ?? text.length), indent + dashed);
  }
  if (!last) return splice(text, [location.open + 1, location.open + 1], json);
  const before = text.slice(lineStart(text, last[0]), last[0]);
  return splice(text, [last[1], last[1]], `,${before.trim() ? " " : newline + before}${json}`);
}

export function removeItem(text: string, location: ListLocation, index: number): string {
  const item = "items" in location ? location.items[index] : undefined;
  if (!item || !("items" in location)) return text;
  if (location.style === "dashes") return splice(text, [dashLineStart(text, item), nextLine(text, item[1])]);
  const comma = text.slice(item[1]).match(/^\s*, */)?.[0];
  const previous = location.items[index - 1];
  if (comma || !previous) return withoutBlankLine(splice(text, [item[0], item[1] + (comma?.length ?? 0)]), item[0]);
  // The last item takes the comma before it along: JSON allows none at the end.
  const between = text.slice(previous[1], item[0]);
  return splice(text, [previous[1], item[1]], /^[\s,]*$/.test(between) ? "" : between.replace(",", ""));
}

function withoutBlankLine(text: string, at: number): string {
  const line: Span = [lineStart(text, at), nextLine(text, at + 1)];
  return text.slice(...line).trim() ? text : splice(text, line);
}
