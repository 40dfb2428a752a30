import { Text, useInput } from "ink";
import { useReducer, useRef } from "react";
import { colorize } from "../cli/terminal.js";
import { applyKey, EMPTY_DRAFT } from "./line-editor.js";

interface Props {
  label: string;
  onEnter(text: string): void;
  /** Ctrl-C or Ctrl-D, on an empty line. */
  onLeave?(): void;
}

export function LineInput({ label, onEnter, onLeave }: Props) {
  // Several keys may come before the next render.
  const draft = useRef(EMPTY_DRAFT);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useInput((input, key) => {
    const isBlank = draft.current.before + draft.current.after === "";
    if (key.ctrl && isBlank && (input === "c" || input === "d")) return onLeave?.();
    const { before, after, entered } = key.ctrl && input === "c" ? EMPTY_DRAFT : applyKey(draft.current, input, key);
    draft.current = entered ? EMPTY_DRAFT : { before, after };
    redraw();
    if (entered) onEnter((before + after).trim());
  });
  const { before, after } = draft.current;
  return <Text>{`${colorize("cyan", label)} ${before}█${after}`.replaceAll("\t", " ")}</Text>;
}
