import { proxyActivities } from "@temporalio/workflow";
import type { RemoteAnswer, RemoteJob } from "#shared";

const MAX_MACHINES = 5;

/** Runs in Temporal's sandbox. Heartbeats, retries and cancellation are Temporal's; the deadlines are the worker's own. */
export function forgeAttempt(job: RemoteJob, taskQueue: string, heartbeatSeconds: number): Promise<RemoteAnswer> {
  const { attempt } = proxyActivities<{ attempt(job: RemoteJob): Promise<RemoteAnswer> }>({
    taskQueue,
    heartbeatTimeout: heartbeatSeconds * 1000,
    startToCloseTimeout: "7 days",
    retry: { maximumAttempts: MAX_MACHINES },
  });
  return attempt(job);
}
