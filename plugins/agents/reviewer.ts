import { type Plugin, setting, type TapContext } from "forge-agent";
import { z } from "zod";
import type { ViewDefinition } from "#kernel";
import { OpinionSchema, requireApprovalIfUnreadable, toFindings } from "./opinion.js";
import { buildReviewPrompt } from "./review-prompt.js";
import { getTeamLevel } from "./team.js";
import { poll, VOTING } from "./voting.js";

const PANEL = setting(
  "reviewer.panel",
  z.number().int().min(1).max(9).optional().describe("Opinions on each change. Unset: 1, or 3 in the strict profile."),
);
const ALARM_AFTER = setting(
  "reviewer.alarm_after",
  z
    .number()
    .int()
    .positive()
    .default(25)
    .describe("Approvals in a row, with no finding, after which a person is asked to look at one."),
);

const TOO_LONG = { what: "review", why: "the change is too long for the reviewer's model, which read only a part" };

/** How many changes in a row the reviewer has approved with no finding. */
const STREAK: ViewDefinition<number> = {
  name: "reviewer_streak",
  version: 1,
  keys: ({ type }) => (type === "reviewer_answered" || type === "reviewer_alarm" ? ["streak"] : []),
  reduce: (streak = 0, { approve, findings }) => (approve && findings === 0 ? streak + 1 : 0),
};

export default {
  name: "reviewer",
  apiVersion: 1,
  description: "A model reads each proven change against its epic. It can add findings, but not remove them.",
  needs: ["models", "roles"],
  settings: [PANEL, ALARM_AFTER, VOTING],
  apply(forge) {
    const streak = forge.view(STREAK);
    forge.addEvent(
      "reviewer_answered",
      z
        .object({ approve: z.boolean(), findings: z.number(), asked: z.number() })
        .describe("The reviewer, or its panel, answered."),
    );
    forge.addEvent("reviewer_alarm", z.object({ streak: z.number() }).describe("The reviewer approves everything."));
    requireApprovalIfUnreadable(forge, "reviewer");

    forge.hooks.review.tapPromise("reviewer", async (proven, tap) => {
      if (!(await getTeamLevel(forge))) return [];
      const { prompt, unread } = await buildReviewPrompt(forge, proven);
      const context: TapContext = {
        ...tap,
        emit(event) {
          if (event.type === "prompt_shortened") unread.splice(0, Infinity, TOO_LONG);
          tap.emit(event);
        },
      };
      const samples = forge.setting(PANEL) ?? (forge.has("profile") ? (await forge.use("profile")).reviewers : 1);
      const { winner, answers, asked, unanimous } = await poll(
        forge,
        { role: "reviewer", prompt, schema: OpinionSchema },
        { samples, keyOf: ({ approve }) => `${approve}` },
        context,
      );
      // Without a readable answer from an arbiter, an objection wins.
      const arbitrate = async () =>
        (forge.has("arbiter") && (await (await forge.use("arbiter"))(proven, answers, context))) ||
        answers.find(({ approve }) => !approve);
      const opinion = unanimous ? winner : await arbitrate();
      if (opinion)
        context.emit({ type: "reviewer_answered", approve: opinion.approve, findings: opinion.findings.length, asked });
      return {
        findings: toFindings(opinion, "review_objection"),
        not_checked: unread,
        reviewed: opinion !== undefined,
      };
    });

    forge.hooks.approve.tap("reviewer", (_, { emit }) => {
      const approved = streak.get("streak") ?? 0;
      if (approved < forge.setting(ALARM_AFTER)) return undefined;
      const wait = `the reviewer has approved ${approved} changes in a row without a finding. Check that it still reads them.`;
      emit({ type: "reviewer_alarm", streak: approved, notice: `alarm: ${wait}` });
      return forge.config.approval.mode === "auto" ? undefined : { wait, cause: "reviewer_alarm" };
    });
  },
} satisfies Plugin;
