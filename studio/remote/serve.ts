import { once } from "node:events";
import * as sdk from "@temporalio/worker";
import { connectTemporal, type RemoteJob, taskQueueName } from "#shared";
import type { Call } from "../cli/call.js";
import { attemptActivity, HEARTBEAT_MS } from "./activity.js";

interface WorkerOptions {
  address: string;
  namespace: string;
  taskQueue: string;
  toolchains: string[];
  concurrency: number;
}

/** Takes attempts from one queue for each toolchain, until the command is stopped. */
export async function serve(call: Call, service: WorkerOptions): Promise<void> {
  const { address, namespace, taskQueue, concurrency } = service;
  const toolchains = [...new Set(service.toolchains.map((name) => name.trim()))].filter(Boolean);
  const connection = await connectTemporal(sdk, { address, namespace, tls: call.options.tls === true }, process.env);
  const options = {
    connection,
    namespace,
    activities: { attempt: (job: RemoteJob) => attemptActivity(call, job) },
    maxConcurrentActivityTaskExecutions: concurrency,
    maxHeartbeatThrottleInterval: 2 * HEARTBEAT_MS,
  };
  const workers = await Promise.all(
    toolchains.map((name) => sdk.Worker.create({ ...options, taskQueue: taskQueueName(taskQueue, name) })),
  );
  const stopped: Promise<unknown> = call.signal.aborted ? Promise.resolve() : once(call.signal, "abort");
  const running = Promise.all(workers.map((worker) => worker.runUntil(stopped)));
  call.print(
    { type: "worker_ready", toolchains },
    `Waiting for attempts from ${address}, for ${toolchains.join(", ")}.`,
  );
  await running;
  await connection.close();
}
