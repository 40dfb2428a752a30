import { type Forge, isEvent, type JournalEvent, type Recorded, type Subtask } from "forge-agent";
import { isKernelEvent, type ViewDefinition } from "#kernel";

/** A subtask on the board. */
export interface Card {
  id: string;
  title: string;
  depends_on: string[];
  attempts: number;
  integrated: boolean;
  /** Its attempts that have started and are not yet judged. */
  live: { id: string; worker: string; role: string; phase: "building" | "proving"; since: string }[];
}

export interface RunRecord {
  paused: boolean;
  started?: { time: string; isolation: string; worker: string };
}

/** A false claim that was caught. */
export interface Catch {
  seq: number;
  time: string;
  epic?: string;
  message: string;
}

/** Counts an epic's attempts whose worker reported no cost. */
interface Metering {
  unmetered: number;
  /** The running attempts that have reported no model call yet. */
  silent: { subtask?: string; role: string }[];
}

type Row = RunRecord | Catch | Metering | Card[];

const NO_RUN: RunRecord = { paused: false };
const NO_METERING: Metering = { unmetered: 0, silent: [] };
/** No epic's id starts with a colon. */
const [RUN, CATCH, METERING] = [":run", ":catch:", ":metering:"];

const RUN_EVENTS = new Set(["run_started", "run_paused", "run_resumed"]);
const CATCH_EVENTS = new Set(["completion_mismatch", "epic_outcome_lie_prevented"]);
const METERING_EVENTS = new Set(["attempt_started", "model_call", "attempt_built"]);
const PLAN_RESET_EVENTS = new Set(["plan_dropped", "epic_queued", "epic_requeued", "epic_reverted"]);
const CARD_EVENTS = new Set([
  ...PLAN_RESET_EVENTS,
  "plan_made",
  "work_resumed",
  "attempt_started",
  "attempt_built",
  "attempt_finished",
  "subtask_gathered",
  "subtask_reopened",
  "epic_outcome",
]);

/** One view for every kind of row, so that a long journal is read only once to build it. */
const ACTIVITY_VIEW: ViewDefinition<Row> = {
  name: "dashboard",
  version: 3,
  keys({ type, epic, seq }) {
    if (RUN_EVENTS.has(type)) return [RUN];
    if (CATCH_EVENTS.has(type)) return [CATCH + seq];
    if (!epic) return [];
    return [...(CARD_EVENTS.has(type) ? [epic] : []), ...(METERING_EVENTS.has(type) ? [METERING + epic] : [])];
  },
  reduce(row, event, key) {
    if (key.startsWith(METERING)) return reduceMetering((row as Metering) ?? NO_METERING, event);
    if (key.startsWith(CATCH))
      return { seq: event.seq, time: event.time, epic: event.epic, message: `${event.message}` };
    if (!isKernelEvent(event)) return row;
    return key === RUN ? reduceRun((row as RunRecord) ?? NO_RUN, event) : reduceCards((row as Card[]) ?? [], event);
  },
};

export interface Activity {
  run: RunRecord;
  readCards(epic: string): Card[];
  /** Newest first. */
  listCatches(): Catch[];
  /** Counts the attempts whose worker reported no cost, in one epic or in all. */
  countUnmetered(epic?: string): number;
}

export function readActivity(forge: Forge): Activity {
  const view = forge.view(ACTIVITY_VIEW);
  const rowsUnder = (prefix: string) => view.entries(prefix).map(([, row]) => row);
  return {
    run: (view.get(RUN) as RunRecord) ?? NO_RUN,
    readCards: (epic) => (view.get(epic) as Card[]) ?? [],
    listCatches: () => (rowsUnder(CATCH) as Catch[]).sort((a, b) => b.seq - a.seq),
    countUnmetered(epic) {
      const rows = epic ? [view.get(METERING + epic) ?? NO_METERING] : rowsUnder(METERING);
      return (rows as Metering[]).reduce((sum, { unmetered }) => sum + unmetered, 0);
    },
  };
}

function reduceRun(run: RunRecord, event: Recorded): RunRecord {
  if (event.type !== "run_started") return { ...run, paused: event.type === "run_paused" };
  return { paused: false, started: { time: event.time, isolation: event.isolation, worker: event.worker } };
}

function reduceMetering({ unmetered, silent }: Metering, event: JournalEvent): Metering {
  const others = silent.filter(({ subtask }) => subtask !== event.subtask);
  if (isEvent(event, "attempt_started"))
    return { unmetered, silent: [...others, { subtask: event.subtask, role: event.attempt.role }] };
  if (isEvent(event, "attempt_built")) return { unmetered: unmetered + silent.length - others.length, silent: others };
  // Other agents, such as the examiner, call models while a worker runs.
  return { unmetered, silent: silent.filter(({ subtask, role }) => subtask !== event.subtask || role !== event.role) };
}

export function reduceCards(cards: Card[], event: Recorded): Card[] {
  const update = (change: (card: Card) => Partial<Card>) =>
    cards.map((card) => (card.id === event.subtask ? { ...card, ...change(card) } : card));
  switch (event.type) {
    case "plan_made": {
      const pieces = event.subtasks.map(toCard);
      return event.subtask === undefined ? pieces : split(cards, event.subtask, pieces);
    }
    case "attempt_started": {
      const { id, worker, role, number } = event.attempt;
      return update(({ live }) => ({
        attempts: number,
        live: [...live.filter((one) => one.id !== id), { id, worker, role, phase: "building", since: event.time }],
      }));
    }
    case "attempt_built":
      return update(({ live }) => ({
        live: live.map((one) => (one.id === event.id ? { ...one, phase: "proving" } : one)),
      }));
    case "attempt_finished":
      return update(({ live }) => ({ live: live.filter(({ id }) => id !== event.id) }));
    case "subtask_gathered":
    case "subtask_reopened":
      return update(() => ({ integrated: event.type === "subtask_gathered", live: [] }));
    case "work_resumed": {
      const resumed = event.subtasks.map(({ id }) => id);
      return cards.map((card) => (resumed.includes(card.id) ? { ...card, integrated: false, attempts: 0 } : card));
    }
    case "epic_requeued":
      return event.keep ? cards : [];
    case "epic_outcome":
      return cards.map((card) => ({ ...card, live: [] }));
    default:
      return PLAN_RESET_EVENTS.has(event.type) ? [] : cards;
  }
}

const toCard = ({ id, title, depends_on }: Subtask): Card => ({
  id,
  title,
  depends_on,
  attempts: 0,
  integrated: false,
  live: [],
});

const split = (cards: Card[], whole: string, pieces: Card[]): Card[] =>
  cards.flatMap((card) =>
    card.id === whole
      ? pieces.map((piece) => ({ ...piece, depends_on: [...card.depends_on, ...piece.depends_on] }))
      : { ...card, depends_on: card.depends_on.flatMap((id) => (id === whole ? pieces.map((piece) => piece.id) : id)) },
  );
