import { Box, type Key, Text, useInput } from "ink";
import { useMemo, useState } from "react";
import type { Session } from "#internal";
import { messageOf } from "#kernel";
import { colorize, sanitizeLine } from "../cli/terminal.js";
import { answerEpic, approveEpic, rejectEpic } from "../epic-actions.js";
import { awaitsUser, type Snapshot } from "./board.js";
import { boardLines, headline, rule } from "./board-lines.js";
import { LineInput } from "./line-input.js";
import { type Review, readReview, reviewLines } from "./review.js";

interface Props {
  session: Session;
  snapshot: Snapshot;
  columns: number;
  rows: number;
  /** True under `forge watch`, where quitting leaves the engine running. */
  watchOnly: boolean;
  stopping: boolean;
  /** Shown above the key hints when there is no other message. */
  caption?: string;
  interrupt(): void;
}

/** The headline, the line for messages, and the keys. */
const FRAME_ROWS = 3;

const INPUTS = {
  reject: "Note for the next attempt:",
  answer: "Your answer:",
};

export function App({ session, snapshot, columns, rows, watchOnly, stopping, caption, interrupt }: Props) {
  const [picked, pick] = useState<string>();
  const [review, setReview] = useState<Review>();
  const [scrolled, scrollTo] = useState(0);
  const [typing, setTyping] = useState<keyof typeof INPUTS>();
  const [message, setMessage] = useState("");

  const bodyRows = Math.max(1, rows - FRAME_ROWS);
  const page = Math.max(1, bodyRows - 1);
  const waiting = snapshot.epics.filter(awaitsUser);
  const selected = waiting.find(({ id }) => id === picked) ?? waiting[0];
  const lines = useMemo(() => (review ? reviewLines(review, columns) : []), [review, columns]);
  const clampLine = (line: number) => Math.max(0, Math.min(line, lines.length - page));
  const top = clampLine(scrolled);
  const showError = (error: unknown) => setMessage(colorize("red", sanitizeLine(messageOf(error))));

  const decide = async (act: () => Promise<void>, confirmation: string) => {
    setReview(undefined);
    setTyping(undefined);
    try {
      await act();
      setMessage(watchOnly && !snapshot.engine ? `${confirmation}. Start \`forge run\`.` : `${confirmation}.`);
    } catch (error) {
      showError(error);
    }
  };
  const submit = ({ epic, digest }: Review, text: string) =>
    typing === "answer"
      ? decide(() => answerEpic(session, "tui", epic, text, { digest }), `Answered. ${epic} will continue`)
      : decide(() => rejectEpic(session, "tui", epic, text, { digest }), `Rejected. ${epic} will be built again`);

  const onReviewKey = ({ epic, commit, question, digest }: Review, input: string, key: Key) => {
    const step = lineDelta(input, key) + page * pageDelta(input, key);
    scrollTo((line) => clampLine(clampLine(line) + step));
    if (key.escape || input === "q") setReview(undefined);
    if (key.return && question) setTyping("answer");
    if (input === "r" && commit) setTyping("reject");
    if (input === "a" && commit)
      void decide(
        () => approveEpic(session, "tui", epic, { digest }),
        `Approved. ${epic} will be proven again before it lands`,
      );
  };
  const onBoardKey = (input: string, key: Key) => {
    if (selected) pick((waiting[waiting.indexOf(selected) + lineDelta(input, key)] ?? selected).id);
    if (key.return && selected) {
      scrollTo(0);
      readReview(session, selected.id).then(setReview, showError);
    }
    if (input === "p" && snapshot.engine)
      session.request({ type: snapshot.run.paused ? "run_resumed" : "run_paused" }, "tui");
    if (input === "q" && watchOnly) interrupt();
  };
  useInput(
    (input, key) => {
      setMessage("");
      if (key.ctrl) return input === "c" ? interrupt() : undefined;
      if (typing) return key.escape ? setTyping(undefined) : undefined;
      return review ? onReviewKey(review, input, key) : onBoardKey(input, key);
    },
    { isActive: process.stdin.isTTY === true },
  );

  const position = `Review: lines ${top + 1}-${Math.min(top + page, lines.length)} of ${lines.length}`;
  const body = review
    ? [rule(position, columns), ...lines.slice(top, top + page)]
    : boardLines(snapshot, { columns, rows: bodyRows, now: Date.now(), chosen: selected?.id });
  const boardKeys = [
    selected && "enter review",
    waiting.length > 1 && "↑↓ choose",
    snapshot.engine && (snapshot.run.paused ? "p resume" : "p pause"),
    watchOnly ? "q quit" : "ctrl-c stop",
  ];
  const reviewKeys = typing
    ? [`enter ${typing}`, "esc cancel"]
    : [review?.question && "enter answer", review?.commit && "a approve · r reject", "↑↓ space scroll", "esc back"];
  const keys = (review ? reviewKeys : boardKeys).filter(Boolean).join(" · ");
  return (
    <Box flexDirection="column" height={rows} overflow="hidden">
      <Lines lines={[headline(snapshot, stopping)]} />
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflow="hidden">
        <Lines lines={body} />
      </Box>
      {review && typing ? (
        <LineInput label={INPUTS[typing]} onEnter={(text) => submit(review, text)} />
      ) : (
        <Lines lines={[message || caption || ""]} />
      )}
      <Lines lines={[colorize("dim", stopping ? "Stopping cleanly. Press Ctrl-C again to exit immediately." : keys)]} />
    </Box>
  );
}

const lineDelta = (input: string, key: Key) =>
  Number(key.downArrow || input === "j") - Number(key.upArrow || input === "k");
const pageDelta = (input: string, key: Key) => Number(key.pageDown || input === " ") - Number(key.pageUp);

const Lines = ({ lines }: { lines: string[] }) =>
  lines.map((line, row) => (
    <Box key={row} flexShrink={0}>
      <Text wrap="truncate-end">{line.replaceAll("\t", " ") || " "}</Text>
    </Box>
  ));
