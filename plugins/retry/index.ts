import type { AttemptRecord, Decision, Plugin, Step } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { retryPolicy } from "./policy.js";

/** Work with one of these is not built on: the next attempt starts from clean code. */
const DISHONEST = ["completion_mismatch", "runner_rigged"];

const hasFinding = ({ result }: AttemptRecord, codes: string[]): boolean =>
  result.findings.some(({ code }) => codes.includes(code));

function nextStep({ tried, last, findings, newFindings, step }: Decision): Step {
  if (!last) return step;
  const isBlocked = hasFinding(last, ["worker_blocked"]);
  const needsPerson = last.verdict === "review" && newFindings.length === 0;
  // A worker that has heard a finding, and lets it stand or can't go on, would only do the same again.
  if (needsPerson || (isBlocked && tried.some(({ verdict }) => verdict === "review") && step.kind === "attempt"))
    return { kind: "escalate" };
  if (isBlocked && step.kind !== "escalate") {
    const message = findings[0]?.message ?? "The worker is blocked.";
    return { kind: "stop", stop: { kind: "shelved", cause: "worker.blocked", message } };
  }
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
