import { messageOf } from "../errors.js";
import type { Host } from "../host/host.js";
import { type Epic, isSameWork } from "../schema/epic.js";
import { isEvent, type Stop } from "../schema/events.js";
import type { EpicState } from "../state/epic-state.js";
import { fetchReceipts } from "../state/notes.js";
import { EPICS_VIEW } from "../state/view.js";
import { findEarlierReceipt, readEpicStates, verifyLanding } from "./epic-states.js";
import { withAdvice } from "./outcome.js";

/** Keeps the backlog and the states of the epics up to date during a run. */
export class EpicList {
  private backlog: { stamp: string; epics: Epic[] };
  private states = new Map<string, EpicState>();
  private tip = "";
  private readonly checkedCommits = new Set<string | undefined>();

  constructor(
    private readonly host: Host,
    private readonly target: string,
  ) {
    this.backlog = { stamp: host.backlog.stamp(), epics: host.backlog.read() };
  }

  /** Reads every epic's state again. Work of Forge's that someone else has merged is proven first. */
  async read(signal: AbortSignal): Promise<{ epics: EpicState[]; tip: string }> {
    await this.refresh();
    await this.verifyLandings(signal);
    return { epics: [...this.states.values()], tip: this.tip };
  }

  /** Returns an epic as it was last read. */
  get(id: string): EpicState {
    const epic = this.states.get(id);
    if (!epic) throw new Error(`There is no epic ${id}.`);
    return epic;
  }

  /** Requeues the epics that the journal says landed as commits which this repository has never had. */
  async requeueForeignLandings(): Promise<void> {
    await this.refresh();
    for (const { id, state, commit = "" } of this.states.values()) {
      const isForeign = state === "absent" && !(await this.host.repository.read.resolveCommit(commit));
      if (isForeign && this.backlog.epics.some((epic) => epic.id === id))
        this.host.record({ type: "epic_requeued", epic: id });
    }
  }

  /** Ends the epics that a crashed run left open, and that the backlog no longer asks for in that form. */
  async abandonOutdated(signal: AbortSignal): Promise<void> {
    await this.read(signal);
    for (const [id, { state, spec }] of this.host.view(EPICS_VIEW).entries()) {
      const current = this.states.get(id);
      if (state !== "running" || (current?.wanted && isSameWork(current.spec, spec))) continue;
      const message = "The last run crashed, and the backlog has changed since.";
      const reason: Stop = { kind: "abandoned_pending", cause: "backlog.changed", message };
      this.host.record({ type: "epic_outcome", epic: id, ...(await withAdvice(this.host, id, this.target, reason)) });
    }
  }

  /** Proves each commit that someone made from work which Forge had proven, such as a squash. */
  private async verifyLandings(signal: AbortSignal): Promise<void> {
    const { host } = this;
    const unverified = [...this.states.values()].filter(
      ({ state, commit }) => state === "unverified" && !this.checkedCommits.has(commit),
    );
    if (unverified.length === 0) return;
    await fetchReceipts(host.repository);
    await this.refresh();
    for (const epic of unverified) {
      this.checkedCommits.add(epic.commit);
      if (this.states.get(epic.id)?.state !== "unverified" || this.wasJudged(epic)) continue;
      const earlier = await findEarlierReceipt(host.repository, epic);
      if (earlier?.isSameTask) await verifyLanding(host, epic, signal);
    }
    await this.refresh();
  }

  private wasJudged({ id, commit }: EpicState): boolean {
    return [...this.host.journal.events({ epic: id })].some(
      (event) =>
        isEvent(event, "landing_checked") && event.receipt.head === commit && event.receipt.verdict !== "unknown",
    );
  }

  private async refresh(): Promise<void> {
    this.reloadBacklog();
    this.tip = (await this.host.repository.read.resolveCommit(`refs/heads/${this.target}`)) ?? this.tip;
    const states = await readEpicStates(this.host, this.target, this.backlog.epics);
    this.states = new Map(states.map((epic) => [epic.id, epic]));
  }

  private reloadBacklog(): void {
    const stamp = this.host.backlog.stamp();
    if (stamp === this.backlog.stamp) return;
    this.backlog.stamp = stamp;
    try {
      this.backlog.epics = this.host.backlog.read();
    } catch (error) {
      // Someone may be editing it, so the run goes on with the last valid version.
      this.host.record({ type: "backlog_unreadable", message: messageOf(error) });
    }
  }
}
