import type { Tried } from "../host/hooks.js";
import type { Built } from "../schema/attempt.js";
import type { SizeBudget, Subtask } from "../schema/epic.js";
import type { Finding } from "../schema/receipt.js";

export interface SubtaskState {
  subtask: Subtask;
  budget: SizeBudget;
  splits: number;
  /** The oversize attempt that this subtask was split from. */
  draft?: Tried;
  tried: Tried[];
  /** Attempts whose worker ended and whose proof did not. */
  unproven: { attempt: Tried["attempt"]; built: Built; wasInconclusive?: boolean }[];
  /** The findings that its workers have been told of. */
  heard: Finding[];
  conflicts: number;
  /** It was sent back with no attempt left, and got one more. */
  hadExtraAttempt?: boolean;
  /** The attempt whose work is on the epic's branch. */
  gathered?: string;
  /** Set once the work was sent back, or resumed. */
  reopened?: {
    /** Attempts before this index no longer count as answers. */
    after: number;
    findings: Finding[];
    /** The commit that holds the work to continue from, and the head of the epic's branch that it lies on. */
    from?: string;
    startedOn?: string;
    /** Set where that work is the epic's combined tree: the target's tip under it. */
    repairBase?: string;
  };
}

export const freshState = (subtask: Subtask, budget: SizeBudget): SubtaskState => ({
  subtask,
  budget,
  splits: 0,
  tried: [],
  unproven: [],
  heard: [],
  conflicts: 0,
});

/** A conflict isn't the worker's fault, and a lint error is no failed try. This many of each use no attempt. */
const FREE_CONFLICTS = 3;
const FREE_LINT_REPAIRS = 2;
const LINT_CODES = ["lint", "types", "format"];

export const has = (tried: Tried | undefined, code: string): boolean =>
  tried?.result.findings.some((finding) => finding.code === code) ?? false;

export const blocking = (findings: readonly Finding[]): Finding[] =>
  findings.filter(({ severity }) => severity !== "note");

export const roundsOf = ({ tried }: SubtaskState): number => Math.max(0, ...tried.map(({ attempt }) => attempt.number));

function failsOnlyLint({ verdict, result }: Tried): boolean {
  const failures = result.findings.filter(({ severity }) => severity === "fail");
  return verdict === "fail" && failures.every(({ code }) => LINT_CODES.includes(code));
}

export function attemptsLeft(state: SubtaskState, max: number): number {
  const lintRounds = new Set(state.tried.filter(failsOnlyLint).map(({ attempt }) => attempt.number)).size;
  const free =
    Math.min(state.conflicts, FREE_CONFLICTS) +
    Math.min(lintRounds, FREE_LINT_REPAIRS) +
    Number(state.hadExtraAttempt ?? false);
  return max + free - roundsOf(state);
}

/** The attempts that answer the subtask as it now stands. */
export const answers = ({ tried, reopened }: SubtaskState): Tried[] => tried.slice(reopened?.after ?? 0);

const rank = ({ verdict }: Tried): number => ["pass", "review", "fail"].indexOf(verdict);

/** Chosen by the proof, then the later round, then the smaller diff. */
export function best(tried: readonly Tried[]): Tried | undefined {
  const lines = ({ result }: Tried) => result.size?.lines ?? Number.MAX_SAFE_INTEGER;
  return tried.toSorted((a, b) => rank(a) - rank(b) || b.attempt.number - a.attempt.number || lines(a) - lines(b))[0];
}

/** The attempt that came nearest to passing: of those that were proven, the one with the fewest findings. */
export function nearest(tried: readonly Tried[]): Tried | undefined {
  const faults = (one: Tried) =>
    one.result.receipt && !has(one, "empty_diff") ? blocking(one.result.findings).length : Number.MAX_SAFE_INTEGER;
  return tried.toSorted((a, b) => rank(a) - rank(b) || faults(a) - faults(b) || b.attempt.number - a.attempt.number)[0];
}

export const lastOf = (state: SubtaskState): Tried | undefined =>
  best(answers(state).filter(({ attempt }) => attempt.number === roundsOf(state)));

/** What the next attempt has to fix. */
export function openFindings(state: SubtaskState): Finding[] {
  const latest = lastOf(state)?.result.findings ?? [];
  const isRepeated = (one: Finding) => latest.some(({ code, message }) => code === one.code && message === one.message);
  return blocking([...latest, ...(state.reopened?.findings ?? []).filter((one) => !isRepeated(one))]);
}

/** Wording and line numbers change from one attempt to the next, so a finding is known by its code and file. */
export const notAmong = (known: readonly Finding[], findings: readonly Finding[]): Finding[] =>
  findings.filter(({ code, file }) => !known.some((other) => other.code === code && other.file === file));

/** The attempts whose work is on the epic's branch. */
export const gatheredAttempts = (states: readonly SubtaskState[]): Tried[] =>
  states.flatMap(({ tried, gathered }) => tried.filter(({ attempt }) => attempt.id === gathered));
