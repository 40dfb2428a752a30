import type { AttemptRecord } from "../contracts/hooks.js";
import { type Epic, type Intake, isSameWork, questionIn, type Subtask } from "../schema/epic.js";
import { isKernelEvent, type JournalEvent, type Recorded } from "../schema/events.js";
import type { Finding, NotChecked, Receipt } from "../schema/receipt.js";
import { freshState, openFindings, type SubtaskState } from "./subtask-state.js";
import type { Addition } from "./talk.js";

interface Review {
  head: string;
  findings: Finding[];
  not_checked: NotChecked[];
}

/** Where an epic stands: a pure function of its events. */
export interface Progress {
  spec?: Epic;
  intake?: Intake;
  rulings?: Recorded<"test_changes_ruled">["rulings"];
  plansDropped: number;
  /** Why the last plan or change was given up. */
  carried: Finding[];
  /** The findings that the epic last ended with. */
  endedWith?: Finding[];
  landed?: boolean;
  /** The user's answers and notes. They last as long as the task is the same, even through a fresh start. */
  additions: Addition[];
  /** The `seq` of the last addition that a worker must read before the epic lands. */
  mustHear?: number;
  /** The `seq` of its last outcome. */
  endedAt?: number;
  /** The question that waits for an answer. */
  question?: string;
  cancelled?: boolean;
  /** Set from a `reject` or an `unshelve` until the work has been put on the target's tip. */
  resuming?: "rejected" | "shelved";
  /** Set from that request until its plan is made. */
  revision?: Recorded<"revision_requested">;
  /** While this is set, the epic is only looked for on the target, and never built. */
  closedOffer?: Recorded<"offer_closed">;
  /** The epic as it stood when its work was offered, if it has been edited since. */
  offeredSpec?: Epic;
  plan?: {
    /** `head` is `base` with the integrated work. */
    base: string;
    head: string;
    notes: Record<string, string>;
    subtasks: SubtaskState[];
    started: Record<string, AttemptRecord["attempt"]>;
    lastIntegrated?: string;
    branch?: string;
    review?: Review;
    /** The review of the work before its last repair. */
    earlierReview?: Review;
    /** The work that a person rejected. It never lands unchanged without their approval. */
    rejected?: string;
    approval?: { head: string; waivers: Finding[] };
    /** The proven commits that were handed to the `merge` hook. */
    merging: Receipt[];
  };
}

export const NO_PROGRESS: Progress = { plansDropped: 0, carried: [], additions: [] };

export const usersNotes = ({ carried }: Progress): Finding[] => carried.filter(({ code }) => code === "note_from_user");

const noteFromUser = (note?: string): Finding[] =>
  note ? [{ check: "person", code: "note_from_user", severity: "fail", message: note }] : [];

