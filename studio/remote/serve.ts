import { Context } from "@temporalio/activity";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { messageOf, UsageError } from "forge-agent";
import { queueOf, type RemoteJob } from "forge-agent/kit";
import type { Call } from "../cli/call.js";
import { runJob } from "./job.js";

interface Service {
  address: string;
  namespace: string;
  taskQueue: string;
  toolchains: string[];
  concurrency: number;
}

const HEARTBEAT_MS = 1000;

/** Takes attempts from one queue for each toolchain, until the command is stopped. */
export async function serve(
  call: Call,
  { address, namespace, taskQueue, toolchains, concurrency }: Service,
): Promise<void> {
  Runtime.install({
    logger: new DefaultLogger("ERROR"),
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: "off" } },
  });
  const apiKey = process.env.TEMPORAL_API_KEY || undefined;
  const connection = await NativeConnection.connect({
    address,
    apiKey,
    tls: call.options.tls === true || apiKey !== undefined,
  }).catch((error: unknown) => {
    throw new UsageError(
      `Temporal can't be reached at ${address}: ${messageOf(error)}. Start it, or correct --temporal.`,
    );
  });
  const attempt = async (job: RemoteJob) => {
    const context = Context.current();
    // A machine that takes over after the build only has to prove it.
    let built = job.attempt.built ?? context.info.heartbeatDetails ?? undefined;
    const beating = setInterval(() => context.heartbeat(built), HEARTBEAT_MS);
    const { epic, subtask, number } = job.attempt;
    call.print(
      { type: "attempt_taken", epic: epic.id, subtask: subtask.id, number },
      `${epic.id}/${subtask.id}: attempt ${number}`,
    );
    const onBuilt = (made: typeof built) => {
      built = made;
      context.heartbeat(built);
    };
    return runJob(call, { ...job, attempt: { ...job.attempt, built } }, context.cancellationSignal, onBuilt).finally(
      () => clearInterval(beating),
    );
  };
  const options = {
    connection,
    namespace,
    activities: { attempt },
    maxConcurrentActivityTaskExecutions: concurrency,
    maxHeartbeatThrottleInterval: 2 * HEARTBEAT_MS,
  };
  const workers = await Promise.all(
    toolchains.map((name) => Worker.create({ ...options, taskQueue: queueOf(taskQueue, name) })),
  );
  const running = Promise.all(workers.map((worker) => worker.run()));
  call.signal.addEventListener("abort", () => workers.map((worker) => worker.shutdown()));
  call.print({ type: "worker_ready", toolchains }, `Taking attempts from ${address}, for ${toolchains.join(", ")}.`);
  await running.finally(() => connection.close());
}
