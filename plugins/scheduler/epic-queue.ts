import type { Forge } from "forge-agent";
import type { Engine, EpicState } from "#kernel";

export interface ReadyEpic {
  epic: EpicState;
  /** The commit to build on, if that is the work of a dependency that waits for approval. */
  stackBase?: string;
}

/** Decides which epics still need to run. */
export class EpicQueue {
  private states = new Map<string, EpicState>();
  /** For each epic that this run has ended, the target's tip at that time. */
  private readonly endedAt = new Map<string, string>();

  constructor(
    private readonly forge: Pick<Forge, "config" | "repository">,
    private readonly engine: Engine,
  ) {}

  /** The epics that need to run, blocked ones included, highest priority first. */
  async listPending(): Promise<EpicState[]> {
    const { epics, tip } = await this.engine.listEpics();
    const { only } = this.engine.request;
    this.states = new Map(epics.map((epic) => [epic.id, epic]));
    return epics
      .filter((epic) => epic.wanted && this.isPending(epic, tip) && (only?.includes(epic.id) ?? true))
      .sort((a, b) => b.spec.priority - a.spec.priority);
  }

  /** The pending epics that can start now. */
  async listReady(): Promise<ReadyEpic[]> {
    const pending = await this.listPending();
    return pending
      .map((epic) => ({ epic, stackBase: this.findStackBase(epic) }))
      .filter(({ epic, stackBase }) => epic.blocked_by.length === 0 || stackBase);
  }

  hasEnded(id: string): boolean {
    return this.endedAt.has(id);
  }

  async markEnded(id: string): Promise<void> {
    const tip = await this.forge.repository.read.resolveCommit(`refs/heads/${this.engine.target}`);
    this.endedAt.set(id, tip ?? "");
  }

  private isPending({ id, state, cause = "" }: EpicState, tip: string): boolean {
    if (state === "queued" || state === "running" || cause.startsWith("dependency.")) return true;
    // An epic that waits for a merge is looked at again each time the target moves.
    if (state === "escalated") return cause.startsWith("merge.") && this.endedAt.get(id) !== tip;
    return (state === "error" || state === "abandoned_pending") && !this.hasEnded(id);
  }

  /** With `build_ahead`, returns the proven commit of the epic's only blocker, if that one waits for approval. */
  private findStackBase({ id, blocked_by }: EpicState): string | undefined {
    if (!this.forge.config.concurrency.build_ahead || blocked_by.length !== 1 || this.hasEnded(id)) return undefined;
    const blocker = this.states.get(blocked_by[0] ?? "");
    const awaitsApproval = blocker?.state === "escalated" && blocker.cause?.startsWith("approval.");
    return awaitsApproval ? blocker.commit : undefined;
  }
}
