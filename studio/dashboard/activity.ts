import type { Forge, Recorded, Subtask, ViewDefinition } from "forge-agent";
import { isKernelEvent } from "#kernel";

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
  /** How many false claims there have been, and the latest of them, newest first. */
  caught: number;
  catches: { time: string; epic?: string; message: string }[];
}

const CATCHES_KEPT = 6;
const NO_RUN: RunRecord = { paused: false, caught: 0, catches: [] };
/** No epic can have this id. */
const RUN = ":run";

const RUN_EVENTS = new Set([
  "run_started",
  "run_paused",
  "run_resumed",
  "completion_mismatch",
  "epic_outcome_lie_prevented",
]);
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

/** One view for both kinds of row, so that a long journal is read only once to build it. */
const ACTIVITY_VIEW: ViewDefinition<RunRecord | Card[]> = {
  name: "dashboard",
  version: 2,
  keys({ type, epic }) {
    if (RUN_EVENTS.has(type)) return [RUN];
    return epic && CARD_EVENTS.has(type) ? [epic] : [];
  },
  reduce(row, event, key) {
    if (!isKernelEvent(event)) return row;
    return key === RUN ? reduceRun((row as RunRecord) ?? NO_RUN, event) : reduceCards((row as Card[]) ?? [], event);
  },
};

export function readActivity(forge: Forge): { run: RunRecord; readCards(epic: string): Card[] } {
  const view = forge.view(ACTIVITY_VIEW);
  return { run: (view.get(RUN) as RunRecord) ?? NO_RUN, readCards: (epic) => (view.get(epic) as Card[]) ?? [] };
}

function reduceRun(run: RunRecord, event: Recorded): RunRecord {
  const { time, epic } = event;
  switch (event.type) {
    case "run_started":
      return { ...run, paused: false, started: { time, isolation: event.isolation, worker: event.worker } };
    case "completion_mismatch":
    case "epic_outcome_lie_prevented": {
      const catches = [{ time, epic, message: event.message }, ...run.catches].slice(0, CATCHES_KEPT);
      return { ...run, caught: run.caught + 1, catches };
    }
    default:
      return { ...run, paused: event.type === "run_paused" };
  }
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
