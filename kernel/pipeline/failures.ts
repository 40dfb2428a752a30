import { EpicStopped } from "../errors.js";
import { questionOutcome } from "./talk.js";

/**
 * Merges the failures of parallel work into one error. An unexpected error comes first, then a stop of the kind
 * `error`, and then the questions, since their answer may help the other work too.
 */
export function mergeFailures(failures: unknown[]): unknown {
  const stops = failures.filter((failure) => failure instanceof EpicStopped);
  const [first] = stops.toSorted((a, b) => Number(b.stop.kind === "error") - Number(a.stop.kind === "error"));
  if (!first || stops.length < failures.length) return failures.find((failure) => !(failure instanceof EpicStopped));
  const options = { endsRun: stops.some(({ options }) => options.endsRun) };
  const questions = stops.flatMap((one) => one.stop.question ?? []);
  if (questions.length > 0 && first.stop.kind !== "error")
    return new EpicStopped(questionOutcome("worker", questions), options);
  const message = [...new Set(stops.map((one) => one.message))].join("\n");
  const findings = stops.flatMap((one) => one.stop.findings ?? []);
  return new EpicStopped({ ...first.stop, message, findings }, options);
}

/** Waits for all the work, and then throws its merged failures. */
export async function settleTogether(work: Promise<unknown>[]): Promise<void> {
  const failures = (await Promise.allSettled(work)).flatMap((one) => (one.status === "rejected" ? [one.reason] : []));
  if (failures.length > 0) throw failures.length === 1 ? failures[0] : mergeFailures(failures);
}
