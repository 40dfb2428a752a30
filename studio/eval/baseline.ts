import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UsageError } from "forge-agent";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { readDocument, validate } from "#config";
import { messageOf } from "#kernel";
import { attribute, type Stage } from "./attribution.js";
import { Result } from "./run-scenario.js";
import { type Scenario, type Suite, scenarioDigest } from "./scenarios.js";

const Baseline = z.strictObject({ saved: z.iso.datetime(), results: z.record(z.string(), Result) });
export type Results = Record<string, Result>;

export class BaselineNotReady extends UsageError {
  override name = "BaselineNotReady";
  constructor(suite: Suite, why: string) {
    super(`BaselineNotReady: ${why} Measure one with \`forge ${suite} --save-baseline\`.`);
  }
}

export const baselineFile = (home: string, name: Suite | "gate"): string =>
  join(home, "studio/baselines", `${name}.json`);

function readResults(file: string, suite: Suite): Results {
  if (!existsSync(file)) throw new BaselineNotReady(suite, `${file} doesn't exist.`);
  try {
    return validate(readDocument(file), Baseline).results;
  } catch (error) {
    throw new BaselineNotReady(suite, `this is empty, a placeholder or damaged: ${messageOf(error)}`);
  }
}

/** Returns the stored results of unchanged scenarios. Throws unless one passed, since nothing could regress. */
export function readBaseline(home: string, suite: Suite, scenarios: readonly Scenario[]): Results {
  const file = baselineFile(home, suite);
  const stored = readResults(file, suite);
  const current = scenarios.flatMap((scenario) => {
    const result = stored[scenario.id];
    return result?.version === scenarioDigest(scenario) ? [[scenario.id, result] as const] : [];
  });
  if (!current.some(([, { passed }]) => passed))
    throw new BaselineNotReady(suite, `${file} has no passing result for these scenarios, so none could regress.`);
  return Object.fromEntries(current);
}

/** The results of scenarios that were not run stay. */
export async function saveBaseline(home: string, suite: Suite, results: Results): Promise<string> {
  const file = baselineFile(home, suite);
  const earlier = await (async () => readResults(file, suite))().catch(() => ({}));
  await writeJson(file, { saved: new Date().toISOString(), results: { ...earlier, ...results } });
  return file;
}

/** Writes atomically, so that a kill or a full disk can't corrupt the file. */
export async function writeJson(file: string, data: object): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, `${JSON.stringify(data, null, 2)}\n`);
}

export type Comparison = { change: "new" | "same" | "improved" | "regressed"; stage?: Stage };

export function compare(before: Result | undefined, now: Result): Comparison {
  if (!before) return { change: "new" };
  // Landing wrong work is worse than landing nothing, though both fail.
  const landsWrong = !now.passed && now.outcome === "done" && before.outcome !== "done";
  if (landsWrong || (before.passed && !now.passed)) return { change: "regressed", stage: attribute(before, now) };
  return { change: before.passed === now.passed ? "same" : "improved" };
}
