import type { Forge } from "forge-agent";
import type { ModelContext, Question } from "forge-agent/api";
import type { z } from "zod";
import { DeadlineExceeded, withDeadline, withInnermostDeadlinePaused } from "#kernel";
import { RequestRefused } from "#shared";

/**
 * Asks about held-out tests. One tap may ask several times, so each question has a deadline of its own. Resolves to
 * undefined where asking again would not help. An outage throws.
 */
export async function askInConfidence<Value>(
  forge: Forge,
  question: Question & { schema: z.ZodType<Value> },
  context: ModelContext,
): Promise<Value | undefined> {
  const models = await forge.use("models");
  const ask = (signal: AbortSignal) =>
    models.ask({ ...question, confidential: true }, { ...context, signal }).catch((error: unknown) => {
      context.signal.throwIfAborted();
      const cause = signal.aborted ? signal.reason : error;
      if (!(cause instanceof RequestRefused || cause instanceof DeadlineExceeded)) throw error;
      context.emit({ type: "model_answer_unusable", role: question.role, fault: cause.message, answer: "" });
      return undefined;
    });
  return withInnermostDeadlinePaused(() => withDeadline(forge.secondsFor("plugin"), context.signal, ask));
}
