import { setTimeout as sleep } from "node:timers/promises";
import { withDeadlinePaused } from "#kernel";

const MINUTE_MS = 60_000;
/** Timers stop while a laptop sleeps, so a long wait checks the clock regularly. */
const MAX_SLEEP_MS = 5000;

/** The pace that all workers share: requests and tokens over the last minute, and any pause. */
export class Throttle {
  private recent: { time: number; tokens: number }[] = [];
  private pausedUntil = 0;

  constructor(private readonly limits: { requests_per_minute?: number; tokens_per_minute?: number }) {}

  pause(until: number): void {
    if (until > this.pausedUntil) this.pausedUntil = until;
  }

  /** Milliseconds until a request of this size may start. One that is over the limit by itself goes alone. */
  delay(tokens: number, now: number): number {
    const { requests_per_minute = Infinity, tokens_per_minute = Infinity } = this.limits;
    this.recent = this.recent.filter(({ time }) => time > now - MINUTE_MS);
    let requests = this.recent.length;
    let used = this.recent.reduce((sum, one) => sum + one.tokens, 0);
    let start = now;
    for (const oldest of this.recent) {
      if (requests < requests_per_minute && used + tokens <= tokens_per_minute) break;
      requests--;
      used -= oldest.tokens;
      start = oldest.time + MINUTE_MS;
    }
    return Math.max(start, this.pausedUntil) - now;
  }

  /** Waits for its turn. The caller corrects `tokens` on the entry once the real count is known. */
  async take(tokens: number, signal: AbortSignal): Promise<{ tokens: number }> {
    for (let wait = this.delay(tokens, Date.now()); wait > 0; wait = this.delay(tokens, Date.now()))
      await sleepBriefly(wait, signal);
    const entry = { time: Date.now(), tokens };
    this.recent.push(entry);
    return entry;
  }

  async unpaused(signal: AbortSignal): Promise<void> {
    while (this.pausedUntil > Date.now()) await sleepBriefly(this.pausedUntil - Date.now(), signal);
  }
}

const sleepBriefly = (ms: number, signal: AbortSignal) =>
  withDeadlinePaused(() => sleep(Math.min(ms, MAX_SLEEP_MS), undefined, { signal })).catch(() =>
    signal.throwIfAborted(),
  );
