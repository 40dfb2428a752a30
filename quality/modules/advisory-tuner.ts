import { type Forge, isEvent, type Plugin } from "forge-agent";
import { z } from "zod";
import type { ViewDefinition } from "#kernel";

/** What the tuner keeps of an attempt. */
export interface Sample {
  number: number;
  passed: boolean;
  codes: string[];
  size?: { lines: number; files: number };
}

const Suggestion = z.object({ key: z.string(), value: z.union([z.string(), z.number()]), why: z.string() });
type Suggestion = z.infer<typeof Suggestion>;

const ATTEMPTS_KEPT = 50;
/** It takes this many like attempts, and this share of all, to make a pattern. */
const MIN_ATTEMPTS = 3;
const SHARE = 0.2;

interface Row {
  /** The number of each attempt at work, by its id. */
  numbers: Record<string, number>;
  samples: Sample[];
  told: string[];
}

const TUNING_VIEW: ViewDefinition<Row> = {
  name: "tuning",
  version: 1,
  keys: ({ type }) => (["attempt_started", "attempt_finished", "tuning_suggested"].includes(type) ? ["all"] : []),
  reduce(row = { numbers: {}, samples: [], told: [] }, event) {
    if (isEvent(event, "attempt_started")) {
      // An attempt that a crash cut off never finishes, so only the latest are waited for.
      const waiting = Object.entries(row.numbers).slice(-ATTEMPTS_KEPT);
      return { ...row, numbers: { ...Object.fromEntries(waiting), [event.attempt.id]: event.attempt.number } };
    }
    if (!isEvent(event, "attempt_finished")) return { ...row, told: [...row.told, `${event.key} ${event.value}`] };
    const { [event.id]: number = 1, ...numbers } = row.numbers;
    const { size, findings } = event.result;
    const sample = { number, passed: event.verdict === "pass", size, codes: findings.map(({ code }) => code) };
    return { ...row, numbers, samples: [...row.samples, sample].slice(-ATTEMPTS_KEPT) };
  },
};

export function suggestionsFor(samples: readonly Sample[], forge: Pick<Forge, "config" | "secondsFor">): Suggestion[] {
  const { quality_gates: gates, concurrency } = forge.config;
  const rule = (
    key: string,
    what: string,
    holds: (sample: Sample) => boolean,
    value: (seen: Sample[]) => Suggestion["value"] | false,
  ) => {
    const seen = samples.filter(holds);
    const suggested = seen.length >= Math.max(MIN_ATTEMPTS, SHARE * samples.length) && value(seen);
    return suggested === false
      ? []
      : [{ key, value: suggested, why: `${seen.length} of the last ${samples.length} attempts ${what}` }];
  };
  const had = (code: string) => (sample: Sample) => sample.codes.includes(code);
  // Work that is far over a limit should be split, and no limit raised for it.
  const justOver = (measure: "lines" | "files", limit: number) => (sample: Sample) =>
    had("oversize")(sample) &&
    sample.size !== undefined &&
    sample.size[measure] > limit &&
    sample.size.lines <= gates.max_lines * 1.5 &&
    sample.size.files <= gates.max_files * 1.5;
  const largest = (measure: "lines" | "files", seen: Sample[]) =>
    Math.max(...seen.map(({ size }) => size?.[measure] ?? 0));
  return [
    ...rule(
      "quality_gates.max_lines",
      "were a little over the limit of lines",
      justOver("lines", gates.max_lines),
      (seen) => Math.ceil(largest("lines", seen) / 50) * 50,
    ),
    ...rule(
      "quality_gates.max_files",
      "were a little over the limit of files",
      justOver("files", gates.max_files),
      (seen) => largest("files", seen),
    ),
    ...rule(
      "quality_gates.max_attempts",
      "passed only as the last one allowed",
      ({ passed, number }) => passed && number > 1 && number === gates.max_attempts,
      () => gates.max_attempts + 1,
    ),
    ...rule("timeouts.worker", "ran out of time", had("worker_timeout"), () => forge.secondsFor("worker") * 2),
    ...rule(
      "concurrency.max_test_runs",
      "met a flaky test, which may clash with another run",
      had("flaky"),
      () => concurrency.max_test_runs > 1 && 1,
    ),
    ...rule("profile", "made a false claim", had("completion_mismatch"), () => !gates.mutate && "strict"),
  ];
}

const describe = ({ key, value, why }: Suggestion) => `${why}. Consider setting ${key} to ${value}.`;

export default {
  name: "advisory-tuner",
  apiVersion: 1,
  description: "Suggests changes to the config from the results of recent attempts. It never applies one.",
  apply(forge) {
    forge.addEvent(
      "tuning_suggested",
      Suggestion.extend({ notice: z.string() }).describe("A change to the config might help. Each is suggested once."),
    );
    const view = forge.view(TUNING_VIEW);
    const suggestions = () => suggestionsFor(view.get("all")?.samples ?? [], forge);
    forge.hooks.learn.tap("advisory-tuner", (_ended, { emit }) => {
      for (const suggestion of suggestions())
        if (!view.get("all")?.told.includes(`${suggestion.key} ${suggestion.value}`))
          emit({ type: "tuning_suggested", ...suggestion, notice: describe(suggestion) });
    });
    forge.addCommand({
      name: "tune",
      description: "Suggest changes to the config, from the latest attempts",
      async run({ print }) {
        const all = suggestions();
        print({ suggestions: all }, all.map(describe).join("\n") || "The latest attempts suggest no change.");
      },
    });
  },
} satisfies Plugin;
