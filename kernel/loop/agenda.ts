import { messageOf } from "../errors.js";
import type { Host } from "../host/host.js";
import type { View } from "../journal/journal.js";
import type { Epic } from "../schema/epic.js";
import { isSameWork } from "./progress.js";
import { EPICS_VIEW, type EpicStatus, trailerSettles } from "./status.js";
import { type History, historyUpTo, isOnTarget } from "./trailers.js";

export interface Due {
  epic: Epic;
  /** The dependencies that aren't on the target. */
  lacks: string[];
}

/** Which epics wait to be taken up: the backlog and the requests, less what the journal or git shows as settled. */
export class Agenda {
  readonly statuses: View<EpicStatus>;
  private backlog: { stamp: string; epics: Epic[] };
  private history: History = { tip: "", landed: new Map(), reverted: new Map() };
  /** The target's tip when this run last ended each epic. */
  private readonly endedAt = new Map<string, string>();

  constructor(
    private readonly host: Host,
    private readonly target: string,
  ) {
    this.statuses = host.view(EPICS_VIEW);
    this.backlog = { stamp: host.backlog.stamp, epics: host.backlog.read() };
  }

  /** Highest priority first. */
  async due(): Promise<Due[]> {
    await this.refresh();
    await this.shelveReverted();
    const rows = new Map(this.statuses.entries());
    const listed = new Set(this.backlog.epics.map(({ id }) => id));
    const requested = [...rows.values()]
      .filter((row) => row.requested && !listed.has(row.spec.id))
      .map(({ spec }) => spec);
    const isDone = (id: string) =>
      rows.get(id)?.state === "done" || (this.history.landed.has(id) && trailerSettles(rows.get(id)));
    const due = [...this.backlog.epics, ...requested]
      .filter((epic) => !isDone(epic.id) && this.isDue(epic, rows.get(epic.id)))
      .sort((a, b) => b.priority - a.priority);
    const present = new Set<string>();
    for (const id of new Set(due.flatMap((epic) => epic.depends_on)))
      if (isDone(id) && (await isOnTarget(this.host.repository, this.history, id, rows.get(id)))) present.add(id);
    return due.map((epic) => ({ epic, lacks: epic.depends_on.filter((id) => !present.has(id)) }));
  }

  /** The proven work that an epic can be built on, where all that it lacks is one epic that waits for approval. */
  footingFor({ epic, lacks: [lacked = "", ...more] }: Due): string | undefined {
    const { state, outcome } = this.statuses.get(lacked) ?? {};
    const mayBuild = this.host.config.concurrency.build_ahead && more.length === 0 && !this.endedAt.has(epic.id);
    return mayBuild && state === "escalated" && outcome?.cause.startsWith("approval.") ? outcome.commit : undefined;
  }

  hasEnded(id: string): boolean {
    return this.endedAt.has(id);
  }

  async ended(id: string): Promise<void> {
    await this.refresh();
    this.endedAt.set(id, this.history.tip);
  }

  /** A journal that outlived its repository says nothing of the new one. */
  async forgetForeignLandings(): Promise<void> {
    await this.refresh();
    for (const [epic, { state, outcome, requested }] of this.statuses.entries())
      if (
        state === "done" &&
        !requested &&
        !this.history.landed.has(epic) &&
        !(await this.host.repository.read.commitOf(outcome?.commit ?? ""))
      )
        this.host.record({ type: "epic_requeued", epic });
  }

  /** What a person undid in another clone is not built again unasked. */
  private async shelveReverted(): Promise<void> {
    for (const spec of this.backlog.epics) {
      const commit = this.history.reverted.get(spec.id);
      if (!commit || this.history.landed.has(spec.id)) continue;
      const { state = "done", outcome } = this.statuses.get(spec.id) ?? {};
      if (state !== "done") continue;
      // A squash may have landed it again, with no trailer.
      const isBack = outcome?.commit && (await this.host.repository.read.isAncestor(commit, outcome.commit));
      if (!isBack) this.host.record({ type: "epic_reverted", epic: spec.id, spec, commit });
    }
  }

  private isDue(epic: Epic, row?: EpicStatus): boolean {
    if (!row || row.state === "queued" || row.state === "running" || !isSameWork(epic, row.spec)) return true;
    const endedAt = this.endedAt.get(epic.id);
    if (row.outcome?.cause.startsWith("dependency.")) return true;
    // What waits on the checkout or on a merge elsewhere is looked at again when the target moves.
    if (row.state === "escalated")
      return row.outcome?.cause.startsWith("merge.") === true && endedAt !== this.history.tip;
    return (row.state === "error" || row.state === "abandoned_pending") && endedAt === undefined;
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
    const tip = await repository.read.commitOf(`refs/heads/${this.target}`);
    if (tip) this.history = await historyUpTo(repository, tip);
  }
}
