import { counted, shorten } from "#shared";
import { OUTCOME_STYLES } from "../cli/format-event.js";
import { colorize, sanitizeLine, table } from "../cli/terminal.js";
import { labelEpic } from "../epic-label.js";
import { formatCost } from "../format-cost.js";
import type { EpicSummary } from "../overview.js";
import { awaitsUser, type Snapshot } from "./board.js";
import type { RunTotals, Worker } from "./run-view.js";

const ID_COLUMNS = 24;
const BAR_COLUMNS = 10;

export interface Frame {
  columns: number;
  rows: number;
  now: number;
  /** The epic that Enter opens. */
  chosen?: string;
}

export const rule = (title: string, columns: number): string =>
  colorize("dim", `── ${title} `.padEnd(columns, "─").slice(0, columns));

const short = (id: string) => shorten(id, ID_COLUMNS);
const tableLines = (rows: string[][]) => (rows.length > 0 ? table(rows).split("\n") : []);

export function formatSpend({ usd, unpriced, estimated }: RunTotals, budget?: number): string {
  const spent = formatCost({ usd, estimated: estimated > 0, incomplete: unpriced > 0 });
  return budget === undefined ? spent : `${spent} of $${budget.toFixed(2)}`;
}

export const formatFalseClaims = (falseClaims: number): string => `${counted(falseClaims, "false claim")} caught`;

function engineStatus(engine: number | undefined, isPaused: boolean): string {
  if (!engine) return "no engine";
  return isPaused ? "PAUSED" : "running";
}

export function headline({ target, engine, run, budget }: Snapshot, stopping: boolean): string {
  const state = stopping ? "STOPPING" : engineStatus(engine, run.paused);
  const share = budget ? Math.min(1, run.usd / budget) : 0;
  const bar = budget ? "█".repeat(Math.round(share * BAR_COLUMNS)).padEnd(BAR_COLUMNS, "░") : "";
  return [
    `${colorize("bold", "Forge")} on ${short(sanitizeLine(target))}`,
    colorize(state === "running" ? "green" : "yellow", state),
    `${formatSpend(run, budget)} ${colorize(share < 0.8 ? "dim" : "red", bar)}`,
  ].join("  ");
}

/** Renders the area between the headline and the key hints, most urgent first, in at most `rows` lines. */
export function boardLines({ run, epics, log }: Snapshot, { columns, rows, now, chosen }: Frame): string[] {
  const { falseClaims, lastFalseClaim } = run;
  const lines = lastFalseClaim
    ? [
        colorize(["bold", "red", "inverse"], `!! ${formatFalseClaims(falseClaims).toUpperCase()} !!`.padEnd(columns)),
        colorize("red", sanitizeLine(`${lastFalseClaim.epic}: ${lastFalseClaim.message}`)),
      ]
    : [];
  const section = <Item>(title: string, items: Item[], share: number, cells: (item: Item) => string[], at = 0) => {
    if (items.length === 0) return;
    const room = Math.max(1, Math.floor((rows - lines.length) * share) - 1);
    const first = Math.max(0, at - room + 1);
    const shown = items.slice(first, first + room);
    const count = shown.length < items.length ? ` (${shown.length} of ${items.length})` : "";
    lines.push(rule(title + count, columns), ...tableLines(shown.map(cells)));
  };
  const waiting = epics.filter(awaitsUser);
  const waitingCells = ({ id, title, question }: EpicSummary) => [
    `${id === chosen ? "›" : " "} ${short(id)}`,
    sanitizeLine(question ? `asks: ${question}` : title),
  ];
  const chosenAt = waiting.findIndex(({ id }) => id === chosen);
  const done = epics.filter(({ state }) => state === "done").length;
  const wanted = new Set(waiting.map(({ question }) => (question ? "answer" : "approval")));
  section(`Waiting for your ${[...wanted].join(" or ")}`, waiting, 0.3, waitingCells, chosenAt);
  section(`Epics: ${done} of ${epics.length} done`, epics.toSorted(byUrgency), 0.5, epicCells);
  section("Workers", Object.values(run.workers), 0.7, (worker) => workerCells(worker, now));
  if (epics.length === 0) lines.push("There are no epics. Add one with `forge backlog add TITLE`.");
  const room = rows - lines.length - 1;
  if (room > 0 && log.length > 0) lines.push(rule("Latest", columns), ...log.slice(-room));
  return lines.slice(0, rows);
}

/** Epics that stopped sort between the running and the queued ones. */
const RANKS: Partial<Record<EpicSummary["state"], number>> = { running: 0, queued: 2, done: 3 };
const rank = ({ state }: EpicSummary) => RANKS[state] ?? 1;
const byUrgency = (a: EpicSummary, b: EpicSummary) =>
  rank(a) - rank(b) || (a.state === "queued" ? b.priority - a.priority : (b.since ?? "").localeCompare(a.since ?? ""));

function epicCells(epic: EpicSummary): string[] {
  const { id, state, kind, stage, title } = epic;
  const label = state === "queued" ? labelEpic(epic) : state;
  const unended = state === "running" ? "cyan" : "dim";
  return [
    `  ${short(id)}`,
    colorize(kind ? OUTCOME_STYLES[kind] : unended, sanitizeLine(stage ? `▶ ${stage}` : label)),
    sanitizeLine(title),
  ];
}

function workerCells({ epic, subtask, role, attempt, since, doing }: Worker, now: number): string[] {
  const seconds = Math.max(0, Math.floor((now - Date.parse(since)) / 1000));
  return [
    `  ${short(sanitizeLine([...new Set([epic, subtask])].join("/")))}`,
    sanitizeLine(`${role} #${attempt}`),
    colorize("dim", `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`),
    sanitizeLine(doing),
  ];
}
