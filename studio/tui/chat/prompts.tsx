import { Text, useInput } from "ink";
import { colorize, sanitizeText } from "../../cli/terminal.js";
import { LineInput } from "../line-input.js";
import { dismiss, interruptible, mount } from "../mount.js";
import { wrapText } from "../wrap.js";

const LIVE_ROWS = 12;
const LIVE_CHARACTERS = 4000;

/** Reads one line, and leaves it in the scrollback. Returns undefined if the user quits. */
export async function readLine(label: string, signal: AbortSignal): Promise<string | undefined> {
  if (signal.aborted) return undefined;
  let settle: (text?: string) => void = () => {};
  const typed = new Promise<string | undefined>((resolve) => {
    settle = resolve;
  });
  const leave = () => settle();
  signal.addEventListener("abort", leave);
  const ink = mount(<LineInput label={label} onEnter={settle} onLeave={leave} />);
  const text = await typed;
  signal.removeEventListener("abort", leave);
  dismiss(ink);
  process.stdout.write(`${colorize("cyan", label)} ${colorize("bold", sanitizeText(text ?? ""))}\n`);
  return text;
}

/** Shows the last lines of the text that `work` streams, until it ends. Ctrl-C aborts its signal. */
export async function showStreamingAnswer<Result>(
  outer: AbortSignal,
  work: (onText: (text: string) => void, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { signal, interrupt } = interruptible(outer);
  let streamed = "";
  const ink = mount(<Answering text="" interrupt={interrupt} />);
  try {
    return await work((text) => {
      streamed = (streamed + text).slice(-LIVE_CHARACTERS);
      ink.rerender(<Answering text={streamed} interrupt={interrupt} />);
    }, signal);
  } finally {
    dismiss(ink);
  }
}

function Answering({ text, interrupt }: { text: string; interrupt(): void }) {
  useInput((input, key) => key.ctrl && input === "c" && interrupt());
  const { columns, rows } = process.stdout;
  const room = Math.max(1, Math.min(LIVE_ROWS, rows - 3));
  const lines = text ? wrapText(sanitizeText(text).trim(), columns || 80).slice(-room) : [];
  return <Text>{[...lines, colorize("dim", "Thinking… ctrl-c stops")].join("\n")}</Text>;
}
