import type { Plugin } from "forge-agent";
import type { AdviceRequest } from "#kernel";

const BY_CAUSE: Record<string, (request: AdviceRequest) => string> = {
  "approval.branch_changed": ({ branch }) =>
    `To keep the change to ${branch}, prove it with \`forge verify --head ${branch}\` and merge it yourself. To land only Forge's work, rename that branch, then approve.`,
  "backlog.changed": () => "Nothing. Forge continues with the current backlog.",
  "backlog.removed": () => "Nothing. To continue it, put it back in the backlog.",
  "dependency.awaits_approval": () => "Approve that epic. This one lands after it.",
  "epic_pipeline.timeout": () => "Raise timeouts.epic, then run Forge again. Finished work is kept.",
  "landing.absent": ({ epic, target }) =>
    `Merge that commit into ${target}, or build the epic again with \`forge requeue ${epic}\`.`,
  "landing.unverified": ({ epic }) =>
    `\`forge approve ${epic}\` proves that commit as this epic. \`forge requeue ${epic}\` builds the epic instead.`,
  "merge.lie_prevented": () => "Fix or disable that plugin, then run Forge again.",
  "merge.pending": () => "Merge it there. The next run sees that it has landed.",
  "merge.unanswered": () => "Take local-merge out of `disable`, then run Forge again.",
  "target.already_has_work": () => "Take the epic out of the backlog, or requeue it.",
  "target.unproven_merge": () => "Fix or revert that commit.",
  "target.task_changed": ({ epic }) => `Run \`forge requeue ${epic}\` to build the new version, or undo the edit.`,
};

const INTENDED_TEST_CHANGE = "An epic's `changes_tests` allows such a change in advance.";

/** By the code of the first finding that a person has to decide on. */
const HINTS: Record<string, string> = {
  untested_change:
    "If the change is meant to alter no behaviour, give the epic the kind refactor, test, docs or chore.",
  test_changed: INTENDED_TEST_CHANGE,
  test_lost: INTENDED_TEST_CHANGE,
};

function advise(request: AdviceRequest): string {
  const { epic, kind, cause = "", commit, question, findings = [] } = request;
  const specific = Object.hasOwn(BY_CAUSE, cause) ? BY_CAUSE[cause] : undefined;
  if (specific) return specific(request);
  if (question) {
    const answer = `Answer with \`forge answer ${epic} TEXT\`.`;
    return commit ? `${answer} If the branch is right as it is, run \`forge approve ${epic}\`.` : answer;
  }
  if (kind === "escalated" && commit) {
    const decide = `Review the branch, then run \`forge approve ${epic}\` or \`forge reject ${epic} --note TEXT\`.`;
    const hint = HINTS[findings[0]?.code ?? ""];
    return hint ? `${decide} ${hint}` : decide;
  }
  if (kind === "escalated") return `Fix the problem above, then run \`forge requeue ${epic}\`.`;
  if (kind === "error") return "Fix the problem above, then run Forge again. Finished work is kept.";
  if (kind === "abandoned_pending") return "Run Forge again to resume it.";
  return `Make the epic clearer in the backlog, or give it new attempts with \`forge backlog unshelve ${epic}\`.`;
}

export default {
  name: "advice",
  apiVersion: 1,
  description: "Says what you can do next about an epic that isn't done.",
  required: true,
  apply(forge) {
    forge.provide("advice", () => advise);
  },
} satisfies Plugin;
