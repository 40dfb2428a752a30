import type { Forge } from "forge-agent";
import type { Engine } from "#kernel";
import { messageOf } from "#kernel";
import { EpicQueue, type ReadyEpic } from "./epic-queue.js";
import { type Pause, POLL_MS } from "./pause.js";

/** Starts epics as they become ready, up to `concurrency.max_epics` at once, until the run is over. */
export class Scheduler {
  private readonly queue: EpicQueue;
  private readonly running = new Map<string, Promise<unknown>>();
  private startedCount = 0;
  /** Set when the run has to end early. */
  private stopReason?: string;
  private wake = () => {};

  constructor(
    private readonly forge: Pick<Forge, "config" | "repository">,
    private readonly engine: Engine,
    private readonly pause: Pause,
  ) {
    this.queue = new EpicQueue(forge, engine);
  }

  /** Resolves when no epic is running any more, with the reason if the run ended early. */
  async run(): Promise<string | undefined> {
    const { once, signal } = this.engine.request;
    try {
      while (this.canContinue) {
        const hasRoom = this.running.size < this.forge.config.concurrency.max_epics && !this.pause.isPaused;
        const wasIdle = this.running.size === 0;
        const next = hasRoom ? await this.chooseNext() : undefined;
        if (next) this.start(next);
        else if (once && wasIdle && hasRoom) break;
        else await this.waitForChange();
      }
    } catch (error) {
      if (!signal.aborted) this.stopReason = messageOf(error);
    }
    await Promise.all(this.running.values());
    if (once && this.canContinue) await this.abandonBlocked();
    return this.stopReason;
  }

  private get canContinue(): boolean {
    const { signal, maxTasks = Infinity } = this.engine.request;
    return !signal.aborted && this.stopReason === undefined && this.startedCount < maxTasks;
  }

  private async chooseNext(): Promise<ReadyEpic | undefined> {
    // An epic that ends while the states are read would still show as running, and be started again.
    const wasRunning = new Set(this.running.keys());
    const ready = (await this.queue.listReady()).filter(({ epic }) => !wasRunning.has(epic.id));
    if (ready.length === 0) return undefined;
    const order = await this.engine.select(ready.map(({ epic }) => epic.spec));
    const byId = new Map(ready.map((one) => [one.epic.id, one]));
    return order.map((id) => byId.get(id)).find(Boolean);
  }

  private start({ epic: { id }, stackBase }: ReadyEpic): void {
    const work = this.engine
      .runEpic(id, { stackBase, waitUntilResumed: (signal) => this.pause.waitUntilResumed(signal) })
      .then(async ({ outcome, endsRun }) => {
        if (endsRun) this.stopReason ??= outcome.message;
        await this.queue.markEnded(id);
      })
      .catch((error: unknown) => {
        this.stopReason ??= messageOf(error);
      })
      .finally(() => {
        this.running.delete(id);
        this.wake();
      });
    this.running.set(id, work);
    this.startedCount++;
  }

  /** Resolves when an epic ends, or when it is time to read the backlog again. */
  private waitForChange(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
      setTimeout(resolve, POLL_MS);
    });
  }

  /** Gives an outcome to each epic whose dependencies never got done. */
  private async abandonBlocked(): Promise<void> {
    for (const { id, blocked_by } of await this.queue.listPending()) {
      if (blocked_by.length === 0 || this.queue.hasEnded(id)) continue;
      const blockers = blocked_by.join(", ");
      await this.engine.abandon(id, {
        cause: "dependency.not_done",
        message: `It depends on ${blockers}, which is not done on ${this.engine.target}.`,
        advice: `Finish ${blockers}, or take it out of depends_on, and run again.`,
      });
    }
  }
}
