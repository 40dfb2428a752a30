import { digest } from "#kernel";

const WARN_AFTER = 3;
const STOP_AFTER = 6;
/** Two runs of one failing test differ in nothing else. */
const DURATIONS = /\d+(\.\d+)? ?m?s\b|duration_ms:? [\d.]+/g;

/** Counts the turns in a row that brought nothing new: every call had been made before, with the same result. */
export class RepetitionDetector {
  private readonly seen = new Set<string>();
  private stale = 0;

  record(calls: [name: string, input: unknown, result: unknown][]): "moving" | "repeating" | "stuck" {
    const known = this.seen.size;
    for (const [name, input, result] of calls)
      this.seen.add(digest(JSON.stringify([name, input]) + JSON.stringify(result).replace(DURATIONS, "")));
    this.stale = this.seen.size > known ? 0 : this.stale + 1;
    return this.stale >= STOP_AFTER ? "stuck" : this.stale >= WARN_AFTER ? "repeating" : "moving";
  }
}
