import type { RunRequest, RunResult } from "../contracts/engine.js";
import { messageOf } from "../errors.js";
import type { Host } from "../host/host.js";
import { createQueue } from "../process/deadline.js";
import { isSameWork } from "../schema/epic.js";
import type { OutcomeKind } from "../schema/events.js";
import type { EpicState } from "../state/epic-state.js";
import { EPICS_VIEW } from "../state/view.js";
import { runEpic } from "./epic.js";
import type { EpicQueue } from "./epic-queue.js";
import type { RunContext } from "./epic-run.js";
import { POLL_MS, type Watch, watch } from "./watch.js";

/** Takes epics up as they come due and there is room, until the run is over. */
export class Scheduler {
  private readonly watched: Watch;
  private readonly context: RunContext;
  private readonly outcomes: Record<string, OutcomeKind> = {};
  private readonly running = new Map<string, Promise<unknown>>();
  private startedCount = 0;
  /** Why the run has to end early. */
  private reason?: string;
  private wake = () => {};

  constructor(
    private readonly host: Host,
    private readonly queue: EpicQueue,
    target: string,
    private readonly request: RunRequest,
  ) {
    this.watched = watch(host);
    const { maxEpicRetries } = request;
    this.context = {
      host,
      target,
      maxEpicRetries,
      landingQueue: createQueue(1),
      waitUntilResumed: this.watched.waitUntilResumed,
    };
  }

  async run(): Promise<RunResult> {
    const { once, signal } = this.request;
    try {
      await this.closeOutdated();
      while (this.canContinue) {
        const hasRoom = this.running.size < this.host.config.concurrency.max_epics && !this.watched.isPaused();
        const wasIdle = this.running.size === 0;
        const next = hasRoom && (await this.choose());
        if (next) this.start(next);
        else if (once && wasIdle && hasRoom) break;
        else await this.waitForChange();
      }
    } catch (error) {
      if (!signal.aborted) this.reason = messageOf(error);
    }
    await Promise.all(this.running.values());
    this.watched.end();
    if (once && this.canContinue) await this.closeBlocked();

    const { broken } = this.watched;
    if (this.host.project.env.FORGE_STRICT_OUTCOMES === "1" && broken.size > 0)
      this.reason ??= `FORGE_STRICT_OUTCOMES is set, and the run saw ${[...broken].join(", ")}.`;
    const { outcomes, reason } = this;
    return { ok: reason === undefined && Object.values(outcomes).every((kind) => kind === "done"), outcomes, reason };
  }

  private get canContinue(): boolean {
    const { signal, maxTasks = Infinity } = this.request;
    return !signal.aborted && this.reason === undefined && this.startedCount < maxTasks;
  }

  private async due(): Promise<EpicState[]> {
    const isWanted = (id: string) => !this.running.has(id) && (this.request.only?.includes(id) ?? true);
    return (await this.queue.listPending(this.request.signal)).filter(({ id }) => isWanted(id));
  }

  /** A `select` tap orders the epics, and can't rewrite them. */
  private async choose(): Promise<EpicState | undefined> {
    const ready = (await this.due()).filter((one) => one.blocked_by.length === 0 || this.queue.stackBase(one));
    if (ready.length === 0) return undefined;
    const epics = ready.map(({ spec }) => spec);
    const chosen = await this.host.dispatcher.waterfall("select", epics, { signal: this.request.signal });
    const byId = new Map(ready.map((one) => [one.id, one]));
    return chosen.map(({ id }) => byId.get(id)).find(Boolean);
  }

  private start(due: EpicState): void {
    const { id } = due;
    const resumed = due.state === "running";
    const work = runEpic(this.context, due.spec, {
      signal: this.request.signal,
      resumed,
      stackBase: this.queue.stackBase(due),
    })
      .then(async ({ outcome, endsRun }) => {
        this.outcomes[id] = outcome.kind;
        if (endsRun) this.reason ??= outcome.message;
        await this.queue.ended(id);
      })
      .catch((error: unknown) => {
        this.reason ??= messageOf(error);
      })
      .finally(() => {
        this.running.delete(id);
        this.wake();
      });
    this.running.set(id, work);
    this.startedCount++;
  }

  /** Until an epic ends, or it is time to look at the backlog again. */
  private waitForChange(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
      setTimeout(resolve, POLL_MS);
    });
  }

  /** An epic that a dead run left open, and that the backlog no longer asks for in that form, gets its one outcome. */
  private async closeOutdated(): Promise<void> {
    const listed = await this.queue.listPending(this.request.signal);
    for (const [id, { state, spec }] of this.host.view(EPICS_VIEW).entries())
      if (state === "running" && !listed.some((epic) => epic.id === id && isSameWork(epic.spec, spec)))
        this.abandon(id, {
          cause: "backlog.changed",
          message: "The run died, and the backlog has changed since.",
          advice: "Nothing: the backlog as it now stands is worked.",
        });
  }

  /** So does one whose dependencies never got done. */
  private async closeBlocked(): Promise<void> {
    const { target } = this.context;
    for (const { spec: epic, state, blocked_by: lacks } of await this.due()) {
      if (lacks.length === 0 || this.queue.hasEnded(epic.id)) continue;
      const base = (await this.host.repository.read.resolveCommit(`refs/heads/${target}`)) ?? "";
      if (state !== "running") this.host.record({ type: "epic_started", epic: epic.id, spec: epic, target, base });
      this.abandon(epic.id, {
        cause: "dependency.not_done",
        message: `It depends on ${lacks.join(", ")}, which is not done on ${target}.`,
        advice: `Finish ${lacks.join(", ")}, or take it out of depends_on, and run again.`,
      });
      this.outcomes[epic.id] = "abandoned_pending";
    }
  }

  private abandon(epic: string, why: { cause: string; message: string; advice: string }): void {
    this.host.record({ type: "epic_outcome", epic, kind: "abandoned_pending", ...why });
  }
}
