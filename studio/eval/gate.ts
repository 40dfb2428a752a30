import { existsSync } from "node:fs";
import { z } from "zod";
import { readDocument, validate } from "#config";
import type { Call } from "../cli/call.js";
import { baselineFile } from "./baseline.js";
import { numberOption } from "./budget.js";

const DEFAULT_THRESHOLD = 0.9;
const SHADOW_RUNS = 3;
const MIN_DECISIONS = 10;

export const REPLAYED = "canary_replayed";
export const Replayed = z
  .object({ against: z.string(), shadow: z.boolean(), complete: z.boolean(), compared: z.number(), agreed: z.number() })
  .describe("Recorded requests were sent again, and their decisions compared.");
export type Replayed = z.infer<typeof Replayed>;

const Gate = z.object({ threshold: z.number().positive().max(1), signed_off_by: z.string().min(1) });

export function readGate(home: string): z.infer<typeof Gate> | undefined {
  const file = baselineFile(home, "gate");
  return existsSync(file) ? validate(readDocument(file), Gate) : undefined;
}

export const readThreshold = (call: Call, home: string): number =>
  numberOption(call, "threshold", "--threshold", 1) ?? readGate(home)?.threshold ?? DEFAULT_THRESHOLD;

export const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

/** Returns the latest shadow runs that are complete and have enough decisions. */
export const qualifyingRuns = (runs: readonly Replayed[]): Replayed[] =>
  runs.filter(({ shadow, complete, compared }) => shadow && complete && compared >= MIN_DECISIONS).slice(-SHADOW_RUNS);

/** Returns why the gate can't be turned on: too few runs, or a run under the threshold. */
export function findPromotionBlocker(evidence: readonly Replayed[], threshold: number): string | undefined {
  if (evidence.length < SHADOW_RUNS)
    return `It needs ${SHADOW_RUNS} complete shadow runs of ${MIN_DECISIONS} decisions or more, and has ${evidence.length}. Run \`forge canary --replay --shadow\`.`;
  const lowest = Math.min(...evidence.map(({ agreed, compared }) => agreed / compared));
  if (lowest >= threshold) return undefined;
  return `One of the last ${SHADOW_RUNS} shadow runs agreed on ${percent(lowest)}, under ${percent(threshold)}. Make the prompts more consistent, or choose a lower --threshold.`;
}
