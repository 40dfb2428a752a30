import { availableParallelism } from "node:os";
import type { Piscina } from "piscina";
import { createQueue, withDeadline } from "../process/deadline.js";

/** A function for the thread pool to call: its module, its name and its input. */
export interface Task {
  /** The URL of a module, and the name of the function in it that gets `input`. */
  module: string;
  name: string;
  input: unknown;
}

export type TaskResult = { value: unknown } | { error: string };

/** Threads for CPU-heavy work. They start when first needed. */
export class Pool {
  readonly threads = Number(process.env.FORGE_THREADS) || Math.min(availableParallelism(), 8);
  /** Tasks wait here and not in piscina, so that a deadline starts when a thread takes its task. */
  private readonly queue = createQueue(this.threads);
  private piscina?: Promise<Piscina>;

  /** Rejects where the task throws, exits or runs out of time. A thread that hangs is replaced. */
  run<Value>(task: Task, { seconds = 600, signal }: { seconds?: number; signal?: AbortSignal } = {}): Promise<Value> {
    this.piscina ??= import("piscina").then(({ Piscina }) => {
      const filename = new URL("./thread.js", import.meta.url).href;
      // Piscina replaces a thread that dies between two tasks, so the error can be ignored.
      return new Piscina({ filename, minThreads: 0, maxThreads: this.threads, idleTimeout: 60_000 }).on(
        "error",
        () => {},
      );
    });
    const starting = this.piscina;
    return this.queue(async () => {
      const piscina = await starting;
      const result: TaskResult = await withDeadline(seconds, signal, (deadline) =>
        piscina.run(task, { signal: deadline }).catch((error: unknown) => Promise.reject(deadline.reason ?? error)),
      );
      if ("error" in result) throw new Error(result.error);
      return result.value as Value;
    });
  }

  async close(): Promise<void> {
    await (await this.piscina)?.destroy();
  }
}
