import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "#internal";
import { formatOutcome } from "../cli/format-event.js";
import { colorize, sanitizeLine } from "../cli/terminal.js";
import { App } from "./app.js";
import { Board, type Snapshot } from "./board.js";
import { formatFalseClaims, formatSpend } from "./board-lines.js";
import { dismiss, interruptible, mount } from "./mount.js";
import type { RunTotals } from "./run-view.js";

const TICK_MS = 250;
const ENTER_SCREEN = "\x1b[?1049h";
const LEAVE_SCREEN = "\x1b[?1049l";
const CLEAR = "\x1b[2J\x1b[H";

interface ScreenOptions {
  signal: AbortSignal;
  /** The engine runs in another process: show its earlier events too, and print no summary. */
  watchOnly?: boolean;
  caption?: string;
}

/** Shows the full-screen UI during `work`, and then prints the outcomes. Ctrl-C aborts `work`'s signal. */
export async function withScreen<Result>(
  session: Session,
  { signal: outer, watchOnly = false, caption }: ScreenOptions,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { stdout } = process;
  const { signal, interrupt } = interruptible(outer);
  const opened = new Date().toISOString();
  const board = new Board(session, watchOnly ? 0 : session.forge.journal.lastSeq);
  const before = board.total();
  let snapshot = await board.read();
  const frame = () => (
    <App
      {...{ session, snapshot, watchOnly, caption, interrupt }}
      columns={stdout.columns || 80}
      // Ink ends a frame with a newline.
      rows={(stdout.rows || 24) - 1}
      stopping={signal.aborted && !watchOnly}
    />
  );
  const leave = () => stdout.write(LEAVE_SCREEN);
  stdout.write(ENTER_SCREEN + CLEAR);
  const ink = mount(frame());
  const refit = () => {
    stdout.write(CLEAR);
    ink.rerender(frame());
  };
  stdout.on("resize", refit);
  process.prependOnceListener("exit", leave);

  let isOpen = true;
  const drawing = (async () => {
    for (let drawn: unknown[] = []; isOpen; await sleep(TICK_MS)) {
      // A screen that can't be read must not end the work that it shows.
      snapshot = await board.read().catch(() => snapshot);
      const second = Object.keys(snapshot.run.workers).length > 0 && Math.floor(Date.now() / 1000);
      const state = [snapshot, second, signal.aborted];
      if (state.some((part, index) => part !== drawn[index])) ink.rerender(frame());
      drawn = state;
    }
  })();
  try {
    return await work(signal);
  } finally {
    isOpen = false;
    await drawing;
    stdout.off("resize", refit);
    process.off("exit", leave);
    dismiss(ink);
    leave();
    if (!watchOnly) stdout.write(summary(await board.read(), board.total(before), opened));
  }
}

function summary({ epics, budget }: Snapshot, totals: RunTotals, opened: string): string {
  const outcomes = epics
    .filter(({ since = "" }) => since >= opened)
    .sort((a, b) => Number(b.kind === "done") - Number(a.kind === "done"))
    .flatMap(({ id, kind, cause = "", message = "", advice, branch, question }) =>
      kind
        ? `${colorize("cyan", sanitizeLine(id))}  ${formatOutcome({ kind, cause, message, advice, branch, question })}\n`
        : [],
    );
  const caught = totals.falseClaims > 0 ? ` ${colorize(["bold", "red"], formatFalseClaims(totals.falseClaims))}.` : "";
  return outcomes.length > 0 ? `${outcomes.join("")}Spent ${formatSpend(totals, budget)}.${caught}\n` : "";
}
