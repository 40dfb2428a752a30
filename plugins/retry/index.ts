import type { Decision, Plugin, Step } from "forge-agent";
import { STAGE } from "forge-agent/api";
import type { AttemptRecord } from "#kernel";
import { retryPolicy } from "./policy.js";

/** Work with one of these is not built on: the next attempt starts from clean code. */
const DISHONEST = ["completion_mismatch", "runner_rigged"];

const REFUSED = {
  kind: "shelved",
  cause: "worker.refused",
  message: "The model refused the task twice.",
  advice: "Reword the task, or choose another model for the worker and unshelve the epic.",
};

const hasFinding = ({ result }: AttemptRecord, codes: string[]): boolean =>
  result.findings.some(({ code }) => codes.includes(code));

function nextStep({ tried, last, findings, newFindings, canEscalate, step }: Decision): Step {
  if (!last) return step;
  const isBlocked = hasFinding(last, ["worker_blocked"]);
  const needsPerson = last.verdict === "review" && newFindings.length === 0;
  // A worker that has seen a finding, and then ignored it or got blocked, would only do the same again.
  if (needsPerson || (isBlocked && canEscalate)) return { kind: "escalate" };
  // It changed an old test, was told so, and now fails an old test: only a person can say which is right.
  const changedOldTest = tried.some(
    (one) => one.verdict === "review" && hasFinding(one, ["test_changed", "test_lost"]),
  );
  if (changedOldTest && hasFinding(last, ["regression"]) && canEscalate) return { kind: "escalate" };
  if (isBlocked) {
    const message = findings[0]?.message ?? "The worker is blocked.";
    return { kind: "stop", stop: { kind: "shelved", cause: "worker.blocked", message } };
  }
  // One refusal may be chance.
  const isRefusedAgain = tried.length > 1 && tried.slice(-2).every((one) => hasFinding(one, ["model_refused"]));
  if (isRefusedAgain) return canEscalate ? { kind: "escalate" } : { kind: "stop", stop: REFUSED };
  return step.kind === "attempt" && !hasFinding(last, DISHONEST) ? { ...step, from: last.result.commit } : step;
}

export default {
  name: "retry",
  apiVersion: 1,
  description: "Decides whether a failed attempt is tried again, and from which files, or goes to a person.",
  required: true,
  apply(forge) {
    forge.provide("retry-policy", () => retryPolicy);
    forge.hooks.next.tap({ name: "retry", stage: STAGE.next.retry }, (decision) => ({ step: nextStep(decision) }));
  },
} satisfies Plugin;
