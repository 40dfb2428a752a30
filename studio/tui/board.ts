import { setting, UsageError } from "forge-agent";
import { z } from "zod";
import type { Session } from "#internal";
import { EPICS_VIEW, type Outcome, type View } from "#kernel";
import { formatEvent } from "../cli/format-event.js";
import { type EpicSummary, readOverviewTolerantly } from "../overview.js";
import { NO_RUN, RUN_KEY, RUN_VIEW, type RunState, type RunTotals, totalAcrossRuns } from "./run-view.js";

const LATEST_EVENTS = 500;
const LINES_KEPT = 200;
/** The backlog and git's history cost more to read than a view, and change less. */
const OVERVIEW_MS = 10_000;
const BUDGET = setting("budget.max_usd", z.number().optional());

export interface Snapshot {
  target: string;
  engine?: number;
  budget?: number;
  run: RunState;
  epics: EpicSummary[];
  /** The latest log lines, with colour codes. */
  log: string[];
}

/** Whether an epic waits for an approval or an answer. */
export const awaitsUser = ({ kind, commit, question }: Partial<Outcome> = {}): boolean =>
  kind === "escalated" && (commit ?? question) !== undefined;

/** Follows the journal, whichever process writes it, in bounded memory. */
export class Board {
  private readonly runs: View<RunState>;
  private overview = { target: "", readAt: 0 };
  private epics = new Map<string, EpicSummary>();
  private log: string[] = [];
  private seen = 0;
  private snapshot?: Snapshot;

  /** Events up to the sequence number `after` are not shown. */
  constructor(
    private readonly session: Session,
    private readonly after = 0,
  ) {
    void session.forge.repository;
    this.runs = session.forge.view(RUN_VIEW);
  }

  /** Returns the same object until something changes, so callers can compare by identity. */
  async read(): Promise<Snapshot> {
    const { forge } = this.session;
    const engine = this.session.engine();
    const { lastSeq } = forge.journal;
    const isStale = Date.now() - this.overview.readAt > OVERVIEW_MS || engine !== this.snapshot?.engine;
    if (this.snapshot && !isStale && lastSeq <= this.seen) return this.snapshot;
    // After a burst, some of the events that moved an epic are not among those that are read.
    const hasSkipped = lastSeq - this.seen > LATEST_EVENTS;
    const hasMoved = this.catchUp(lastSeq);
    if (hasMoved || isStale || hasSkipped) await this.refreshOverview();
    const run = (lastSeq > this.after && this.runs.get(RUN_KEY)) || NO_RUN;
    this.snapshot = {
      target: this.overview.target,
      engine,
      budget: forge.setting(BUDGET),
      run: engine ? run : { ...run, paused: false, workers: {} },
      epics: [...this.epics.values()],
      log: this.log,
    };
    return this.snapshot;
  }

  /** The totals of every run so far, minus `before`. One screen can span several runs, as in chat. */
  total(before?: RunTotals): RunTotals {
    return totalAcrossRuns(this.runs.get(RUN_KEY) ?? NO_RUN, before);
  }

  private async refreshOverview(): Promise<void> {
    // A backlog that is being edited may not parse. Keep the last valid one, as the engine does.
    const { target, epics, problem } = await readOverviewTolerantly(this.session);
    if (problem && !this.snapshot) throw new UsageError(problem);
    this.epics = new Map([...(problem ? this.epics : []), ...epics.map((epic) => [epic.id, epic] as const)]);
    this.overview = { target, readAt: Date.now() };
  }

  /** Adds the new events to the log. True where one of them may have changed an epic's state. */
  private catchUp(lastSeq: number): boolean {
    const events = [
      ...this.session.forge.journal.events({ after: Math.max(this.seen, this.after, lastSeq - LATEST_EVENTS) }),
    ];
    this.seen = events.at(-1)?.seq ?? lastSeq;
    this.log = [...this.log, ...events.flatMap((event) => formatEvent(event)?.split("\n") ?? [])].slice(-LINES_KEPT);
    return events.some((event) => EPICS_VIEW.keys(event).length > 0);
  }
}