export function advance(progress: Progress, event: JournalEvent): Progress {
  if (!isKernelEvent(event)) return progress;
  switch (event.type) {
    case "epic_started": {
      if (!progress.spec || isSameWork(progress.spec, event.spec))
        return { ...progress, spec: event.spec, question: undefined };
      // A note that was written since the old task ended is for this one.
      const additions = progress.additions.filter(({ seq, question }) => !question && seq > (progress.endedAt ?? 0));
      const carried = progress.plan ? [] : usersNotes(progress);
      return { ...NO_PROGRESS, spec: event.spec, additions, carried };
    }
    case "epic_queued":
    case "epic_reverted":
      return NO_PROGRESS;
    case "epic_requeued":
    case "epic_rejected": {
      const carried = noteFromUser(event.note);
      const keepsWork = progress.plan && !progress.landed && (event.type === "epic_rejected" || event.keep);
      const resuming = event.type === "epic_rejected" ? "rejected" : "shelved";
      const { spec, additions, endedAt } = progress;
      if (!keepsWork) return { ...NO_PROGRESS, spec, additions, endedAt, carried };
      const cleared = { question: undefined, cancelled: false, closedOffer: undefined };
      return { ...progress, ...cleared, plansDropped: 0, rulings: [], carried, resuming };
    }
    case "revision_requested": {
      const { additions, rulings, endedAt, intake = event.intake } = progress;
      const carried = usersNotes(progress);
      return { ...NO_PROGRESS, spec: event.spec, intake, additions, rulings, endedAt, carried, revision: event };
    }
    case "offer_closed": {
      const { spec, plan, intake = event.intake } = progress;
      // The plan was for the old wording, so nothing may continue from it.
      const outdated = spec && plan && !isSameWork(spec, event.spec) && { plan: undefined, offeredSpec: spec };
      return { ...progress, ...outdated, spec: event.spec, intake, cancelled: false, closedOffer: event };
    }
    case "epic_told": {
      const additions = [...progress.additions, { question: event.question, text: event.note, seq: event.seq }];
      return { ...progress, additions, mustHear: event.seq, rulings: [] };
    }
    case "epic_answered":
      return progress.question ? answered(progress, event) : progress;
    case "epic_cancelled":
      return { ...progress, spec: progress.spec ?? event.spec, question: undefined, cancelled: true };
    case "epic_outcome": {
      const { findings, kind, question, seq } = event;
      return { ...progress, endedWith: findings, landed: kind === "done", question, endedAt: seq };
    }
    case "task_understood":
      return { ...progress, intake: event.intake };
    case "test_changes_ruled":
      return { ...progress, rulings: [...(progress.rulings ?? []), ...event.rulings] };
    case "plan_dropped": {
      const { plansDropped } = progress;
      const notes = usersNotes(progress);
      return { ...progress, plan: undefined, plansDropped: plansDropped + 1, carried: [...event.findings, ...notes] };
    }
    case "plan_made": {
      if (event.subtask !== undefined) break;
      const subtasks = event.subtasks.map((subtask) => freshState(subtask, event.budget));
      const plan = { base: event.base, head: event.base, notes: event.notes, subtasks, started: {}, merging: [] };
      return { ...progress, resuming: undefined, revision: undefined, plan };
    }
    case "work_resumed": {
      const rejected = progress.resuming === "rejected" ? event.head : progress.plan?.rejected;
      const plan = progress.plan && { ...resumed(progress.plan, event), rejected };
      return { ...progress, resuming: undefined, plan };
    }
  }
  return progress.plan ? { ...progress, plan: advancePlan(progress.plan, event) } : progress;
}

/** The answer joins the task. An attempt that asked isn't counted, and the next one starts from its files. */
function answered(progress: Progress, { answer, seq }: Recorded<"epic_answered">): Progress {
  const { plan, question } = progress;
  const asks = ({ built }: SubtaskState["unproven"][number]) => questionIn(built.claim) !== undefined;
  const subtasks = (plan?.subtasks ?? []).map((state): SubtaskState => {
    const asker = state.unproven.find(asks);
    // The task has changed, so a finding that a worker has had before is worth another repair.
    if (!asker) return state.integrated ? { ...state, reported: [] } : state;
    const interrupted = { base: asker.attempt.base, commit: asker.built.commit };
    return { ...state, interrupted, unproven: state.unproven.filter((one) => !asks(one)) };
  });
  const wasWorker = plan?.subtasks.some(({ unproven }) => unproven.some(asks));
  return {
    ...progress,
    additions: [...progress.additions, { question, text: answer, seq }],
    mustHear: wasWorker ? seq : progress.mustHear,
    question: undefined,
    rulings: [],
    plan: plan && { ...plan, subtasks, review: undefined },
  };
}

const KEPT_MERGE_OFFERS = 8;

