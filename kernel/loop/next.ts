import type { Step, Tried } from "../host/hooks.js";
import type { Stop } from "../schema/events.js";
import type { Finding } from "../schema/receipt.js";
import type { SubtaskState } from "./progress.js";

/** Work with one of these is not built on: the next attempt starts from clean code. */
const TAINTED = ["completion_mismatch", "runner_rigged", "oversize"];
/** A conflict isn't the worker's fault, so this many cost no attempt. */
const FREE_CONFLICTS = 3;

export const has = (tried: Tried | undefined, code: string): boolean =>
  tried?.result.findings.some((finding) => finding.code === code) ?? false;
export const blocking = (findings: readonly Finding[]): Finding[] =>
  findings.filter(({ severity }) => severity !== "note");

export const roundsOf = ({ tried }: SubtaskState): number => Math.max(0, ...tried.map(({ attempt }) => attempt.number));
export const attemptsLeft = (state: SubtaskState, max: number): number =>
  max + Math.min(state.reopened?.conflicts ?? 0, FREE_CONFLICTS) - roundsOf(state);

/** The attempts that answer the subtask as it now stands. */
export const answers = ({ tried, reopened }: SubtaskState): Tried[] => tried.slice(reopened?.after ?? 0);

/** Chosen by the proof, then the later round, then the smaller diff. */
export function best(tried: readonly Tried[]): Tried | undefined {
  const rank = ({ verdict }: Tried) => ["pass", "review", "fail"].indexOf(verdict);
  const lines = ({ result }: Tried) => result.size?.lines ?? Number.MAX_SAFE_INTEGER;
  return tried.toSorted((a, b) => rank(a) - rank(b) || b.attempt.number - a.attempt.number || lines(a) - lines(b))[0];
}

export const lastOf = (state: SubtaskState): Tried | undefined =>
  best(answers(state).filter(({ attempt }) => attempt.number === roundsOf(state)));

/** What the next attempt has to mend. */
export const openFindings = (state: SubtaskState): Finding[] =>
  blocking([...(lastOf(state)?.result.findings ?? []), ...(state.reopened?.findings ?? [])]);

/** What the kernel does next with a subtask that has no passing attempt, unless a `next` tap says otherwise. */
export function defaultStep(state: SubtaskState, start: string, left: number): Step {
  const last = lastOf(state);
  const findings = openFindings(state);
  const ends = (reason: Stop): Step => ({ kind: "stop", stop: { ...reason, findings } });
  if (has(last, "worker_blocked"))
    return ends({
      kind: "shelved",
      cause: "worker.blocked",
      message: findings[0]?.message ?? "The worker is blocked.",
    });
  if (left > 0) {
    const isSound =
      last &&
      last.verdict === "fail" &&
      !TAINTED.some((code) => has(last, code)) &&
      !last.result.findings.some(({ severity }) => severity === "review");
    return { kind: "attempt", role: "worker", count: 1, from: isSound ? last.result.commit : start };
  }
  const why = findings[0]?.message ?? "";
  if (has(last, "oversize"))
    return ends({
      kind: "escalated",
      cause: "redecompose.oversize_stuck",
      message: `${state.subtask.id} stays too large. ${why}`,
      advice: "Give the epic smaller subtasks, or raise quality_gates and requeue it.",
    });
  return ends({
    kind: "shelved",
    cause: "attempts.exhausted",
    message: `${state.subtask.id} used all its attempts under this plan (${roundsOf(state)}). ${why}`,
  });
}
