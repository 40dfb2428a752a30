import { messageOf, type Session } from "forge-agent";
import { Box, type Key, Text, useInput } from "ink";
import { useMemo, useState } from "react";
import { asLine, paint } from "../cli/terminal.js";
import { approveEpic, rejectSeen } from "../steering.js";
import { awaitsApproval, type Snapshot } from "./board.js";
import { boardLines, headline, rule } from "./board-lines.js";
import { LineInput } from "./line-input.js";
import { type Review, reviewLines, reviewOf } from "./review.js";

interface Props {
  session: Session;
  snapshot: Snapshot;
  columns: number;
  rows: number;
  /** Leaving stops nothing. */
  onlooker: boolean;
  stopping: boolean;
  /** Stands above the keys while there is nothing else to say. */
  caption?: string;
  interrupt(): void;
}

/** The headline, the line for messages, and the keys. */
const FRAME_ROWS = 3;

export function App({ session, snapshot, columns, rows, onlooker, stopping, caption, interrupt }: Props) {
  const [picked, pick] = useState<string>();
  const [review, setReview] = useState<Review>();
  const [scrolled, scrollTo] = useState(0);
  const [rejecting, setRejecting] = useState(false);
  const [message, say] = useState("");

  const room = Math.max(1, rows - FRAME_ROWS);
  const page = Math.max(1, room - 1);
  const waiting = snapshot.epics.filter(awaitsApproval);
  const chosen = waiting.find(({ id }) => id === picked) ?? waiting[0];
  const lines = useMemo(() => (review ? reviewLines(review, columns) : []), [review, columns]);
  const within = (line: number) => Math.max(0, Math.min(line, lines.length - page));
  const top = within(scrolled);
  const complain = (error: unknown) => say(paint("red", asLine(messageOf(error))));

  const decide = (act: () => void, told: string) => {
    setReview(undefined);
    setRejecting(false);
    try {
      act();
      say(onlooker && !snapshot.engine ? `${told}. Start \`forge run\`.` : `${told}.`);
    } catch (error) {
      complain(error);
    }
  };
  const reject = ({ epic, commit }: Review, note: string) =>
    decide(() => rejectSeen(session, "tui", epic, commit, note), `Rejected. ${epic} will be built again`);

  const onReviewKey = ({ epic, commit }: Review, input: string, key: Key) => {
    const step = stepOf(input, key) + page * turnOf(input, key);
    scrollTo((line) => within(within(line) + step));
    if (key.escape || input === "q") setReview(undefined);
    if (input === "r") setRejecting(true);
    if (input === "a")
      decide(() => approveEpic(session, "tui", epic, commit), `Approved. ${epic} will be proven again before it lands`);
  };
  const onBoardKey = (input: string, key: Key) => {
    if (chosen) pick((waiting[waiting.indexOf(chosen) + stepOf(input, key)] ?? chosen).id);
    if (key.return && chosen?.commit) {
      scrollTo(0);
      reviewOf(session, chosen.id, chosen.commit).then(setReview, complain);
    }
    if (input === "p" && snapshot.engine)
      session.request({ type: snapshot.run.paused ? "run_resumed" : "run_paused" }, "tui");
    if (input === "q" && onlooker) interrupt();
  };
  useInput(
    (input, key) => {
      say("");
      if (key.ctrl) return input === "c" ? interrupt() : undefined;
      if (rejecting) return setRejecting(!key.escape);
      return review ? onReviewKey(review, input, key) : onBoardKey(input, key);
    },
    { isActive: process.stdin.isTTY === true },
  );

  const place = `Review: lines ${top + 1}-${Math.min(top + page, lines.length)} of ${lines.length}`;
  const body = review
    ? [rule(place, columns), ...lines.slice(top, top + page)]
    : boardLines(snapshot, { columns, rows: room, now: Date.now(), chosen: chosen?.id });
  const boardKeys = [
    chosen && "enter review",
    waiting.length > 1 && "↑↓ choose",
    snapshot.engine && (snapshot.run.paused ? "p resume" : "p pause"),
    onlooker ? "q quit" : "ctrl-c stop",
  ];
  const reviewKeys = rejecting
    ? ["enter reject", "esc cancel"]
    : ["a approve", "r reject", "↑↓ space scroll", "esc back"];
  const keys = (review ? reviewKeys : boardKeys).filter(Boolean).join(" · ");
  return (
    <Box flexDirection="column" height={rows} overflow="hidden">
      <Lines lines={[headline(snapshot, stopping)]} />
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflow="hidden">
        <Lines lines={body} />
      </Box>
      {review && rejecting ? (
        <LineInput label="Note for the next attempt:" onEnter={(note) => reject(review, note)} />
      ) : (
        <Lines lines={[message || caption || ""]} />
      )}
      <Lines lines={[paint("dim", stopping ? "Stopping cleanly. Ctrl-C again ends Forge at once." : keys)]} />
    </Box>
  );
}

const stepOf = (input: string, key: Key) =>
  Number(key.downArrow || input === "j") - Number(key.upArrow || input === "k");
const turnOf = (input: string, key: Key) => Number(key.pageDown || input === " ") - Number(key.pageUp);

const Lines = ({ lines }: { lines: string[] }) =>
  lines.map((line, row) => (
    <Box key={row} flexShrink={0}>
      <Text wrap="truncate-end">{line.replaceAll("\t", " ") || " "}</Text>
    </Box>
  ));
