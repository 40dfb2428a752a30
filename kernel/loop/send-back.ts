import type { Finding } from "../schema/receipt.js";
import { attemptRef } from "./attempt.js";
import { type EpicRun, stop } from "./epic-run.js";
import { attemptsLeft, lastOf } from "./next.js";

const OTHER_KINDS = "If it is meant to change no behaviour, give it the kind refactor, test, docs or chore.";

/** Sends the epic's combined work back to a worker, or to a person where only they can clear it. */
export async function sendBack(
  run: EpicRun,
  findings: Finding[],
  repair: { base: string; from: string },
): Promise<void> {
  const { plan, host } = run;
  const unknown = findings.filter(({ severity }) => severity === "unknown");
  const fails = findings.some(({ severity }) => severity === "fail");
  if (!fails && unknown[0])
    throw stop({
      kind: "error",
      cause: "proof.unknown",
      message: `The change could not be judged. ${unknown[0].message}`,
      findings,
    });
  const named = plan.subtasks.find(({ subtask }) => findings.some((one) => one.subtask === subtask.id));
  const state = named ?? plan.subtasks.find(({ subtask }) => subtask.id === plan.lastGathered);
  const wasRefusedBefore = plan.subtasks.some(({ tried, gathered }) =>
    tried.some(({ attempt, verdict }) => attempt.id === gathered && verdict === "review"),
  );
  const needsPerson =
    !fails &&
    (wasRefusedBefore ||
      plan.approval?.head === plan.head ||
      !state ||
      attemptsLeft(state, host.config.quality_gates.max_attempts) <= 0);
  const hints = [
    findings[0]?.code === "untested_change" && OTHER_KINDS,
    ...plan.subtasks.map((one) => lastOf(one)?.result.findings.find(({ code }) => code === "worker_blocked")?.message),
  ];
  if (needsPerson || !state)
    throw stop({
      kind: "escalated",
      cause: "review.needs_person",
      message: ["A person must decide.", findings[0]?.message, ...hints].filter(Boolean).join(" "),
      findings,
      commit: plan.head,
    });
  const tests = Object.assign({}, ...findings.map((one) => one.tests));
  const tree = Object.keys(tests).length > 0 && (await host.repository.edit(repair.from, tests));
  const from = tree
    ? await host.repository.commit(tree, [repair.from], "Add the tests that the review asks for")
    : repair.from;
  await host.repository.git(["update-ref", attemptRef(run.epic.id, "repair"), from]);
  run.record({ type: "subtask_reopened", subtask: state.subtask.id, findings, repair: { base: repair.base, from } });
}
