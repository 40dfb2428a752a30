// A look at text is far cheaper than one at the tree. These only choose where to look: the tree decides.
import { lineBefore } from "../reading/lines.js";
import { anyOf, inRow } from "../reading/patterns.js";
import { givesConstant, REACH, startsWithConstant } from "./result-hints.js";

/** A text of two characters or more, a number other than 0 and 1, or the name of a constant. */
const TELLING = anyOf(/"[^"\n]{2}|'[^'\n]{2}|`[^`\n]{2}/, /\b(?:\d[\d_.x]|[2-9])/, /(?<![\w.])_?[A-Z][A-Z\d_]{2,}\b/);
/** What may stand between an operator and the first telling literal of its operand: `[]int{1, `, `Some(`. */
const OPENING =
  /\s{0,40}(?:new )?[\w:.<>&!-]{0,60}?(?:[[\]({][\w:.<>&![\]({-]{0,60}?(?:[\s,]|["'].?["']){0,40}[\d, -]{0,40}?)?/;
const COMPARER =
  /(?:[eE]quals?\w*|\.eq|\.is|cmp|[cC]ompare\w*|includes|[cC]ontains|[wW]ith|fix|matches!|\babs|isclose)\(/;
const COMPARISONS = new RegExp(
  anyOf(
    inRow(
      /[=!]==?|\b(?:in(?= [^"'`A-Z])|in(?<=\b(?:if|or|and|not|return) [\w.()]+ in)|case|if let) /,
      OPENING,
      TELLING,
    ),
    inRow(COMPARER, /[^\n)"'`]{0,60}?(?:\), ?)?/, TELLING),
    /[mM]atch\w*\(r?["'`]\^?\(?(?:\?:)?[\w ]+[|$]|[\w)]\$\/i?\.test\(/,
    // A literal that comes first: `"a" == x`, `7 =>`, `["a"].includes(x)`.
    /(?:["']|(?<![\w[])\d+)(?:\]? [=!]=|[\])]* =>| in |[\]})]*\.(?:includes|contains|has|equals\w*|indexOf|count)\()/,
  ),
  "g",
);
const WHOLE_EXAMPLE = anyOf(
  /(?<![\w"'`])["'`][^"'`\n]*[^\s"'`][ ,;|\\]+[^\s"'`]/,
  /=.*(?:["'`\d]\s*,\s*["'`\d-]|[[({]\s*$)|[eE]qual.*["'\d], *["'\d]|\([\d\s]+,/,
  /(?:\d\)?\s*(?:&&|and\b)|["'`]\)?\s*(?:&&|and\b).*(?:&&|and\b)).*(?:==|quals)/,
  /["'`] *\+ *["'`]|'"|"'|\\"[^)]/,
);

const CONDITION_ENDS = /\)\s| \?\s|[:{](?=\s)|\)\{|[=-]> /g;
/** Where the result of `!=` or of Python's `a if b else c` may stand. */
const OTHER_RESULTS = /(?:\breturn|\belse| [:=]) (?![tTfF01])/g;
/** The start of a line whose comparison is a branch's, a local's or a callback's. */
const NO_VERDICT =
  /^[\s}]*(?:if|else|elif|while|for|case|const|let|var|[?:])[ (](?!.*(?:return|=>))|[(,] ?\([^()]*\) =>[^;]*$(?<!function.*)/;
const OF_FIELD = /\.\w+ [=!]$/;
const NO_KEY = /^\s*(?:\/[/*]|\* |# )|\btypeof [\w.]+ [=!]$/;

/** A place where code may compare something with a constant. */
export interface Sighting {
  at: number;
  /** Its key may be a whole example, or its result a constant. Other comparisons are everyday code. */
  mayBeCase: boolean;
  /** It may be what a function returns. */
  mayBeVerdict: boolean;
}

function sightingsAt(text: string, at: number): Sighting[] {
  const before = lineBefore(text, at + 1);
  if (NO_KEY.test(before)) return [];
  const after = text.slice(at, at + REACH);
  const [line = ""] = after.split("\n", 1);
  // A conditional expression may go on below.
  const head = after.match(/^.*\r?\n(?:\s*\? )?/)?.[0] ?? line;
  const operand = /^["']/.test(line) ? before : line.split(/\) [^&|=a]|\s\?\s/, 1).join();
  const isExample = WHOLE_EXAMPLE.test(operand);
  const endsOf = (marks: RegExp, code: string) =>
    Array.from(code.matchAll(marks), (mark) => mark.index + mark[0].length);
  const elsewhere = line.startsWith("!=") ? after.split("\n", 5).join("\n") : /\S if /.test(before) ? before : "";
  const hasConstant =
    endsOf(CONDITION_ENDS, head).some((end) => givesConstant(after.slice(end))) ||
    endsOf(OTHER_RESULTS, elsewhere).some((end) => startsWithConstant(elsewhere.slice(end)));
  const isReturned = !NO_VERDICT.test(before) && !line.includes(" ? ");
  return [
    { at, mayBeCase: isExample || hasConstant, mayBeVerdict: isReturned && (isExample || !OF_FIELD.test(before)) },
  ];
}

/** Where a file may compare something with a constant. `more` has the places where it asks a named list. */
export function sightingsIn(text: string, more: readonly number[]): Sighting[] {
  const places = [...Array.from(text.matchAll(COMPARISONS), ({ index }) => index), ...more];
  return places.flatMap((at) => sightingsAt(text, at));
}
