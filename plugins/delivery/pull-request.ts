import { EpicStopped, type Plugin } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { watchHost } from "./follow/watch-host.js";
import { branchMoved, publish } from "./pulls/publish.js";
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

    // A new plan starts from the target, so its work would lack what people have committed.
    forge.hooks.plan.tapPromise({ name: NAME, stage: STAGE.first }, async ({ epic, oversize }) => {
      const { remote, target = "" } = current()?.context ?? {};
      const theirs = oversize ? undefined : remote?.tipOf(epic.id);
      const others = (theirs && (await remote?.listOthersCommits(theirs, target))) || [];
      if (others.length > 0) throw branchMoved(epic.id, "and a new plan would lose them");
    });

    forge.hooks.next.tap({ name: NAME, stage: STAGE.first }, ({ epic, step }) => {
      const { record } = find(epic.id) ?? {};
      const message = record?.round && step.kind === "attempt" ? describeSpentBudget(forge, record) : undefined;
      if (message) throw new EpicStopped({ kind: "shelved", cause: "budget.revisions_spent", message });
    });

    forge.hooks.conclude.tapPromise(NAME, async (conclusion, { signal }) => {
      const { round } = find(conclusion.epic)?.record ?? {};
      const isRefused = conclusion.findings().some(({ severity }) => severity === "fail");
      if (round?.kind !== "checks" || isRefused) return undefined;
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
