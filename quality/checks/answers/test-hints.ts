// These avoid the parsing of test files that can't hold an example. The tree decides.
import type { Value } from "../syntax/constants.js";
import { namesOf } from "../syntax/expressions.js";
import { isSentence } from "./cases.js";
import { type Example, reachOf, SAME_TEST } from "./examples.js";

/** Characters between the start of a literal and the piece of it that is looked for. */
const SAME_LITERAL = 100;

const longest = (texts: string[]) => texts.reduce((one, other) => (other.length > one.length ? other : one), "");

/** The longest piece of a text that every literal spells alike: no quote or escape is in it. */
export const plainestPieceOf = (value: Value): string => longest(`${value}`.trim().split(/["'`\\]|[^ -~]|(?<=\d),/));

/** Lower-case words of which a file must hold one, if it holds the example. */
export function cluesTo({ names, values }: Example): string[] {
  if (names.length > 0) return names.map((name) => name.toLowerCase());
  // An escape may cling to the first word of a line.
  const words = values.filter(isSentence).flatMap((value) => namesOf(`${value}`.replace(/[^ -~]\w*/g, " ")));
  return [longest(words).toLowerCase()];
}

function spellingsOf(value: Value): string[] {
  if (typeof value !== "number") return [plainestPieceOf(value).toLowerCase()];
  const spellings = [String(value).replace(/^0\./, ".")];
  if (value >= 10) spellings.push(`x${value.toString(16)}`);
  if (value >= 1000) spellings.push(...["_", "'"].map((mark) => `${value}`.replace(/\B(?=(\d{3})+$)/g, mark)));
  return spellings;
}

/** Whether lower-case code, which holds the clue, has an example's values together and near it. */
export function mayHold(code: string, { values }: Example, clue: string): boolean {
  const [first, ...others] = values.map(spellingsOf);
  if (!first || first.includes("")) return true;
  const around = (at: number, reach: number) => code.slice(Math.max(0, at - reach), at + reach);
  const isAt = (at: number) => {
    const isInName = /(?<!\\)[a-z_]\w$/.test(code.slice(Math.max(0, at - 2), at + 1));
    const near = around(at, reachOf(values) + SAME_LITERAL);
    const hasOthers = !isInName && others.every((spellings) => spellings.some((one) => near.includes(one)));
    return hasOthers && around(at, SAME_TEST + SAME_LITERAL).includes(clue);
  };
  for (const spelling of first)
    for (let at = code.indexOf(spelling); at >= 0; at = code.indexOf(spelling, at + 1)) if (isAt(at)) return true;
  return false;
}
