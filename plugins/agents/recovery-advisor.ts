import { type Plugin, type Step, setting } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { getTeamLevel, lastRound } from "./team.js";

const RETRIES = setting(
  "orphan_branch.max_retries",
  z.number().int().nonnegative().default(2).describe("How many times to retry a branch after a failed merge."),
);

const Advice = z.object({ action: z.enum(["split", "restyle", "give_up"]), advice: z.string() });

export default {
  name: "recovery-advisor",
  apiVersion: 1,
  description: "Decides whether to split, rework or give up on work that passed alone but failed to merge.",
  needs: ["models"],
  settings: [RETRIES],
  apply(forge) {
    forge.addEvent(
      "recovery_advised",
      Advice.describe("The recovery advisor decided what to do about a failed merge."),
    );
    const readAdvice = (epic: string, subtask?: string) => {
      const events = [...forge.journal.events({ epic })];
      const sincePlan = events.slice(
        events.findLastIndex(({ type }) => type === "plan_made" || type === "work_resumed"),
      );
      return sincePlan.filter((event) => event.type === "recovery_advised" && event.subtask === subtask);
    };

    forge.hooks.next.tapPromise(
      { name: "recovery-advisor", stage: STAGE.next.recovery },
      async ({ epic, subtask, base, tried, findings, plansLeft, step }, context) => {
        const failedToMerge =
          lastRound(tried).some(({ verdict }) => verdict === "pass") &&
          findings.some(({ check, severity }) => severity === "fail" && ["merge", "proof"].includes(check));
        if (!failedToMerge || !(await getTeamLevel(forge))) return undefined;
        const giveUp = (message: string): Step => ({
          kind: "stop",
          stop: { kind: "shelved", cause: "merge.given_up", message },
        });
        if (readAdvice(epic.id, subtask.id).length >= forge.setting(RETRIES))
          return { step: giveUp("Its merges failed more often than orphan_branch.max_retries allows.") };
        const answer = await (await forge.use("models")).ask(
          { role: "recovery-advisor", prompt: { epic, subtask, commit: base, findings }, schema: Advice },
          context,
        );
        if (!answer) return undefined;
        context.emit({ type: "recovery_advised", ...answer, notice: `recovery: ${answer.action}. ${answer.advice}` });
        if (answer.action === "give_up")
          return { step: giveUp(`The merge failed, and the recovery advisor gave up: ${answer.advice}`) };
        const adviceFindings = [
          { check: "recovery-advisor", code: "merge_failed", severity: "fail" as const, message: answer.advice },
        ];
        return {
          step: answer.action === "split" && plansLeft > 0 ? { kind: "replan", findings: adviceFindings } : step,
        };
      },
    );

    forge.hooks.prompt.tap("recovery-advisor", ({ role, epic, subtask, findings = [], sections }) => {
      const advised = role === "worker" && epic && findings.length > 0 && readAdvice(epic.id, subtask?.id).at(-1);
      if (advised) sections.push({ title: "Advice on the failed merge", text: `${advised.advice}` });
    });
  },
} satisfies Plugin;
