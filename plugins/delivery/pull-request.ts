import { EpicStopped, type Plugin } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { watchHost } from "./follow/watch-host.js";
import { noteTips, requireOnlyOwnCommits, requireUnmoved } from "./pulls/branch-guard.js";
import { publish } from "./pulls/publish.js";
import { checkPushedTests } from "./pulls/pushed-tests.js";
import { describeSpentBudget } from "./pulls/rounds.js";
import { DELIVERY, ISSUE_LABEL, PULL_REQUESTS } from "./settings.js";

const NAME = "pull-request";

export default {
  name: NAME,
  apiVersion: 1,
  description: "With `delivery: pr`, opens a pull request for each proven epic, and revises it until it is merged.",
  settings: [DELIVERY, PULL_REQUESTS, ISSUE_LABEL],
  apply(forge) {
    const usesPulls = forge.setting(DELIVERY) === "pr";
    const current = watchHost(forge);
    if (!usesPulls) return;

    /** The running epic as the user wrote it, and its record. */
    const find = (id = "") => {
      const { context } = current() ?? {};
      const epic = context?.statuses.get(id)?.spec;
      return context && epic && { context, epic, record: context.records.read(epic) };
    };

    forge.hooks.plan.tapPromise({ name: NAME, stage: STAGE.first }, async ({ epic, oversize }) => {
      const { context } = current() ?? {};
      if (!context || oversize) return;
      await requireOnlyOwnCommits(context, epic.id);
      noteTips(context, epic.id);
    });

    // No attempt is paid for that could not be pushed, or that is over the limit.
    forge.hooks.next.tapPromise({ name: NAME, stage: STAGE.first }, async ({ epic, step }) => {
      const found = step.kind === "attempt" && find(epic.id);
      if (!found) return;
      requireUnmoved(found.context, found.epic);
      const message = found.record.round && describeSpentBudget(forge, found.record);
      if (message) throw new EpicStopped({ kind: "shelved", cause: "budget.revisions_spent", message });
      // Saved first, so that a try which is killed still counts. A round has been counted already.
      if (!found.record.round) await current()?.save(epic.id, { hasWorked: true });
    });

    forge.hooks.conclude.tapPromise(NAME, async (conclusion, { signal }) => {
      const { round } = find(conclusion.epic)?.record ?? {};
      const isRefused = conclusion.findings().some(({ severity }) => severity === "fail");
      if (!round || isRefused) return undefined;
      return { findings: await checkPushedTests(forge, round, conclusion, signal) };
    });

    forge.hooks.merge.tapPromise(NAME, async (proven) => {
      const follower = current();
      const found = find(proven.epic.id);
      if (!follower || !found) throw new Error("no run is following the git host");
      return follower.inTurn(async () => {
        await follower.fetch();
        return { kind: "pending", url: await publish(found.context, found.epic, proven) };
      });
    });
  },
} satisfies Plugin;
