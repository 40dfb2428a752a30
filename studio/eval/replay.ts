import { join, relative } from "node:path";
import { findConfig, messageOf, type Session, UsageError, withCopy } from "forge-agent";
import { type Call, countOption, textOption } from "../cli/call.js";
import type { Allowance } from "./allowance.js";
import { percent, REPLAYED, Replayed, thresholdOf } from "./gate.js";
import { withScratch } from "./scratch.js";
import type { Report } from "./suite.js";

const DEFAULT_LIMIT = 100;

/** Checks all that a replay needs, and gives the function that runs it. */
export async function prepareReplay(
  call: Call,
  { forge }: Session,
): Promise<(allowance: Allowance) => Promise<Report>> {
  const [threshold, shadow] = [thresholdOf(call, forge.home), call.options.shadow === true];
  const limit = countOption(call, "limit") ?? DEFAULT_LIMIT;
  if (limit === 0) throw new UsageError("--limit takes a number above 0.");
  const against = await forge.repository.resolve(textOption(call, "against") ?? "HEAD");
  const recordings = await forge.use("recordings");
  const exchanges = recordings.read(limit, ({ decision }) => decision !== undefined);
  if (exchanges.length === 0)
    throw new UsageError(
      `${recordings.folder} holds no decision to replay. Set features.record_llm to true, and run some epics or \`forge canary --save-baseline\`.`,
    );

  return async (allowance) => {
    const differences: { time: string; role: string; epic?: string; was?: string; now: string }[] = [];
    let [compared, stopped] = [0, undefined as string | undefined];
    Object.assign(process.env, forge.env);
    await withCopy(forge.repository, against, async (top) => {
      const { home, document } = await findConfig(join(top, relative(forge.repository.root, forge.home)), top);
      const { agents, providers, rate_limits } = (document.data ?? {}) as Record<string, unknown>;
      const setup = { home, config: { agents, providers, rate_limits } };
      await withScratch(setup, { files: {}, maxUsd: allowance.left }, async ({ forge: candidate }) => {
        const [player, context] = [await candidate.use("recordings"), { signal: call.signal, emit: candidate.emit }];
        for (const exchange of exchanges) {
          stopped = allowance.refusal();
          if (stopped) return;
          const { time, epic, turn, decision: was } = exchange;
          const { decision: now = "no decision", usage } = await player.replay(exchange, context);
          allowance.charge(usage.usd);
          compared++;
          if (now !== was) differences.push({ time, role: turn.role, epic, was, now });
        }
      });
    }).catch((error: unknown) => {
      call.signal.throwIfAborted();
      if (error instanceof UsageError) throw error;
      stopped = messageOf(error);
    });

    const run: Replayed = { against, shadow, complete: !stopped, compared, agreed: compared - differences.length };
    forge.addEvent(REPLAYED, Replayed);
    forge.emit({ type: REPLAYED, ...run });
    const agreement = compared > 0 ? run.agreed / compared : 0;
    const passed = run.complete && agreement >= threshold;
    const verdict = passed ? "The replay passes." : `The replay fails${shadow ? ", in shadow only" : ""}.`;
    const text = [
      ...differences.map(({ time, role, was, now }) => `${time}  ${role}: was "${was}", now "${now}"`),
      ...(stopped ? [`Stopped with ${exchanges.length - compared} left: ${stopped}`] : []),
      `${run.agreed} of ${compared} decisions agree at ${against.slice(0, 10)}: ${percent(agreement)}, and ${percent(threshold)} is needed.`,
      `${verdict} ${allowance.text}`,
    ].join("\n");
    return {
      ok: passed || shadow,
      passed,
      ...run,
      agreement,
      threshold,
      stopped,
      usd: allowance.usd,
      differences,
      text,
    };
  };
}
