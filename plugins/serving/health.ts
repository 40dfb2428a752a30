import { get, type RequestOptions } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "#kernel";

const REQUEST_TIMEOUT_MS = 10_000;

export interface HealthCheck {
  request: RequestOptions;
  /** The lowest status that is not good enough. */
  below: number;
  seconds: number;
  signal: AbortSignal;
  /** Says how the app ended, once it has. */
  ended(): Promise<string | undefined> | string | undefined;
}

/** Resolves once the app really answers HTTP, or else to why it doesn't. An open port is not enough. */
export async function waitUntilHealthy({
  request,
  below,
  seconds,
  signal,
  ended,
}: HealthCheck): Promise<string | undefined> {
  for (const deadline = Date.now() + seconds * 1000; ; await sleep(200)) {
    const answer = await fetchStatus({ ...request, signal }).catch(messageOf);
    signal.throwIfAborted();
    const end = await ended();
    if (end) return end;
    if (typeof answer === "number" && answer < below) return undefined;
    if (Date.now() > deadline)
      return typeof answer === "number"
        ? `it still answered ${request.path} with status ${answer} after ${seconds} s`
        : `it did not answer HTTP within ${seconds} s (${answer})`;
  }
}

const fetchStatus = (options: RequestOptions): Promise<number> =>
  new Promise((resolve, reject) => {
    const request = get({ agent: false, timeout: REQUEST_TIMEOUT_MS, ...options }, (response) => {
      resolve(response.statusCode ?? 0);
      response.destroy();
    });
    request.on("error", reject).on("timeout", () => request.destroy(new Error("no answer")));
  });
