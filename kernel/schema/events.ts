import { z } from "zod";
import { Attempt, AttemptResult, WorkerOutput } from "./attempt.js";
import { Epic, Intake, SizeBudget, Subtask } from "./epic.js";
import { Finding, NotChecked, OldTest, Receipt, Verdict } from "./receipt.js";

export const OutcomeKind = z.enum(["done", "escalated", "shelved", "shelved_by_redteam", "abandoned_pending", "error"]);
export type OutcomeKind = z.infer<typeof OutcomeKind>;

/** Every way to end but `done`. */
export const Stop = z.object({
  kind: OutcomeKind.exclude(["done"]),
  cause: z.string(),
  message: z.string(),
  /** What the user can do next. */
  advice: z.string().optional(),
  /** The findings behind it; with `commit`, what an approval would waive. */
  findings: z.array(Finding).optional(),
  commit: z.string().optional(),
  url: z.string().optional(),
  /** What the user is asked. The epic is `escalated` until an `epic_answered` request. */
  question: z.string().optional(),
});
export type Stop = z.infer<typeof Stop>;

/** How an epic ended, and why. */
export const Outcome = Stop.extend({ kind: OutcomeKind, branch: z.string().optional() });
export type Outcome = z.infer<typeof Outcome>;

const event = <T extends string, S extends z.ZodRawShape>(type: T, meaning: string, shape: S) =>
  z.object({ type: z.literal(type), ...shape }).describe(meaning);
const [text, count, findings] = [z.string(), z.number(), z.array(Finding)];
const words = text.trim().min(1);

const request = <T extends string, S extends z.ZodRawShape>(type: T, meaning: string, shape: S) =>
  event(type, meaning, { ...shape, source: text.optional() });

/** Work that was offered for merging, as it now stands. `proven` is the last of its commits that Forge proved. */
const OfferedWork = z.object({ base: text, head: text, proven: text.optional() });
/** The journal may not know the epic, since another clone may have built it. */
const offeredEpic = { spec: Epic, intake: Intake.optional() };

/** What any process may ask of the engine. `source` says who asked; journals of release 0.1.0 lack it. */
export const Request = z.discriminatedUnion("type", [
  request("epic_queued", "An epic from outside the backlog file was queued.", { spec: Epic }),
  request("epic_approved", "A person approved one commit and its findings.", { commit: text, findings }),
  request("epic_rejected", "A person rejected the change. A worker continues from it.", { note: text.optional() }),
  request("epic_requeued", "A person asked for a fresh start; with `keep`, for new attempts on the work so far.", {
    note: text.optional(),
    keep: z.boolean().optional(),
    spec: Epic.optional(),
  }),
  request("epic_answered", "A person answered the epic's question. It is ignored if none is open.", { answer: words }),
  request("epic_told", "A person added a note to the epic's task; with `question`, as the answer to it.", {
    note: words,
    question: text.optional(),
  }),
  request(
    "revision_requested",
    "Work that waits to be merged is proven again. With findings, a worker gets it first.",
    {
      ...offeredEpic,
      work: OfferedWork,
      findings,
      notes: z.record(text, text),
    },
  ),
  request("offer_closed", "Work no longer waits to be merged. If the target lacks it, the epic ends as `otherwise`.", {
    ...offeredEpic,
    work: OfferedWork.optional(),
    otherwise: Stop,
  }),
  request("epic_cancelled", "A person stopped the epic. It is shelved, with its work on its branch.", {
    spec: Epic.optional(),
    branch: text.optional(),
  }),
  request("epic_reverted", "A person undid a landed epic, which is now shelved.", { spec: Epic, commit: text }),
  request("run_paused", "The run was paused, so nothing new starts.", { reason: text.optional() }),
  request("run_resumed", "The run was resumed.", {}),
]);
export type Request = z.infer<typeof Request> & { epic?: string };

/** Where a person made a request. A plugin's source is `plugin:NAME`. */
export type PersonSource = "cli" | "tui" | "dashboard";

