// A look at text is far cheaper than one at the tree. These only choose where to look: each may say yes too often.
import { namesOf } from "../reading/expressions.js";
import { anyOf } from "../reading/patterns.js";

const either = (...patterns: RegExp[]) => anyOf(...patterns).source;

/** A text of two characters or more, a number other than 0 and 1, or the name of a constant. */
const TELLING = either(/["'`][^\n]{2}(?<!["'`].?["'`].?)/, /\b(?:\d[\d_.x]|[2-9])/, /\b_?[A-Z][A-Z\d_]{2,}\b/);
/** What may stand between an operator and the first literal of its operand: `[]int{1, `, `Some(`. */
const OPENING = /\s*(?:new )?[\w:.<>&!-]*(?:[[\]({][\w:.<>&![\]({-]*(?:[\s,]|["'].?["'])*[\d, -]*)?/.source;
const OPERATOR = either(/[=!]==?/, /\b(?:in|case|let) /);
const COMPARER =
  /(?:[eE]qual\w*|\.eq|\.is|cmp|[cC]ompare\w*|includes|[cC]ontains|\.has|[wW]ith|fix|match(?:es!?)?|\babs|isclose)\(/
    .source;
const THEN_COMPARED = /["'`\d\]}/][)i]*\s*(?:[=!]=|=>|in\b|\.(?:includes|contains|has|equals|indexOf|test|count)\b)/
  .source;

const COMPARISON = new RegExp(`${OPERATOR}${OPENING}${TELLING}|${COMPARER}[^\\n)]*?${TELLING}|${THEN_COMPARED}`);
const WHOLE_EXAMPLE = new RegExp(
  either(
    /(?<![\w"'`])["'`][^"'`\n]*[^\s"'`][ ,;|\\]+[^\s"'`]/,
    /["'`\d]\s*,\s*["'`\d-]/,
    /["'`\d]\)?\s*(?:&&|and\b)/,
    /["'`] *\+ *["'`]|'"|"'|\\"/,
    /\b_?[A-Z][A-Z\d_]{2,}\b/,
  ),
);
const CONSTANT_RESULT =
  /(?:\breturn|[^=!<>]=|[=-]>|[?:{]|\belse)\s*(?:[-&\d"'`[({A-Z]|(?:true|false|null|nil|new|vec|std|map)\b|[rb]["'])/;

/** Whether code may compare something with a constant, or look it up in one of these collections. */
export const mayCompare = (code: string, collections: readonly string[]): boolean =>
  COMPARISON.test(code) || collections.some((name) => code.includes(name));

export const mayBeWholeExample = (condition: string): boolean => WHOLE_EXAMPLE.test(condition);

export const mayGiveConstant = (branch: string): boolean => CONSTANT_RESULT.test(branch);

const MAKER = either(
  /new [\w<>, [\]]+/,
  /(?:frozen)?set|tuple|dict|iter|deque|vec!|&/,
  /map\[[^\n]*?\]\w+|\[[\d.]*\][\w{}; [\]]+?/,
  /[\w:]*(?:Set|List|Map|Arrays|Object)(?:\.|::)\w+/,
);
const FIRST_ITEM = /(?:\s|(?:\/\/|#).*\n|[[({]|[\w.]*entry\()*(?:[-\d"'`]|\w+: *[-\d"'`[tf])/.source;
const COLLECTION = new RegExp(
  `(?:=\\s*${MAKER}?[[({]|\\w ?\\{(?=[{"\\d]))${FIRST_ITEM}|=\\s*["'][^\\n]*["']\\.split`,
  "g",
);
const DECLARED = /(\w+)(?:\[\w*\])*\s*(?::(?!:).*|\[\].*|map\[.*)?$/;
const usesOf = (name: string) =>
  new RegExp(
    `${name}(?:\\[[^\\d"']|\\.(?:get|at|find|has|includes|contains|count|indexOf|iter|into_iter|items|pop|shift|poll))|(?:\\b(?:in|of|range) |: |(?:Contains|next)\\()[\\w.&]*${name}\\b`,
  );

/** The names that a file may give to collections of literals, and then pick from. */
export function collectionsIn(text: string): string[] {
  const names = new Set<string>();
  for (const { index } of text.matchAll(COLLECTION)) {
    const declaration = text.slice(text.lastIndexOf("\n", index) + 1, index + 1).replace(/\s*=$/, "");
    const name = declaration.slice(-200).match(DECLARED)?.[1];
    if (name) names.add(name);
  }
  return [...names].filter((name) => usesOf(name).test(text));
}

/** A table that is picked from where it is written. */
export const mayHoldTable = (code: string): boolean =>
  /["'`\d\]e],?\s*\}(?: as [^)]+)?\)?(?:\[\w|\.(?:get|at)\()|\],?\s*\]\)\.get\(|Map\.of|\b(?:in|of|range) [[(][\w\]{[(]*["'\d]/.test(
    code,
  );

/** A run of `table.put(key, value)`. */
export const mayFillTable = (text: string): boolean =>
  /\.(?:put|insert|set|emplace)\(\s*["'\d][^,\n]*, *["'\dtf-]/.test(text);

/** Whether some name in a function's head is never used again, as a parameter that it ignores would be. */
export function mayIgnoreInput(code: string): boolean {
  const end = code.search(/\)[^()]*(?:[{:]|=>)\s/) + 1;
  const used = namesOf(code.slice(end).replace(/_ = \w+|\(void\) ?\w+|del \w+/g, ""));
  return namesOf(code.slice(code.indexOf("("), end)).some((name) => !used.includes(name));
}
