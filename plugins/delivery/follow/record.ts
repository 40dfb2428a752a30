import { Epic, type JournalEvent } from "forge-agent";
import { z } from "zod";
import { compareTasks, digest, Intake, isCloseTo, isKernelEvent, Outcome, taskDigest } from "#kernel";

export const PENDING = "merge.pending";
export const CLOSED = "pull_request.closed";
const TASK_CHANGED = "target.task_changed";
export const BRANCH_MOVED = "pull_request.branch_moved";

/** An error or a kill may not recur, so an epic gets this many tries that cost something before fresh clones leave it alone. */
const MAX_PAID_ERRORS = 3;

const texts = z.array(z.string()).default([]);

/** One revision of a pull request, from the feedback that starts it to its answer. */
const Round = z.object({
  id: z.string(),
  kind: z.enum(["comments", "checks", "conflict"]),
  /** The pull request's latest commit when it started, and the target's commit under that. */
  head: z.string(),
  base: z.string(),
  /** The keys of its feedback, which count as handled once it is answered. */
  items: texts,
  /** A check of the pull request's own had failed on `head`, so the round may edit no test. */
  hasFailedCheck: z.boolean().optional(),
  /** Where to answer. "" is the pull request's own conversation. */
  threads: texts,
  /** Written before the push, so that it can still be posted after a crash. With no commit, nothing changed. */
  result: z.object({ commit: z.string().optional(), summary: z.string() }).optional(),
  /** It stopped without a push, and has said so. An approval or an answer may still finish it. */
  stopped: z.boolean().optional(),
});
export type Round = z.infer<typeof Round>;

/** What every clone must know of an epic, so that none repeats another's work. */
export const EpicRecord = z.object({
  /** The digest of the task's words, which tells an edit from a reused id, and that of all that it asks for. */
  task: z.string(),
  version: z.string(),
  /** A digest can't show that two titles are close. */
  title: z.string().optional(),
  /** The epic itself, if it isn't in the backlog file. */
  epic: Epic.optional(),
  intake: Intake.optional(),
  /** What maintainers have added to the task. */
  additions: z.array(z.object({ text: z.string(), question: z.string().optional() })).default([]),
  /** The keys of the comments, checks and conflicts that have been dealt with. */
  handled: texts,
  /** How it last ended. Absent while it is queued or running. */
  outcome: Outcome.pick({ kind: true, cause: true, message: true, advice: true, question: true }).optional(),
  /** Its current try has cost something. If that never gets an outcome, the run was killed. */
  hasWorked: z.boolean().optional(),
  paidErrors: z.number().default(0),
  /** The last commit that Forge pushed, or was about to. */
  commit: z.string().optional(),
  /** Its held-out tests, encrypted. */
  sealed: z.string().optional(),
  pull: z.object({ number: z.number(), url: z.string() }).optional(),
  /** An earlier pull request from the same branch, whose end doesn't bind this work. */
  superseded: z.number().optional(),
  /** The kernel was asked to look for the work on the target, and else to end the epic with this cause. */
  closedAs: z.string().optional(),
  rounds: z.number().default(0),
  usd: z.number().default(0),
  round: Round.optional(),
  /** It has landed, and that has been reported, so there is nothing more to follow. */
  finished: z.boolean().optional(),
});
export type EpicRecord = z.infer<typeof EpicRecord>;

/** `version` leaves out what the kernel does when it asks whether an epic is the same work. */
function identify(epic: Epic): Pick<EpicRecord, "task" | "version" | "title"> {
  const { priority, depends_on, kind = "feature", ...work } = epic;
  const fields = Object.entries(work).filter(([, value]) => value !== undefined);
  return { task: taskDigest(epic), version: digest([kind, fields.sort()]), title: epic.title };
}

/** The comments that an earlier task handled were about that task, so they stay handled. */
export const newRecord = (epic: Epic, earlier?: EpicRecord): EpicRecord =>
  EpicRecord.parse({
    ...identify(epic),
    handled: earlier?.handled,
    superseded: earlier?.pull?.number ?? earlier?.superseded,
  });

const isSameTask = ({ task, title }: EpicRecord, epic: Epic): boolean =>
  compareTasks(task, epic) !== "other" || (title !== undefined && isCloseTo(title, epic.title));

/** An id that is used again for another task starts a new record. */
export const recordFor = (epic: Epic, record?: EpicRecord): EpicRecord =>
  record && isSameTask(record, epic) ? record : newRecord(epic, record);

export const isEdited = (record: EpicRecord, epic: Epic): boolean => record.version !== identify(epic).version;

export const isFromPerson = ({ source }: { source?: string }): boolean => !(source?.startsWith("plugin:") ?? true);

type Ending = Pick<Outcome, "kind" | "cause">;

/** Whether the next run in the same clone tries again by itself. */
export const isTemporary = ({ kind, cause }: Ending): boolean =>
  kind === "error" || kind === "abandoned_pending" || cause === "merge.dirty_checkout";

/** The run's budget is no fault of the epic's, and the next run has a new one. */
const mayPass = (outcome: Ending): boolean => isTemporary(outcome) || outcome.cause === "budget.run_spent";

/** Whether the work was cut off, and has tries left. */
export function isUnfinished({ outcome, hasWorked, paidErrors }: EpicRecord): boolean {
  if (outcome) return mayPass(outcome) && paidErrors < MAX_PAID_ERRORS;
  return !hasWorked || paidErrors + 1 < MAX_PAID_ERRORS;
}

