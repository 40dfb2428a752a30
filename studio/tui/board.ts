import { EPICS_VIEW, type EpicStatus, type Session, setting, type View } from "forge-agent";
import { z } from "zod";
import { narrate } from "../cli/narration.js";
import { type EpicSummary, overviewOf } from "../overview.js";
import { NO_RUN, RUN_KEY, RUN_VIEW, type RunState, type Tally, totalOf } from "./run-view.js";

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
  /** The latest lines of the story, styled. */
  log: string[];
}

export const awaitsApproval = ({ kind, commit }: { kind?: string; commit?: string } = {}): boolean =>
  kind === "escalated" && commit !== undefined;

/** Follows the journal, whichever process writes it, in bounded memory. */
export class Board {
  private readonly statuses: View<EpicStatus>;
  private readonly runs: View<RunState>;
  private overview = { target: "", epics: [] as EpicSummary[], readAt: 0 };
  private rows = new Map<string, EpicStatus>();
  private log: string[] = [];
  private seen = 0;

  /** `after`: the last event that is none of this screen's business. */
  constructor(
    private readonly session: Session,
    private readonly after = 0,
  ) {
    void session.forge.repository;
    this.statuses = session.forge.view(EPICS_VIEW);
    this.runs = session.forge.view(RUN_VIEW);
  }

  async read(): Promise<Snapshot> {
    const { forge } = this.session;
    if (Date.now() - this.overview.readAt > OVERVIEW_MS) {
      // A backlog that is being edited may not parse. The last good one stands, as it does for the engine.
      const fresh = await overviewOf(this.session).catch((error: unknown) =>
        this.overview.readAt ? this.overview : Promise.reject(error),
      );
      this.overview = { target: fresh.target, epics: fresh.epics, readAt: Date.now() };
    }
    const { lastSeq } = forge.journal;
    if (lastSeq > this.seen) this.catchUp(lastSeq);
    const engine = this.session.engine();
    const run = (lastSeq > this.after && this.runs.get(RUN_KEY)) || NO_RUN;
    const known = [...this.rows].map(([id, row]) => summaryOf(id, row, engine));
    return {
      target: this.overview.target,
      engine,
      budget: forge.setting(BUDGET),
      run: engine ? run : { ...run, paused: false, workers: {} },
      epics: [...known, ...this.overview.epics.filter(({ id }) => !this.rows.has(id))],
      log: this.log,
    };
  }

  /** Of every run so far, less `before`. A screen may span several: chat runs again after an approval. */
  total(before?: Tally): Tally {
    return totalOf(this.runs.get(RUN_KEY) ?? NO_RUN, before);
  }

  private catchUp(lastSeq: number): void {
    const after = Math.max(this.seen, this.after, lastSeq - LATEST_EVENTS);
    const told: string[] = [];
    this.seen = lastSeq;
    for (const event of this.session.forge.journal.events({ after })) {
      told.push(...(narrate(event)?.split("\n") ?? []));
      this.seen = event.seq;
    }
    this.log = [...this.log, ...told].slice(-LINES_KEPT);
    this.rows = new Map(this.statuses.entries());
  }
}

function summaryOf(id: string, { spec, state, stage, outcome, since }: EpicStatus, engine?: number): EpicSummary {
  const known = { id, title: spec.title, priority: spec.priority, depends_on: spec.depends_on, since };
  if (state === "running") return { ...known, state: engine ? state : "interrupted", stage };
  return { ...known, ...(state === "queued" ? {} : outcome), state };
}
