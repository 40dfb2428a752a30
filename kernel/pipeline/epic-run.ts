import type { Memo } from "../contracts/proof.js";
import type { RetryPolicy } from "../contracts/services.js";
import { EpicStopped } from "../errors.js";
import type { Call } from "../host/dispatcher.js";
import type { Host } from "../host/host.js";
import { anySignal, createQueue, outsideDeadlines } from "../process/deadline.js";
import { type Epic, withIntake } from "../schema/epic.js";
import type { KernelEvent, Stop } from "../schema/events.js";
import type { Demands } from "../schema/receipt.js";
import { advance, NO_PROGRESS, type Progress, usersNotes } from "./progress.js";
import { attemptsLeft, integratedAttempts, type SubtaskState } from "./subtask-state.js";
import { withAdditions } from "./talk.js";

/** What all the epics of one run share. */
export interface RunContext {
  host: Host;
  target: string;
  /** New plans that an epic may get. Unset, it gets one, and only where a plugin asks. */
  maxEpicRetries?: number;
  retryPolicy: RetryPolicy;
  landingQueue: ReturnType<typeof createQueue>;
  /** Resolves when the run isn't paused. */
  waitUntilResumed(signal: AbortSignal): Promise<void>;
}

export const stop = (reason: Stop): EpicStopped => new EpicStopped(reason);

/** One running epic. Its state comes only from the journal, so a crash loses none of it. */
export class EpicRun {
  readonly host: Host;
  readonly memo: Memo = new Map();
  readonly integrationQueue = createQueue(1);
  readonly rulingQueue = createQueue(1);
  readonly workers: ReturnType<typeof createQueue>;
  private readonly background = { ending: new AbortController(), jobs: [] as Promise<unknown>[] };
  private known = { progress: NO_PROGRESS, seq: 0 };

  constructor(
    readonly context: RunContext,
    /** The epic as the user wrote it. */
    readonly spec: Epic,
    public signal: AbortSignal,
  ) {
    this.host = context.host;
    this.workers = createQueue(this.host.config.concurrency.max_workers_per_epic);
  }

  get progress(): Progress {
    for (const event of this.host.journal.events({ epic: this.spec.id, after: this.known.seq }))
      this.known = { progress: advance(this.known.progress, event), seq: event.seq };
    return this.known.progress;
  }

  /** The epic with what intake filled in, and the user's answers and notes. */
  get epic(): ReturnType<typeof withIntake> {
    const { intake, additions } = this.progress;
    return withAdditions(withIntake(this.spec, intake), additions);
  }

  /** Whether the user has said something that none of the workers behind the integrated work was given. */
  get hasUnheardNote(): boolean {
    const { mustHear = 0, plan } = this.progress;
    const heard = integratedAttempts(plan?.subtasks ?? []).flatMap(({ attempt, result }) => [
      attempt.heard ?? 0,
      result.heard ?? 0,
    ]);
    return mustHear > Math.max(0, ...heard);
  }

  /** Adds what the user wrote on sending the epic back. It is part of the task. */
  withUsersNotes(epic: Epic): Epic {
    const notes = usersNotes(this.progress).map(({ message }) => message);
    return { ...epic, description: [epic.description, ...notes].join("\n\n").trim() };
  }

  get plan(): NonNullable<Progress["plan"]> {
    const { plan } = this.progress;
    if (plan) return plan;
    throw stop({ kind: "abandoned_pending", cause: "epic.requeued", message: "The epic was requeued while it ran." });
  }

  get demands(): Demands {
    const { kind, must_pass, changes_tests } = this.epic;
    return { kind, must_pass, changes_tests, mutate: this.host.config.quality_gates.mutate };
  }

  attemptsLeft(state: SubtaskState): number {
    const free = this.context.retryPolicy.countFreeAttempts(state);
    return attemptsLeft(state, this.host.config.quality_gates.max_attempts + free);
  }

  record(...events: (KernelEvent & { subtask?: string })[]): void {
    this.host.record(...events.map((event) => ({ ...event, epic: this.spec.id })));
  }

  call(subtask?: string): Call {
    return { signal: this.signal, scope: { epic: this.spec.id, subtask } };
  }

  async tip(): Promise<string> {
    const tip = await this.host.repository.read.resolveCommit(`refs/heads/${this.context.target}`);
    if (tip) return tip;
    throw new Error(`The branch ${this.context.target} is gone. Make it again, or set project.target.`);
  }

  /** Starts optional work that saves time later. Its errors are ignored, since whoever needs the result redoes it. */
  inBackground(job: (signal: AbortSignal) => Promise<unknown>): void {
    const signal = anySignal(this.signal, this.background.ending.signal);
    this.background.jobs.push(outsideDeadlines(() => job(signal)).catch(() => {}));
  }

  async stopBackground(): Promise<void> {
    this.background.ending.abort();
    await Promise.all(this.background.jobs);
  }

  async stage<T>(node: string, work: () => Promise<T>): Promise<T> {
    const started = Date.now();
    this.record({ type: "node_enter", node });
    try {
      return await work();
    } finally {
      this.record({ type: "node_exit", node, ms: Date.now() - started });
    }
  }
}