/** Whether the kernel has looked for the work since the pull request ended this way, and would only say the same again. */
export function isSettled(record: EpicRecord, epic: Epic, ending: string): boolean {
  const { closedAs, outcome } = record;
  if (closedAs !== ending || !outcome || outcome.kind === "done" || outcome.cause === PENDING) return false;
  return outcome.cause === TASK_CHANGED ? !isEdited(record, epic) : !isUnfinished(record);
}

/** Whether a round's work waits for an approval or an answer, and could still be pushed onto `head`. */
export const isRoundWaiting = ({ round, outcome }: EpicRecord, head: string): boolean =>
  round?.head === head && outcome?.kind === "escalated" && outcome.cause !== BRANCH_MOVED;

/** Whether a round ended without a push, in a way that starting it again from `head` would not change. */
export function hasRoundStopped(round: Round, outcome: Ending, head: string): boolean {
  if (outcome.cause === BRANCH_MOVED) return head === round.head;
  return !mayPass(outcome) && outcome.cause !== PENDING;
}

/** Whether a clone that knows the epic only from its record may start it. */
export const mayStart = (record: EpicRecord, epic: Epic): boolean =>
  isEdited(record, epic) ? record.outcome?.cause !== CLOSED : !record.commit && isUnfinished(record);

function withAddition(record: EpicRecord, text: string, question?: string): EpicRecord {
  const isKnown = record.additions.some((one) => one.text === text && one.question === question);
  return isKnown ? record : { ...record, additions: [...record.additions, { text, question }] };
}

/** A person who sends the epic back lifts every limit. After a closed pull request, they ask for a new one. */
function restarted(record: EpicRecord, keepsRound: boolean): EpicRecord {
  const { outcome, pull, round } = record;
  const isOver =
    outcome && (outcome.cause === CLOSED || outcome.kind === "done" || outcome.cause.startsWith("target."));
  const forgotten = isOver && { pull: undefined, commit: undefined, superseded: pull?.number, finished: undefined };
  const fresh = { outcome: undefined, hasWorked: undefined, paidErrors: 0, rounds: 0, usd: 0 };
  return { ...record, ...forgotten, ...fresh, round: keepsRound && !isOver ? round : undefined };
}

function ended(record: EpicRecord, { kind, cause, message, advice, question, url }: Outcome): EpicRecord {
  // An epic that only waits for another has no state of its own to record.
  if (cause.startsWith("dependency.")) return record;
  const outcome = { kind, cause, message, advice, question };
  const paidErrors = record.paidErrors + Number(mayPass(outcome) && record.hasWorked === true);
  // Of a pull request that release 0.1.0 opened, the journal has only the URL.
  const number = cause === PENDING && record.commit && Number(url?.match(/\/(\d+)$/)?.[1]);
  const pull = record.pull ?? (url && number ? { number, url } : undefined);
  return { ...record, outcome, paidErrors, pull, hasWorked: undefined };
}

function started(earlier: EpicRecord, epic: Epic): EpicRecord {
  const record = recordFor(epic, earlier);
  const { outcome, hasWorked, paidErrors, closedAs } = record;
  // The last try got no outcome, so it hasn't been counted.
  const counted = { ...record, paidErrors: paidErrors + Number(hasWorked === true), hasWorked: undefined };
  const current = isEdited(record, epic) ? restarted(counted, false) : counted;
  return { ...current, ...identify(epic), outcome: undefined, closedAs: outcome ? undefined : closedAs };
}

/** Returns the record after one of the epic's events. An event that changes nothing returns the same object. */
export function applyEvent(record: EpicRecord, event: JournalEvent): EpicRecord {
  if (event.type === "model_call") {
    const usd = record.round && !event.estimate ? Number(event.usd ?? 0) : 0;
    // What is spent after the outcome, as on a lesson, belongs to no try.
    return { ...record, hasWorked: record.outcome ? undefined : true, usd: record.usd + usd };
  }
  if (!isKernelEvent(event)) return record;
  switch (event.type) {
    case "epic_started":
      return started(record, event.spec);
    case "merge_started":
      // Release 0.1.0 kept no records, and its receipts have no digest.
      return event.receipt.task_digest ? record : { ...record, commit: event.receipt.head ?? undefined };
    case "epic_queued":
      return isFromPerson(event) ? restarted(record, false) : record;
    case "attempt_started":
      return { ...record, hasWorked: true };
    case "task_understood":
      return { ...record, intake: event.intake };
    case "epic_told":
      return withAddition(record, event.note, event.question);
    case "epic_answered":
      return { ...withAddition(record, event.answer, record.outcome?.question), outcome: undefined };
    case "epic_requeued":
    case "epic_rejected": {
      if (!isFromPerson(event)) return { ...record, outcome: undefined };
      const again = restarted(record, event.type === "epic_rejected" || event.keep === true);
      return event.note ? withAddition(again, event.note) : again;
    }
    case "epic_approved":
    case "revision_requested":
      return { ...record, outcome: undefined, closedAs: undefined };
    case "offer_closed":
      return { ...record, outcome: undefined, round: undefined, closedAs: event.otherwise.cause };
    case "epic_cancelled":
      return {
        ...record,
        outcome: { kind: "shelved", cause: "epic.cancelled", message: "It was cancelled." },
        hasWorked: undefined,
      };
    case "epic_outcome":
      return ended(record, event);
    default:
      return record;
  }
}
