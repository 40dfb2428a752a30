import type { Key } from "ink";
import { sanitizeText } from "../cli/terminal.js";

/** A line being typed, on either side of the cursor. */
export interface Draft {
  before: string;
  after: string;
  entered?: boolean;
}

export const EMPTY_DRAFT: Draft = { before: "", after: "" };

const graphemes = (text: string) => [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
const allButLast = (text: string) => graphemes(text).slice(0, -1).join("");

export function applyKey({ before, after }: Draft, input: string, key: Partial<Key>): Draft {
  const control = key.ctrl ? input : undefined;
  if (key.return) return { before, after, entered: true };
  // Most terminals send DEL for the backspace key, which Ink calls `delete`.
  if (key.backspace || key.delete) return { before: allButLast(before), after };
  if (key.leftArrow) return { before: allButLast(before), after: (graphemes(before).at(-1) ?? "") + after };
  if (key.rightArrow)
    return { before: before + (graphemes(after)[0] ?? ""), after: graphemes(after).slice(1).join("") };
  if (key.home || control === "a") return { before: "", after: before + after };
  if (key.end || control === "e") return { before: before + after, after: "" };
  if (control === "u") return { before: "", after };
  if (control === "w") return { before: before.replace(/\S*\s*$/, ""), after };
  if (key.ctrl || key.meta) return { before, after };
  // Keys typed fast come as one piece, with their Enter. A paste of several lines waits for one of its own.
  const entered = /^[^\r\n]*[\r\n]$/.test(input);
  const pieces = (entered ? input.slice(0, -1) : input).replace(/\r\n?/g, "\n").split("\x7f");
  const typed = pieces.reduce((text, piece, at) => (at > 0 ? allButLast(text) : text) + sanitizeText(piece), before);
  return { before: typed, after, entered };
}
