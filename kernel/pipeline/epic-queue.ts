import { messageOf } from "../errors.js";
import type { Host } from "../host/host.js";
import type { Epic } from "../schema/epic.js";
import { isEvent } from "../schema/events.js";
import type { EpicState } from "../state/epic-state.js";
import { fetchReceipts } from "../state/notes.js";
import { findEarlierReceipt, readEpicStates, verifyLanding } from "./epic-states.js";

/** Which epics wait to be taken up. */
export class EpicQueue {
  private backlog: { stamp: string; epics: Epic[] };
  private states = new Map<string, EpicState>();
  private tip = "";
  /** The target's tip when this run last ended each epic. */
  private readonly endedAt = new Map<string, string>();
  private readonly checkedLandings = new Set<string | undefined>();

  constructor(
    private readonly host: Host,
    private readonly target: string,
  ) {
    this.backlog = { stamp: host.backlog.stamp, epics: host.backlog.read() };
  }

  /** Highest priority first. */
  async listPending(signal: AbortSignal): Promise<EpicState[]> {
    await this.refresh();
    if (await this.verifyLandings(signal)) await this.refresh();
    const listPending = [...this.states.values()].filter((epic) => epic.wanted && this.isPending(epic));
    return listPending.sort((a, b) => b.spec.priority - a.spec.priority);
  }

  /** The proven work that an epic can be built on, where all that blocks it is one epic that waits for approval. */
  stackBase({ id, blocked_by: [blocker = "", ...more] }: EpicState): string | undefined {
    const { state, cause, commit } = this.states.get(blocker) ?? {};
    const mayBuild = this.host.config.concurrency.build_ahead && more.length === 0 && !this.endedAt.has(id);
    return mayBuild && state === "escalated" && cause?.startsWith("approval.") ? commit : undefined;
  }

  hasEnded(id: string): boolean {
    return this.endedAt.has(id);
  }

  async ended(id: string): Promise<void> {
    this.endedAt.set(id, (await this.host.repository.read.resolveCommit(`refs/heads/${this.target}`)) ?? "");
  }

  /** A journal that outlived its repository says nothing of the new one. */
  async forgetForeignLandings(): Promise<void> {
    await this.refresh();
    for (const { id, state, commit = "" } of this.states.values()) {
      const isForeign = state === "absent" && !(await this.host.repository.read.resolveCommit(commit));
      if (isForeign && this.backlog.epics.some((epic) => epic.id === id))
        this.host.record({ type: "epic_requeued", epic: id });
    }
  }

  /** Proves, once, each commit that someone made from work which Forge had proven. True where it proved any. */
  private async verifyLandings(signal: AbortSignal): Promise<boolean> {
    const { host } = this;
    const unverified = [...this.states.values()].filter(
      ({ state, commit }) => state === "unverified" && !this.checkedLandings.has(commit),
    );
    if (unverified.length === 0) return false;
    await fetchReceipts(host.repository);
    await this.refresh();
    for (const epic of unverified) {
      this.checkedLandings.add(epic.commit);
      const wasRefused = [...host.journal.events({ epic: epic.id })].some(
        (event) =>
          isEvent(event, "landing_checked") &&
          event.receipt.head === epic.commit &&
          event.receipt.verdict !== "unknown",
      );
      const isStillOpen = this.states.get(epic.id)?.state === "unverified" && !wasRefused;
      if (isStillOpen && (await findEarlierReceipt(host, epic))?.isSameTask) await verifyLanding(host, epic, signal);
    }
    return true;
  }

  private isPending({ id, state, cause = "" }: EpicState): boolean {
    if (state === "queued" || state === "running" || cause.startsWith("dependency.")) return true;
    const endedAt = this.endedAt.get(id);
    // What waits on the checkout or on a merge elsewhere is looked at again when the target moves.
    if (state === "escalated") return cause.startsWith("merge.") && endedAt !== this.tip;
    return (state === "error" || state === "abandoned_pending") && endedAt === undefined;
  }

  private async refresh(): Promise<void> {
    const { repository, backlog } = this.host;
    const { stamp } = backlog;
    try {
      if (stamp !== this.backlog.stamp) this.backlog = { stamp, epics: backlog.read() };
    } catch (error) {
      // Someone is editing it. The last good one stands.
      this.backlog.stamp = stamp;
      this.host.record({ type: "backlog_unreadable", message: messageOf(error) });
    }
    this.tip = (await repository.read.resolveCommit(`refs/heads/${this.target}`)) ?? this.tip;
    const states = await readEpicStates(this.host, this.target, this.backlog.epics);
    this.states = new Map(states.map((epic) => [epic.id, epic]));
  }
}
