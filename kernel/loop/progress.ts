import type { Tried } from "../host/hooks.js";
import { digest } from "../journal/cache.js";
import type { Built } from "../schema/attempt.js";
import type { Epic, SizeBudget, Subtask } from "../schema/epic.js";
import { isKernelEvent, type JournalEvent, type Recorded } from "../schema/events.js";
import type { Finding, NotChecked, Receipt } from "../schema/receipt.js";

export interface SubtaskState {
  subtask: Subtask;
  budget: SizeBudget;
  splits: number;
  tried: Tried[];
  /** Attempts whose worker ended and whose proof did not. */
  unproven: { attempt: Tried["attempt"]; built: Built; wasInconclusive?: boolean }[];
  /** The attempt whose work is on the epic's branch. */
  gathered?: string;
  /** Set once the work was sent back. Attempts before `after` no longer count as answers. */
  reopened?: { after: number; findings: Finding[]; repair?: { base: string; from: string }; conflicts: number };
}

/** Where an epic stands: a pure function of its events. */
export interface Progress {
  spec?: Epic;
  plansDropped: number;
  /** Why the last plan or change was given up. */
  carried: Finding[];
  plan?: {
    /** `head` is `base` with the gathered work. */
    base: string;
    head: string;
    notes: Record<string, string>;
    subtasks: SubtaskState[];
    started: Record<string, Tried["attempt"]>;
    lastGathered?: string;
    branch?: string;
    review?: { head: string; findings: Finding[]; not_checked: NotChecked[] };
    approval?: { head: string; waivers: Finding[] };
    /** The proven commits that were handed to the `merge` hook. */
    merging: Receipt[];
  };
}

export const NO_PROGRESS: Progress = { plansDropped: 0, carried: [] };

/** Order and dependencies can change without changing what is to be built. */
export const isSameWork = (a: Epic, b: Epic): boolean =>
  digest({ ...a, priority: 0, depends_on: [] }) === digest({ ...b, priority: 0, depends_on: [] });

export function advance(progress: Progress, event: JournalEvent): Progress {
  if (!isKernelEvent(event)) return progress;
  switch (event.type) {
    case "epic_started":
      return progress.spec && !isSameWork(progress.spec, event.spec)
        ? { ...NO_PROGRESS, spec: event.spec }
        : { ...progress, spec: event.spec };
    case "epic_queued":
    case "epic_reverted":
      return NO_PROGRESS;
    case "epic_requeued":
    case "epic_rejected":
      return {
        ...NO_PROGRESS,
        carried: event.note ? [{ check: "person", code: "note_from_user", severity: "fail", message: event.note }] : [],
      };
    case "plan_dropped":
      return { spec: progress.spec, plansDropped: progress.plansDropped + 1, carried: event.findings };
    case "plan_made": {
      if (event.subtask !== undefined) break;
      const subtasks = event.subtasks.map((subtask) => ({
        subtask,
        budget: event.budget,
        splits: 0,
        tried: [],
        unproven: [],
      }));
      return {
        ...progress,
        plan: { base: event.base, head: event.base, notes: event.notes, subtasks, started: {}, merging: [] },
      };
    }
  }
  return progress.plan ? { ...progress, plan: advancePlan(progress.plan, event) } : progress;
}

type PlanState = NonNullable<Progress["plan"]>;

function advancePlan(plan: PlanState, event: Recorded): PlanState {
  const state = plan.subtasks.find(({ subtask }) => subtask.id === event.subtask);
  const update = (change: Partial<SubtaskState>) => ({
    ...plan,
    subtasks: plan.subtasks.map((other) => (other === state ? { ...other, ...change } : other)),
  });
  switch (event.type) {
    case "review_finished":
      return { ...plan, review: { head: event.head, findings: event.findings, not_checked: event.not_checked } };
    case "merge_started":
      return { ...plan, merging: [event.receipt, ...plan.merging].slice(0, 8) };
    case "epic_approved": {
      const earlier = plan.approval?.head === event.commit ? plan.approval.waivers : [];
      return { ...plan, approval: { head: event.commit, waivers: [...earlier, ...event.findings] } };
    }
    case "attempt_started":
      return { ...plan, started: { ...plan.started, [event.attempt.id]: event.attempt } };
  }
  if (!state) return plan;
  const attempt = plan.started["id" in event ? event.id : ""];
  switch (event.type) {
    case "plan_made":
      return { ...plan, subtasks: split(plan.subtasks, state, event.subtasks, event.budget) };
    case "attempt_built":
      return attempt ? update({ unproven: [...state.unproven, { attempt, built: event.built }] }) : plan;
    case "attempt_finished": {
      // An attempt that couldn't be judged costs nothing: it is proven again, not built again.
      if (!attempt) return plan;
      if (event.verdict === "unknown") {
        const isMachines = event.result.findings.some(({ code }) => code === "proof_unavailable");
        // Where the proof ran twice and showed nothing, the work may be the cause, and a worker starts afresh.
        const again = (one: SubtaskState["unproven"][number]) =>
          one.attempt.id !== event.id || isMachines
            ? one
            : one.wasInconclusive
              ? []
              : { ...one, wasInconclusive: true };
        return update({ unproven: state.unproven.flatMap(again) });
      }
      const tried = { subtask: state.subtask.id, attempt, verdict: event.verdict, result: event.result };
      return update({
        tried: [...state.tried, tried],
        unproven: state.unproven.filter((other) => other.attempt.id !== event.id),
      });
    }
    case "subtask_gathered":
      return {
        ...update({ gathered: event.id }),
        base: state.reopened?.repair?.base ?? plan.base,
        head: event.head,
        branch: event.branch,
        lastGathered: state.subtask.id,
      };
    case "subtask_reopened": {
      const conflicts =
        (state.reopened?.conflicts ?? 0) + Number(event.findings.some(({ code }) => code === "merge_conflict"));
      return update({
        gathered: undefined,
        unproven: [],
        reopened: { after: state.tried.length, findings: event.findings, repair: event.repair, conflicts },
      });
    }
    default:
      return plan;
  }
}

/** The pieces wait for what the whole waited for, and what waited for the whole waits for them all. */
function split(states: SubtaskState[], whole: SubtaskState, pieces: Subtask[], budget: SizeBudget): SubtaskState[] {
  return states.flatMap((state): SubtaskState | SubtaskState[] => {
    const { depends_on } = state.subtask;
    if (state === whole)
      return pieces.map((piece) => ({
        subtask: { ...piece, depends_on: [...depends_on, ...piece.depends_on] },
        budget,
        splits: whole.splits + 1,
        tried: [],
        unproven: [],
      }));
    const rewired = depends_on.flatMap((id) => (id === whole.subtask.id ? pieces.map((piece) => piece.id) : id));
    return { ...state, subtask: { ...state.subtask, depends_on: rewired } };
  });
}
