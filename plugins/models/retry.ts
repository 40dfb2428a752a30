import { EpicStopped } from "forge-agent";
import { type Endpoint, STALL_SECONDS } from "./endpoints.js";
import type { Failure } from "./failures.js";

const QUICK_RETRIES = 4;
const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 60_000;
/** An overload lasts minutes. Waiting costs nothing, and counts toward no deadline. */
const MAX_OUTAGE_MINUTES = 30;
/** Stalls are slow to show, and must not use up the worker's own deadline. */
const MAX_SILENT_SECONDS = 2 * STALL_SECONDS;

/** Decides, for one call, whether each failure is tried again, and when. */
export class Retries {
  private count = 0;
  private stalls = 0;
  private waitedMs = 0;

  /** `hasAnswered`: the model has worked before, so a server that is down now is not a wrong address. */
  constructor(
    private readonly endpoint: Pick<Endpoint, "max_retries" | "stall_seconds">,
    private readonly hasAnswered: boolean,
  ) {}

  /** Returns the milliseconds to wait before the next try. Throws if there should be no retry. */
  delayAfter({ error, transient, waitMs }: Failure): number {
    const { max_retries, stall_seconds } = this.endpoint;
    if (transient === "stalled") this.stalls++;
    const isTooSilent = this.stalls > 1 && this.stalls * stall_seconds >= MAX_SILENT_SECONDS;
    const isOutage = max_retries === undefined && (transient === "busy" || (transient === "down" && this.hasAnswered));
    const isQuick = this.count < (max_retries ?? QUICK_RETRIES);
    if (!transient || isTooSilent || !(isQuick || isOutage)) throw error;
    if (!isQuick && this.waitedMs >= MAX_OUTAGE_MINUTES * 60_000) throw outage(error);

    const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** this.count, MAX_BACKOFF_MS) * (1 + Math.random() / 2);
    // A server that keeps asking for short waits is not asked that often for long.
    const ms = Math.round(isQuick ? (waitMs ?? backoff) : Math.max(waitMs ?? 0, backoff));
    this.count++;
    this.waitedMs += ms;
    return ms;
  }
}

/** Every other epic would wait as long, and fail the same way. */
const outage = ({ message }: Error) =>
  new EpicStopped(
    {
      kind: "error",
      cause: "model.unavailable",
      message: `${message} Forge tried for over ${MAX_OUTAGE_MINUTES} minutes.`,
      advice: "Run again once the provider is back: finished work is kept.",
    },
    { endsRun: true },
  );
