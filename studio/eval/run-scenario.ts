import { randomUUID } from "node:crypto";
import { clip, type Forge } from "forge-agent";
import { z } from "zod";
import type { Session } from "#internal";
import { OutcomeKind } from "#kernel";
import { summarizeEvents, Trace } from "./attribution.js";
import { runEpic } from "./run-epic.js";
import { hiddenCheckSource, type Scenario, scenarioDigest, scenarioEpic } from "./scenarios.js";

const CHECK_SECONDS = 60;

export const Result = Trace.extend({
  version: z.string(),
  passed: z.boolean(),
  outcome: OutcomeKind,
  cause: z.string(),
  /** Why it did not pass. */
  fault: z.string().optional(),
  /** Null where a model has no rate. A null in a stored file is read as no key. */
  usd: z.number().nullable().default(null),
});
export type Result = z.infer<typeof Result>;

/** Runs one scenario through the loop, and judges how it ended. */
export async function runScenario(session: Session, scenario: Scenario, signal: AbortSignal): Promise<Result> {
  const { forge } = session;
  const { outcome, events } = await runEpic(session, scenarioEpic(scenario), signal);
  const { kind, cause, message, commit = "main" } = outcome;
  const fault = scenario.expect.includes(kind)
    ? scenario.check && (await runHiddenCheck(forge, scenario, commit, signal))
    : `It ended ${kind} (${cause}), not ${scenario.expect.join(" or ")}. ${clip(message, 300)}`;
  const { usd, unpriced_calls, fallback_calls } = (await forge.use("costs")).total();
  const result = { passed: !fault, outcome: kind, cause, fault, usd: unpriced_calls + fallback_calls > 0 ? null : usd };
  return { version: scenarioDigest(scenario), ...result, ...summarizeEvents(events) };
}

/** An agent wrote the landed code, so the check runs in the sandbox. */
function runHiddenCheck(forge: Forge, scenario: Scenario, commit: string, signal: AbortSignal) {
  const token = randomUUID();
  return forge.withSite({ purpose: "hidden-check", commit, signal }, async (site) => {
    const options = { input: hiddenCheckSource(scenario, token), seconds: CHECK_SECONDS };
    const { exitCode, stdout, stderr } = await site.run(["node", "--input-type=module"], options);
    if (exitCode === 0 && stdout.includes(token)) return undefined;
    const error = stderr.split("\n").find((line) => /^\w*Error\b/.test(line));
    return `It landed, and fails the hidden check. ${error ?? "The check exited early."}`;
  });
}
