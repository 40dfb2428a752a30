import type { FindingInput, Forge, Proven } from "forge-agent";
import type { Opinion } from "forge-agent/api";
import { z } from "zod";
import { buildReviewPrompt } from "./review-prompt.js";
import { getTeamLevel, type Level } from "./team.js";

const RawOpinion = z.object({
  approve: z.boolean(),
  findings: z
    .array(
      z.object({
        message: z.string(),
        blocking: z.boolean().default(true),
        file: z.string().nullish(),
        line: z.number().int().nullish(),
        subtask: z.string().nullish(),
      }),
    )
    .default([]),
});

const SelfContradicting = z.looseObject({
  approve: z.literal(true),
  findings: z.array(z.looseObject({})).refine((findings) => findings.some(({ blocking }) => blocking === true)),
});

/** What every reviewing role answers. A finding that is marked as blocking outweighs an approval; an unmarked one doesn't. */
export const OpinionSchema = z.preprocess((given) => {
  const { data } = SelfContradicting.safeParse(given);
  return data ? { ...data, approve: false } : given;
}, RawOpinion);

/**
 * An objection sends the work back to a worker, and a person can overrule it.
 * An opinion that can't be read approves nothing: see `holdUnread`.
 */
export function toFindings(opinion: Opinion | undefined, code: string): FindingInput[] {
  if (!opinion)
    return [
      {
        code: "review_unreadable",
        severity: "note",
        message: "The model's review could not be read, so it approves nothing. Read the change yourself.",
      },
    ];
  const findings = opinion.findings.map(
    ({ message, blocking, file, line, subtask }): FindingInput => ({
      code,
      severity: blocking && !opinion.approve ? "review" : "note",
      message,
      file: file ?? undefined,
      line: line ?? undefined,
      subtask: subtask ?? undefined,
    }),
  );
  if (opinion.approve || findings.some(({ severity }) => severity === "review")) return findings;
  return [
    {
      code,
      severity: "review",
      message: "The change was not approved. Compare it with the epic and the review's notes.",
    },
    ...findings,
  ];
}

/** Requires a person's approval if this plugin's model gave no readable opinion. */
export function requireApprovalIfUnreadable(forge: Forge, plugin: string): void {
  forge.hooks.approve.tap(plugin, ({ receipt }) =>
    receipt.findings.some(({ check, code }) => check === plugin && code === "review_unreadable")
      ? { wait: `the ${plugin}'s answer could not be read.`, cause: "review_unreadable" }
      : undefined,
  );
}

/** Registers a role as a specialist reviewer. It gives one opinion on each change that passes `isNeeded`. */
export function addSpecialistReviewer(
  forge: Forge,
  role: string,
  code: string,
  isNeeded: (proven: Proven, level: Level) => boolean,
): void {
  requireApprovalIfUnreadable(forge, role);
  forge.hooks.review.tapPromise(role, async (proven, context) => {
    const level = await getTeamLevel(forge);
    if (!level || !isNeeded(proven, level)) return [];
    const { prompt } = await buildReviewPrompt(forge, proven);
    return toFindings(await (await forge.use("models")).ask({ role, prompt, schema: OpinionSchema }, context), code);
  });
}
