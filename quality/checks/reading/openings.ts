import { lineBefore } from "./lines.js";
import { anyOf, inRow } from "./patterns.js";

/** White space, comments and a docstring. */
export const REMARKS = /(?:\s|(?:\/\/|#).*\n|\/\*(?:[^*]|\*(?!\/))*\*\/|"""(?:[^"]|"(?!""))*""")*/;
const CONTROL = /^[\s})]*(if|else|elif|for|while|switch|case|try|catch|except|finally|with|match)[ :{]/;
/** The line before a body has a list of parameters or an arrow, or only goes on from the line above. */
const HEAD = anyOf(
  /\)[^()]*(?<![=(,:?|&[$]\s*)\{$|=>(\s*\{)?$|^\s*(throws .*)?\{$/,
  /^\s*(async def |def |\)).*:$|\blambda\b.*:$/,
);
/** A function that is an argument has no name. */
const CALLBACK = /[(,] ?(async )?\([^()]*\) =>( \{)?$/;

/**
 * A search of text for the bodies of functions that start so. It gives their offsets, and some too many: it only tells
 * whether a file is worth parsing, and where to look.
 */
export function bodiesStartingWith(start: RegExp): (text: string) => number[] {
  const pattern = new RegExp(`(?:\\{|=>|:)(?=${inRow(REMARKS, start).source})`, "g");
  return (text) =>
    Array.from(text.matchAll(pattern)).flatMap(({ index, 0: opener }) => {
      const head = lineBefore(text, index + opener.length);
      const isItem = /^\s*\{$/.test(head) && /[[(,]\s*$/.test(text.slice(Math.max(0, index - head.length - 2), index));
      return HEAD.test(head) && !isItem && !CONTROL.test(head) && !CALLBACK.test(head) ? index : [];
    });
}