export type PlanState = NonNullable<Progress["plan"]>;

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
      return { ...plan, merging: [event.receipt, ...plan.merging].slice(0, KEPT_MERGE_OFFERS) };
    case "epic_approved": {
      const earlier = plan.approval?.head === event.commit ? plan.approval.waivers : [];
      return { ...plan, approval: { head: event.commit, waivers: [...earlier, ...event.findings] } };
    }
  }
  if (!state) return plan;
  const attempt = plan.started["id" in event ? event.id : ""];
  switch (event.type) {
    case "plan_made":
      return { ...plan, subtasks: split(plan.subtasks, state, event.subtasks) };
    case "attempt_started":
      return {
        ...update({ reported: [...state.reported, ...openFindings(state)] }),
        started: { ...plan.started, [event.attempt.id]: event.attempt },
      };
    case "attempt_built":
      if (!attempt) return plan;
      return update({ interrupted: undefined, unproven: [...state.unproven, { attempt, built: event.built }] });
    case "attempt_interrupted": {
      // Of candidates that were built side by side, a finished one is the better start.
      const hasRival = [...state.unproven, ...state.tried].some((other) => other.attempt.number === attempt?.number);
      return attempt && !hasRival ? update({ interrupted: { base: attempt.base, commit: event.commit } }) : plan;
    }
    case "attempt_finished": {
      if (!attempt) return plan;
      if (event.verdict === "unknown") return update({ unproven: unprovenAfterUnknown(state, event) });
      const tried = { subtask: state.subtask.id, attempt, verdict: event.verdict, result: event.result };
      return update({
        tried: [...state.tried, tried],
        unproven: state.unproven.filter((other) => other.attempt.id !== event.id),
      });
    }
    case "subtask_gathered":
      return {
        ...update({ integrated: event.id }),
        base: state.reopened?.repairBase ?? plan.base,
        head: event.head,
        branch: event.branch,
        lastIntegrated: state.subtask.id,
        // Cleared here, because a repair that changes nothing within the same second has the same commit id.
        review: undefined,
        earlierReview: plan.review ?? plan.earlierReview,
      };
    case "subtask_reopened": {
      const { findings, repair } = event;
      const isConflict = findings.some(({ code }) => code === "merge_conflict");
      return update({
        integrated: undefined,
        unproven: [],
        conflicts: state.conflicts + Number(isConflict),
        hadExtraAttempt: state.hadExtraAttempt || event.extra_attempt,
        reopened: { after: state.tried.length, findings, from: repair?.from, repairBase: repair?.base },
      });
    }
    default:
      return plan;
  }
}

/**
 * An attempt that couldn't be judged costs nothing, and is proven again. After a second proof that ran and showed
 * nothing, the work itself may be the cause, so it is dropped and built again.
 */
function unprovenAfterUnknown(
  { unproven }: SubtaskState,
  { id, result }: Recorded<"attempt_finished">,
): SubtaskState["unproven"] {
  if (result.findings.some(({ code }) => code === "proof_unavailable")) return unproven;
  return unproven.flatMap((one) => {
    if (one.attempt.id !== id) return one;
    return one.wasInconclusive ? [] : { ...one, wasInconclusive: true };
  });
}

/** The unfinished subtasks get all their attempts again. Approvals and reviews were of the old work, and are dropped. */
function resumed(plan: PlanState, { base, head, subtasks: restarts }: Recorded<"work_resumed">): PlanState {
  const subtasks = plan.subtasks.map((state): SubtaskState => {
    const restart = restarts.find(({ id }) => id === state.subtask.id);
    if (!restart) return state;
    const { from, findings, repair } = restart;
    const reopened = { after: 0, findings, from, repairBase: repair ? base : undefined, startedOn: head };
    return { ...freshState(state.subtask, state.budget), reopened };
  });
  const { notes, branch, lastIntegrated } = plan;
  return { base, head, notes, subtasks, branch, lastIntegrated, started: {}, merging: [] };
}

/** Replaces a subtask with its pieces. They inherit its dependencies, and its dependents depend on them all. */
function split(states: SubtaskState[], whole: SubtaskState, pieces: Subtask[]): SubtaskState[] {
  return states.flatMap((state): SubtaskState | SubtaskState[] => {
    const { depends_on } = state.subtask;
    if (state === whole)
      return pieces.map((piece) => ({
        ...freshState({ ...piece, depends_on: [...depends_on, ...piece.depends_on] }, whole.budget),
        splits: whole.splits + 1,
        draft: whole.tried.at(-1),
      }));
    // A skipped subtask has no pieces, so its dependents wait for what it waited for.
    const replacements = pieces.length > 0 ? pieces.map((piece) => piece.id) : whole.subtask.depends_on;
    const rewired = depends_on.flatMap((id) => (id === whole.subtask.id ? replacements : id));
    return { ...state, subtask: { ...state.subtask, depends_on: rewired } };
  });
}
