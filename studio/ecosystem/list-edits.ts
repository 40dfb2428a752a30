// Edits of one list in a config's text. They touch no other byte, so comments and layout stay.
import { isMap, isNode, isScalar, isSeq, parseDocument, stringify } from "yaml";

type Span = [start: number, end: number];

/** Where a list stands in a text, or where it could be put. */
export type Place =
  | { style: "brackets"; open: number; items: Span[] }
  | { style: "dashes"; items: Span[] }
  /** The key has nothing after it, or null. */
  | { style: "blank"; value: Span }
  /** There is no such key. `open` is the mapping's brace, where it has one. */
  | { style: "absent"; open?: number };

/** In YAML or JSON. */
export function placeInData(text: string, path: readonly string[]): Place {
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

/** In a JavaScript or TypeScript module, where it exports an object as it is written. */
export async function placeInCode(file: string, text: string, key: string): Promise<Place | undefined> {
  const { nodesOf, parse } = await import("forge-agent/kit/syntax");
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
const dashOf = (text: string, [start]: Span) => lineStart(text, text.slice(0, start).search(/-\s+(#.*\s+)*$/) + 1);

/** `remark` becomes a comment, where the list has lines of its own. */
export function withItem(text: string, place: Place, key: string, item: unknown, remark?: string): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const json = JSON.stringify(item);
  const yaml = typeof item === "string" ? stringify(item, { lineWidth: 0 }).trim() : json;
  const dashed = `- ${yaml}${remark ? ` # ${remark}` : ""}${newline}`;
  const asNewLine = (at: number, lines: string) =>
    splice(text, [at, at], (at === 0 || text[at - 1] === "\n" ? "" : newline) + lines);
  if (place.style === "blank") {
    const [start, end] = place.value;
    return splice(text, place.value, `${text[start - 1] === " " ? "" : " "}[${json}]${text[end] === "#" ? " " : ""}`);
  }
  if (place.style === "absent") {
    if (place.open === undefined) return asNewLine(text.length, `${key}:${newline}  ${dashed}`);
    const at = place.open + 1;
    const [, gap = "", next] = text.slice(at).match(/^(\s*)(.)/) ?? [];
    const comma = gap ? "," : ", ";
    return splice(text, [at, at], `${gap}"${key}": [${json}]${next === "}" ? "" : comma}`);
  }
  const last = place.items.at(-1);
  if (place.style === "dashes") {
    const indent = last ? text.slice(dashOf(text, last)).match(/^ */)?.[0] : "";
    return asNewLine(nextLine(text, last?.[1] ?? text.length), indent + dashed);
  }
  if (!last) return splice(text, [place.open + 1, place.open + 1], json);
  const before = text.slice(lineStart(text, last[0]), last[0]);
  return splice(text, [last[1], last[1]], `,${before.trim() ? " " : newline + before}${json}`);
}

export function withoutItem(text: string, place: Place, index: number): string {
  const item = "items" in place ? place.items[index] : undefined;
  if (!item || !("items" in place)) return text;
  if (place.style === "dashes") return splice(text, [dashOf(text, item), nextLine(text, item[1])]);
  const comma = text.slice(item[1]).match(/^\s*, */)?.[0];
  const previous = place.items[index - 1];
  if (comma || !previous) return withoutBlankLine(splice(text, [item[0], item[1] + (comma?.length ?? 0)]), item[0]);
  // The last item takes the comma before it along: JSON allows none at the end.
  const between = text.slice(previous[1], item[0]);
  return splice(text, [previous[1], item[1]], /^[\s,]*$/.test(between) ? "" : between.replace(",", ""));
}

function withoutBlankLine(text: string, at: number): string {
  const line: Span = [lineStart(text, at), nextLine(text, at + 1)];
  return text.slice(...line).trim() ? text : splice(text, line);
}
