import { setTimeout as sleep } from "node:timers/promises";
import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowFailedError } from "@temporalio/client";
import { Unavailable } from "forge-agent";
import { type AttemptContext, withDeadlinePaused } from "#kernel";

const POLL_SECONDS = 3;
const CANCEL_MS = 10_000;
/** From Temporal's `TaskQueueType`. */
const ACTIVITY_QUEUE = 2;
/** From Temporal's `PendingActivityState`. */
const STARTED = 2;

/** The gRPC codes of a lost connection: cancelled, unknown, deadline exceeded, internal, unavailable. */
const CONNECTION_LOST_CODES = [1, 2, 4, 13, 14];

interface Workflow {
  id: string;
  queue: string;
  start(): Promise<unknown>;
}

const rootCause = (error: Error): Error & { code?: number } =>
  error.cause instanceof Error ? rootCause(error.cause) : error;

/** Waits for attempts. Time in a queue is no work, so it counts toward no deadline but `wait_seconds`. */
export class WorkflowWaiter {
  /** The queue of each attempt that a machine is running. A busy machine doesn't poll, but still serves its queue. */
  private readonly running = new Map<string, string>();

  constructor(
    private readonly client: Client,
    private readonly settings: { address: string; namespace: string; wait_seconds: number },
  ) {}

  async waitForAnswer(workflow: Workflow, { signal, emit }: Omit<AttemptContext, "onBuilt">): Promise<unknown> {
    const { id, queue } = workflow;
    const ended = new AbortController();
    const answer = this.startAndAwait(workflow, ended.signal);
    try {
      for (let stuckSeconds = 0; ; ) {
        const poll = () => Promise.race([answer, sleep(POLL_SECONDS * 1000, undefined, { signal })]);
        const finished = await (this.running.has(id) ? poll() : withDeadlinePaused(poll));
        if (finished) return finished.value;
        const blocker = await this.findBlocker(id, queue);
        if (blocker && stuckSeconds === 0) emit({ type: "executor_waiting", notice: blocker });
        if (!blocker && stuckSeconds > 0) emit({ type: "executor_resumed", notice: "The attempt has resumed." });
        stuckSeconds = blocker ? stuckSeconds + POLL_SECONDS : 0;
        if (stuckSeconds >= this.settings.wait_seconds)
          throw new Unavailable(`${blocker} The attempt waited for as long as executor.temporal.wait_seconds allows.`);
      }
    } catch (error) {
      // This engine runs the workflow, so it must stay until that has passed the cancellation on.
      const cancelled = this.client.workflow.getHandle(id).cancel();
      await Promise.race([cancelled.then(() => answer).catch(() => {}), sleep(CANCEL_MS, undefined, { ref: false })]);
      signal.throwIfAborted();
      throw error;
    } finally {
      ended.abort();
      this.running.delete(id);
    }
  }

  /** A workflow outlives a restart of the server, so a lost connection is no answer. */
  private async startAndAwait({ id, start }: Workflow, ended: AbortSignal): Promise<{ value: unknown }> {
    const retryOnDisconnect = async <T>(ask: () => Promise<T>): Promise<T | undefined> => {
      for (; ; await sleep(1000, undefined, { signal: ended }))
        try {
          return await ask();
        } catch (error) {
          if (error instanceof WorkflowExecutionAlreadyStartedError) return undefined;
          const { code = 0, message } = rootCause(error as Error);
          if (error instanceof WorkflowFailedError)
            throw new Unavailable(`No machine could run the attempt: ${message}`);
          if (!CONNECTION_LOST_CODES.includes(code)) throw new Unavailable(`Temporal refused the attempt: ${message}`);
        }
    };
    await retryOnDisconnect(start);
    return { value: await retryOnDisconnect(() => this.client.workflow.getHandle(id).result()) };
  }

  private async findBlocker(id: string, queue: string): Promise<string | undefined> {
    const { address, namespace } = this.settings;
    try {
      const { raw } = await this.client.workflow.getHandle(id).describe();
      if (raw.pendingActivities?.[0]?.state === STARTED) this.running.set(id, queue);
      else this.running.delete(id);
      if ([...this.running.values()].includes(queue)) return undefined;
      const asked = { namespace, taskQueue: { name: queue }, taskQueueType: ACTIVITY_QUEUE };
      const { pollers } = await this.client.workflowService.describeTaskQueue(asked);
      if (pollers.length > 0) return undefined;
      return `No free machine serves the queue ${queue}. On one that has its toolchain, run \`forge worker --temporal ${address}\`.`;
    } catch (error) {
      this.running.delete(id);
      return `Temporal at ${address} doesn't answer (${rootCause(error as Error).message}).`;
    }
  }
}