export const KernelEvent = z.discriminatedUnion("type", [
  ...Request.options,
  event("run_started", "An engine took the lease.", { target: text, isolation: text, worker: text }),
  event("run_finished", "The engine released the lease.", { ok: z.boolean(), reason: text.optional() }),
  event("journal_recovered", "A damaged journal was set aside, and this one started.", {
    kept_as: text,
    message: text,
  }),
  event("backlog_unreadable", "The backlog was saved with an error. The last valid version is used.", {
    message: text,
  }),
  event("epic_started", "An epic was started.", { spec: Epic, target: text, base: text }),
  event("epic_outcome", "An epic ended. Each start has exactly one outcome.", Outcome.shape),
  event("node_enter", "A stage began, or with `plugin`, one tap of it.", { node: text, plugin: text.optional() }),
  event("node_exit", "A stage or a tap ended.", {
    node: text,
    plugin: text.optional(),
    ms: count,
    error: text.optional(),
  }),
  event("task_understood", "Intake filled in what the user left out of the epic.", { intake: Intake }),
  event("plan_made", "The plan to build; with `subtask`, the pieces that replace that subtask.", {
    base: text,
    subtasks: z.array(Subtask),
    budget: SizeBudget,
    notes: z.record(text, text),
  }),
  event("plan_dropped", "The plan was given up for a new one.", { findings }),
  event("work_resumed", "After `reject` or `unshelve`, the work so far was put on the target's tip.", {
    base: text,
    head: text,
    subtasks: z.array(z.object({ id: text, from: text, findings, repair: z.boolean() })),
  }),
  event("fan_out", "Subtasks started in parallel.", { workers: count }),
  event("attempt_started", "A worker is about to run.", {
    attempt: Attempt.omit({ epic: true, subtask: true, prompt: true, built: true }),
  }),
  event("attempt_built", "The worker ended, and its commit is saved.", { id: text, built: WorkerOutput }),
  event("attempt_interrupted", "The worker was cut off. The next attempt starts from its files.", {
    id: text,
    commit: text,
  }),
  event("attempt_finished", "The attempt was judged.", { id: text, verdict: Verdict, result: AttemptResult }),
  event("test_changes_ruled", "Whether the task requires these old tests to change. `quote` holds its words that do.", {
    rulings: z.array(
      z.object({ test: OldTest, quote: text.optional(), criterion: text.optional(), why: text.optional() }),
    ),
  }),
  event("subtask_gathered", "A subtask's work joined the epic's branch.", { id: text, head: text, branch: text }),
  event("subtask_reopened", "Work went back to a worker; with `repair`, as the epic's combined tree.", {
    findings,
    repair: z.object({ base: text, from: text }).optional(),
    extra_attempt: z.boolean().optional(),
  }),
  event("merge_baseline", "The combined tree was proven against the target's tip.", { receipt: Receipt }),
  event("review_finished", "The reviewers answered.", { head: text, findings, not_checked: z.array(NotChecked) }),
  event("merge_started", "A proven commit is about to land.", { receipt: Receipt }),
  event("landing_checked", "A commit that names an epic, and had no receipt, was proven.", { receipt: Receipt }),
  event("merge_rollback", "A landing was cancelled. The target is unchanged.", { reason: text }),
  event("diff_preflight_reject", "An attempt was over its size budget.", {
    lines: count,
    files: count,
    budget: SizeBudget,
  }),
  event("redecompose_budget_consumed", "An oversize subtask was split again.", { splits: count, budget: SizeBudget }),
  event("lines_changed_measurement_failed", "An attempt's size could not be measured.", { error: text }),
  event("completion_mismatch", "A worker's claim was false.", { worker: text, model: text.optional(), message: text }),
  event("subtask_result_contract_violation", "A worker or executor gave a malformed answer.", { message: text }),
  event("epic_outcome_lie_prevented", "A merge was reported that git doesn't show.", { commit: text, message: text }),
  event("epic_outcome_kind_invalid", "A plugin asked for an outcome that it may not give.", { kind: text }),
  event("plugin_failed", "A tap or a listener failed.", { plugin: text, hook: text, message: text }),
]);
export type KernelEvent = z.infer<typeof KernelEvent>;

/** Under FORGE_STRICT_OUTCOMES=1, each of these makes the run exit 1. */
export const HONESTY_INVARIANTS: readonly string[] = [
  "epic_outcome_lie_prevented",
  "completion_mismatch",
  "subtask_result_contract_violation",
];

export type Scope = { epic?: string; subtask?: string };
/** An event as a plugin emits it. */
export type PluginEvent = { type: string; [field: string]: unknown } & Scope;
/** An event as the journal holds it. */
export type JournalEvent = PluginEvent & { seq: number; time: string };
/** One of the kernel's events, as the journal holds it. */
export type Recorded<T extends KernelEvent["type"] = KernelEvent["type"]> = Extract<KernelEvent, { type: T }> &
  Scope & { seq: number; time: string };

const kernelTypes = new Set<string>(KernelEvent.options.map((option) => option.shape.type.value));
/** Whether an event is one that only the kernel writes. */
export const isKernelEvent = (event: { type: string }): event is Recorded => kernelTypes.has(event.type);
/** Whether an event has this type. It narrows the event's fields for TypeScript. */
export const isEvent = <T extends KernelEvent["type"]>(event: { type: string }, type: T): event is Recorded<T> =>
  event.type === type;
