import { lineBefore } from "./lines.js";
import { anyOf, inRow } from "./patterns.js";

const REMARK = anyOf(
  /\s+(?!\s)|(?:\/\/|#)[^\n]{0,300}\n/,
  /\/\*(?:[^*]|\*(?!\/)){0,2000}\*\/|"""(?:[^"]|"(?!"")){0,4000}"""/,
);
/** White space, comments and a docstring. The bounds keep a search from running through a whole file at each brace. */
export const REMARKS = new RegExp(`${REMARK.source}{0,60}`);
const CONTROL = /^[\s})]*(if|else|elif|for|while|switch|case|try|catch|except|finally|with|match)[ :{]/;
/** The line before a body has a list of parameters or an arrow, or only goes on from the line above. */
const HEAD = anyOf(/\)[^()]*(?<![=(,:?|&[$]\s*)\{$|=>(\s*\{)?$|^\s*(throws .*)?\{$/, /^\s*(async def |def |\)).*:$/);
/** A function that is an argument has no name. */
const CALLBACK = /[(,] ?(async )?\([^()]*\) =>( \{)?$/;

const OPENER = /\{|=>|:(?=[ \t]*[\r\n#]| (?:return|pass|print|\.\.\.))/;

function mayOpenBody(text: string, end: number): boolean {
  const head = lineBefore(text, end);
  if (!HEAD.test(head) || CONTROL.test(head) || CALLBACK.test(head)) return false;
  // A brace on a line of its own may start an item of a list.
  return head.trim() !== "{" || !/[[(,]\s*$/.test(lineBefore(text, end - head.length - 1));
}

/**
 * A search of text for the bodies of functions that start so. It gives their offsets, and some too many: it only tells
 * whether a file is worth parsing, and where to look.
 */
export function bodiesStartingWith(start: RegExp): (text: string) => Generator<number> {
  const pattern = new RegExp(`(?:${OPENER.source})(?=${inRow(REMARKS, start).source})`, "g");
  return function* (text) {
    for (const { index, 0: opener } of text.matchAll(pattern))
      if (mayOpenBody(text, index + opener.length)) yield index;
  };
}
