// Searching text is far cheaper than walking the tree. These only choose where to look, and the tree decides.
import { lineBefore } from "../syntax/lines.js";
import { anyOf, sequence } from "../syntax/patterns.js";

const MAKER = anyOf(
  /new [\w<>, [\]]+/,
  /(?:frozen)?set|tuple|dict|iter|deque|vec!|&/,
  /map\[[^\n]*?\]\w+|\[[\d.]*\][\w{}; [\]]+?/,
  /[\w:]*(?:Set|List|Map|Arrays|Object)(?:\.|::)\w+/,
);
const FIRST_ITEM = /(?:\s|(?:\/\/|#)[^\n]*\n|[[({]|[\w.]*entry\(){0,80}(?:[-\d"'`]|\w+: *[-\d"'`[tf])/;
const COLLECTIONS = new RegExp(
  anyOf(
    sequence(/=\s*/, anyOf(MAKER, /(?=.)/), /[[({]/, FIRST_ITEM),
    /\{(?=[{"\d])(?<=\w ?\{)/,
    /=\s*["'].*["']\.split/,
  ),
  "g",
);
const DECLARED = /(\w+)(?:\[\w*\])*\s*(?::(?!:).*|\[\].*|map\[.*)?$/;
/** The text after a name, and that before it, by which each way to use a collection shows. */
const WAYS = {
  picks: [
    /^(?:\[[^\d"']|\.(?:get|getOrDefault|at|find|iter|into_iter|items)\()/,
    /(?:\bfor .*\b(?:in|of)|range|\bfor .*:) [\w.&]*$/,
  ],
  asks: [/^\.(?:has|includes|contains|count|find|indexOf)\(/, /(?:(?<!for \w+) in |Contains\()[\w.&]*$/],
  takes: [/^\.(?:pop|popleft|shift|poll)\(/, /next\([\w.]*$/],
} as const;

/** A place where a file may use a collection of literals by its name. */
export interface Use {
  name: string;
  at: number;
  way: keyof typeof WAYS;
}

function usesOf(name: string, text: string): Use[] {
  const uses: Use[] = [];
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) continue;
    const before = lineBefore(text, at);
    const after = text.slice(at + name.length, at + name.length + 20);
    for (const way of ["picks", "asks", "takes"] as const)
      if (WAYS[way][0].test(after) || WAYS[way][1].test(before)) uses.push({ name, at, way });
  }
  return uses;
}

export function collectionUsesIn(text: string): Use[] {
  const names = new Set<string>();
  for (const { index } of text.matchAll(COLLECTIONS)) {
    const declaration = lineBefore(text, index);
    const name = declaration.match(DECLARED)?.[1];
    if (name) names.add(name);
  }
  return [...names].flatMap((name) => usesOf(name, text));
}

/** A table that is picked from where it is written. */
export const INLINE_TABLES = new RegExp(
  anyOf(
    /\}(?<=["'`\d\]e],?\s*\})(?: as [^)]+)?\)?(?:\[\w|\.(?:get|at)\()/,
    /\]\)\.get\(|Map\.of/,
    /\b(?:in|of|range) [[(][\w\]{[(]*["'\d][\s\S]{0,400}?(?:==|quals)/,
  ),
  "g",
);

/** A run of `table.put(key, value)`. */
export const mayFillTable = (text: string): boolean =>
  /\.(?:put|insert|set|emplace)\(\s*["'\d][^,\n]*, *(?:["'\d-]|true|false)/.test(text);
