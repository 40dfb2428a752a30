import type { Edits, Repository } from "../git/repository.js";
import type { Stop } from "../schema/events.js";
import { type Finding, isSameTest } from "../schema/receipt.js";
import { attemptRef } from "./attempt.js";
import { type EpicRun, stop } from "./epic-run.js";
import { integratedAttempts, lastAttempt, notAmong } from "./subtask-state.js";
import { questionOutcome } from "./talk.js";

/** Reopens a subtask so that a worker fixes the findings. Throws an escalation if only a person can clear them. */
export async function requestRepair(
  run: EpicRun,
  findings: Finding[],
  /**
   * `areNew` is true if no worker has been told of the findings. By default, it is worked out from their codes and
   * files.
   */
  repair: { base: string; from: string; areNew?: boolean },
): Promise<void> {
  const { plan, host } = run;
  const fails = findings.some(({ severity }) => severity === "fail");
  const unknown = findings.find(({ severity }) => severity === "unknown");
  if (!fails && unknown) {
    const message = `The change could not be judged. ${unknown.message}`;
    throw stop({ kind: "error", cause: "proof.unknown", message, findings });
  }
  const named = plan.subtasks.find(({ subtask }) => findings.some((one) => one.subtask === subtask.id));
  const state = named ?? plan.subtasks.find(({ subtask }) => subtask.id === plan.lastIntegrated);
  if (!state) throw stop(escalation(run, findings));

  const reported = plan.subtasks.flatMap((one) => one.reported);
  const escalated = integratedAttempts(plan.subtasks).flatMap(({ result }) => result.findings);
  const forWorker = findings.filter(({ needs_person }) => !needs_person);
  const hasNewFindings = repair.areNew ?? notAmong([...reported, ...escalated], forWorker).length > 0;
  const hasAttempt = run.attemptsLeft(state) > 0;
  // An objection that comes after the last attempt still gets one repair.
  const getsExtraAttempt = !hasAttempt && !state.hadExtraAttempt && (hasNewFindings || fails);
  const workerMayClear = hasNewFindings && (hasAttempt || getsExtraAttempt) && plan.approval?.head !== plan.head;
  if (!fails && !workerMayClear) throw stop(escalation(run, findings));

  const from = await addRequestedTests(host.repository, repair.from, findings);
  await host.repository.git(["update-ref", attemptRef(run.epic.id, "repair"), from]);
  run.record({
    type: "subtask_reopened",
    subtask: state.subtask.id,
    findings: forWorker,
    repair: { base: repair.base, from },
    extra_attempt: getsExtraAttempt || undefined,
  });
}

/** Commits the test files that the findings carry on top of `commit`, and returns the commit to repair. */
async function addRequestedTests(repository: Repository, commit: string, findings: Finding[]): Promise<string> {
  const tests: Edits = Object.assign({}, ...findings.map((one) => one.tests));
  if (Object.keys(tests).length === 0) return commit;
  const tree = await repository.edit(commit, tests);
  return repository.commit(tree, [commit], "Add the tests that the review asks for");
}

function escalation({ plan, progress }: EpicRun, findings: Finding[]): Stop {
  const questions = findings.flatMap(({ question }) => question ?? []);
  if (questions.length > 0) return { ...questionOutcome("review", questions), findings, commit: plan.head };
  const [first, ...others] = findings;
  const doubt = progress.rulings?.find(
    ({ test, why }) => why && first?.waivable?.some((one) => isSameTest(one, test)),
  )?.why;
  const sentences = [
    "A person must decide.",
    first?.message,
    others.length > 0 && `(And ${others.length} more.)`,
    doubt && `The task doesn't clearly require that: ${doubt}`,
    ...plan.subtasks.map(
      (one) => lastAttempt(one)?.result.findings.find(({ code }) => code === "worker_blocked")?.message,
    ),
  ];
  const isOnlyLarge = findings.every(({ code }) => code === "oversize");
  return {
    kind: "escalated",
    cause: isOnlyLarge ? "redecompose.oversize_stuck" : "review.needs_person",
    message: sentences.filter(Boolean).join(" "),
    findings,
    commit: plan.head,
  };
}
