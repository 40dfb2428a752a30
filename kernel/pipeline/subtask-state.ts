import type { AttemptRecord } from "../contracts/hooks.js";
import type { WorkerOutput } from "../schema/attempt.js";
import type { SizeBudget, Subtask } from "../schema/epic.js";
import { type Finding, verdictOf } from "../schema/receipt.js";

export interface SubtaskState {
  subtask: Subtask;
  budget: SizeBudget;
  splits: number;
  /** The oversize attempt that this subtask was split from. */
  draft?: AttemptRecord;
  tried: AttemptRecord[];
  /** Attempts whose worker ended and whose proof did not. */
  unproven: { attempt: AttemptRecord["attempt"]; built: WorkerOutput; wasInconclusive?: boolean }[];
  /** The files of the last worker, if it was interrupted, such as by the budget or an outage. */
  interrupted?: { base: string; commit: string };
  /** The findings that its workers have been told of. */
  reported: Finding[];
  conflicts: number;
  /** It was sent back with no attempt left, and got one more. */
  hadExtraAttempt?: boolean;
  /** The attempt whose work is on the epic's branch. */
  integrated?: string;
  /** Set once the work was sent back, or resumed. */
  reopened?: {
    /** Attempts before this index in `tried` were made before it was reopened. */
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
  reported: [],
  conflicts: 0,
});

export const hasFinding = (tried: AttemptRecord | undefined, code: string): boolean =>
  tried?.result.findings.some((finding) => finding.code === code) ?? false;

export const blocking = (findings: readonly Finding[]): Finding[] =>
  findings.filter(({ severity }) => severity !== "note");

export const countRounds = ({ tried }: SubtaskState): number =>
  Math.max(0, ...tried.map(({ attempt }) => attempt.number));

export const attemptsLeft = (state: SubtaskState, allowed: number): number =>
  allowed + (state.hadExtraAttempt ? 1 : 0) - countRounds(state);

/** The attempts since the subtask was last reopened. */
export const currentAttempts = ({ tried, reopened }: SubtaskState): AttemptRecord[] =>
  tried.slice(reopened?.after ?? 0);

const rank = ({ verdict }: AttemptRecord): number => ["pass", "review", "fail"].indexOf(verdict);

/** Returns the attempt with the best verdict. Ties go to the later round, and then to the smaller diff. */
export function bestAttempt(tried: readonly AttemptRecord[]): AttemptRecord | undefined {
  const lines = ({ result }: AttemptRecord) => result.size?.lines ?? Number.MAX_SAFE_INTEGER;
  return tried.toSorted((a, b) => rank(a) - rank(b) || b.attempt.number - a.attempt.number || lines(a) - lines(b))[0];
}

/** The attempt that came nearest to passing: of those that were proven, the one with the fewest findings. */
export function closestToPassing(tried: readonly AttemptRecord[]): AttemptRecord | undefined {
  const faults = (one: AttemptRecord) =>
    one.result.receipt && !hasFinding(one, "empty_diff")
      ? blocking(one.result.findings).length
      : Number.MAX_SAFE_INTEGER;
  return tried.toSorted((a, b) => rank(a) - rank(b) || faults(a) - faults(b) || b.attempt.number - a.attempt.number)[0];
}

export const lastAttempt = (state: SubtaskState): AttemptRecord | undefined =>
  bestAttempt(currentAttempts(state).filter(({ attempt }) => attempt.number === countRounds(state)));

/** What the next attempt has to fix. */
export function openFindings(state: SubtaskState): Finding[] {
  const latest = lastAttempt(state)?.result.findings ?? [];
  const isRepeated = (one: Finding) => latest.some(({ code, message }) => code === one.code && message === one.message);
  return blocking([...latest, ...(state.reopened?.findings ?? []).filter((one) => !isRepeated(one))]);
}

/** Returns the findings that aren't in `known`. They are compared by code and file, since wording and lines change. */
export const notAmong = (known: readonly Finding[], findings: readonly Finding[]): Finding[] =>
  findings.filter(({ code, file }) => !known.some((other) => other.code === code && other.file === file));

/** The attempts whose work is on the epic's branch. */
export const integratedAttempts = (states: readonly SubtaskState[]): AttemptRecord[] =>
  states.flatMap(({ tried, integrated }) => tried.filter(({ attempt }) => attempt.id === integrated));

/** The work that a person could approve: the best attempt, or after a failed repair, the work that was sent back. */
export function approvableWork(state: SubtaskState): AttemptRecord | undefined {
  const best = bestAttempt(currentAttempts(state));
  if (best?.verdict === "review") return best;
  const { after = 0, findings = [], from, repairBase } = state.reopened ?? {};
  const earlier = bestAttempt(state.tried.slice(0, after));
  if (!best || !earlier || !from || !repairBase || verdictOf(findings) !== "review") return undefined;
  return { ...earlier, attempt: { ...earlier.attempt, base: repairBase }, result: { ...earlier.result, commit: from } };
}
