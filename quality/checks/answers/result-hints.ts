// As in hints.ts, these only choose where to look.
import { bodiesStartingWith, REMARKS } from "../reading/openings.js";
import { anyOf, inRow } from "../reading/patterns.js";

/** Characters in which a result is looked for. */
export const REACH = 600;

const LITERAL =
  /-?(?:\d[\w.']*|\.\d+)|[rbuR]?#?(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\\n]|\\.)*')|`[^`$]*`|(?:[tT]rue|[fF]alse)\b/;
/** What builds a value of literals: types, keys, methods and signs, but no variable. */
const BUILDER =
  /(?:[A-Z]\w*|new|vec|map|std|errors|fmt|nil|null|set|tuple|list|dict)\b|::|\w+(?=\((?:\w+=)?\d)|\w+(?=[:=])|(?<=[.:\]<])\w+|[ \t&<>.!+=#]/;
const TOKENS = new RegExp(`(${LITERAL.source})|(${BUILDER.source})|\\w+|[\\s\\S]`, "g");

/** Whether code may start with a value that is made of literals: `49`, `["a"]`, `Some(2)`, `{ total: 3 }`. */
export function startsWithConstant(code: string): boolean {
  let [depth, hasLiteral] = [0, false];
  for (const [token, literal, builder] of code.matchAll(TOKENS)) {
    hasLiteral ||= literal !== undefined;
    if (literal || builder) continue;
    if ("([{".includes(token)) depth++;
    else if (depth === 0) return hasLiteral && /^([;:,)}/\r\n]|if|else|as)$/.test(token);
    else if (")]}".includes(token)) depth--;
    else if (!/^[,:\r\n]$/.test(token)) return false;
  }
  return hasLiteral;
}

const LEADING_REMARKS = inRow(/^/, REMARKS);
const GIVING = /^(?:return\b\s*|yield |[\w.]+ = )/;
/** A statement before the result, such as a line for the log. */
const STEP = /^(?:[\w.]+!?\(.*\)|[\w. ]+ [+:]?= .*|\(void\).*|del .*);?\r?\n/;

/** Whether a branch or a body may give a constant, after two steps at most. */
export function givesConstant(code: string, steps = 2): boolean {
  const body = code.replace(LEADING_REMARKS, "");
  if (startsWithConstant(body.replace(GIVING, ""))) return true;
  const step = steps > 0 && body.match(STEP)?.[0];
  return step ? givesConstant(body.slice(step.length), steps - 1) : false;
}

const TELLING_START = /(?![01]\b[^.]|[tT]rue|[fF]alse|["']{2}\W)(?:[-\d"'`[({&A-Z]|new |vec!|std::|map\[|[rb]["'#])/;
const fixedOpeningsIn = bodiesStartingWith(
  anyOf(
    /(?:let )?_ = |\(void\)|del /,
    inRow(/(?:return\b\s*)?/, TELLING_START),
    inRow(/(?:\w+ ){1,2}:?= /, TELLING_START, /.*\s+(?:return )?\w+[;\s]/),
  ),
);

/** Where a function may give a constant with no branch on the way. */
export const fixedBodiesIn = (text: string): number[] =>
  [...fixedOpeningsIn(text)].filter((at) =>
    givesConstant(
      text
        .slice(at, at + REACH)
        .replace(/^(?:\{|=>|:)\s*(?:\w+ (?=\w+ = ))?/, "")
        .replace(":=", "="),
    ),
  );
