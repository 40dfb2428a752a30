import { AsyncParallelHook, AsyncSeriesBailHook, AsyncSeriesHook, AsyncSeriesWaterfallHook } from "tapable";
import { z } from "zod";
import type { Change } from "../git/change.js";
import { type Attempt, type AttemptResult, WorkerReport } from "../schema/attempt.js";
import { Epic, Intake, type Size, SizeBudget, type Subtask, Subtasks } from "../schema/epic.js";
import type { Outcome, PluginEvent } from "../schema/events.js";
import {
  Criterion,
  FileLines,
  Finding,
  NotChecked,
  type OldTest,
  type Receipt,
  type Verdict,
} from "../schema/receipt.js";
import type { Conclusion, Examination } from "./proof.js";
import type { Site } from "./site.js";

/** The second argument of every tap. `emit` adds the current epic and subtask to an event. */
export interface TapContext {
  signal: AbortSignal;
  emit(event: PluginEvent): void;
  /** The id of the current epic. */
  epic?: string;
}

/** The input of the `plan` hook: an epic's subtasks and size budget so far. */
export interface Plan {
  epic: Epic;
  /** What the user left out of `epic`. The first plan fixes it, so that no worker's diff can influence it. */
  intake?: Intake;
  /** The commit to plan against. */
  base: string;
  /** Left empty, the epic is one subtask. */
  subtasks: Subtask[];
  budget: SizeBudget;
  /** What planners tell later roles, by title. */
  notes: Record<string, string>;
  /** Why an earlier plan or change was given up. */
  findings: Finding[];
  /** Set where only this subtask is planned again, because its diff was too large. `budget` is then a tighter target. */
  oversize?: { subtask: Subtask; lines: number; files: number; commit: string };
}

/** What a worker gets: the attempt, and a worktree with dependencies, variables and services ready. */
export interface Job extends Site {
  attempt: Attempt;
  /**
   * Proves the current files, and returns the findings that block them, or with `notes` all. It uses no attempt, and
   * checks no claim.
   */
  check(options?: { notes?: boolean }): Promise<Finding[]>;
  /** Saves the current files with this report. They are the attempt's result if what the worker ends with doesn't pass. */
  keep(report: WorkerReport): Promise<void>;
  /** Returns a tree of the current files, formatted with the project's formatter. The worktree isn't changed. */
  formatted(): Promise<string>;
}

/** An epic's combined tree, proven on the target's tip. */
export interface Proven {
  epic: Epic;
  subtasks: Subtask[];
  notes: Record<string, string>;
  target: string;
  /** The target's tip, and the one commit on top of it that would land. */
  base: string;
  commit: string;
  branch: string;
  change: Change;
  size: Size;
  receipt: Receipt;
  /** The attempts whose work it holds. */
  attempts: AttemptRecord[];
  /** What reviewers objected to before the last repair. */
  objections: Finding[];
}

/** An attempt that has been judged. */
export interface AttemptRecord {
  subtask: string;
  attempt: Omit<Attempt, "epic" | "subtask" | "prompt" | "built">;
  verdict: Verdict;
  result: AttemptResult;
}

/** What happens next to a subtask. It is the answer of the `next` hook. */
export const Step = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("attempt"), role: z.string(), count: z.number().int().min(1).max(8), from: z.string() }),
  // For a subtask that the work integrated before it has made needless. Refused once it has had an attempt.
  z.object({ kind: z.literal("skip") }),
  // Takes the best attempt to a person. Refused unless `canEscalate`.
  z.object({ kind: z.literal("escalate") }),
  z.object({ kind: z.literal("replan"), findings: z.array(Finding).optional() }),
  z.object({
    kind: z.literal("stop"),
    stop: z.looseObject({ kind: z.string(), cause: z.string(), message: z.string() }),
  }),
]);
export type Step = z.infer<typeof Step>;

/** The input of the `next` hook: where a subtask stands, and the step that is planned for it. */
export interface Decision {
  epic: Epic;
  subtask: Subtask;
  base: string;
  tried: AttemptRecord[];
  /** The best attempt of the last round, unless the work was sent back since. */
  last?: AttemptRecord;
  /** What the next attempt has to fix. */
  findings: Finding[];
  /** Those of `findings` that no worker has been told of yet. */
  newFindings: Finding[];
  /** True if there is work that needs only a person's approval to land. */
  canEscalate: boolean;
  attemptsLeft: number;
  plansLeft: number;
  step: Step;
}

/** The input of the `prompt` hook: the parts of one role's prompt. */
export interface Prompt {
  role: string;
  epic?: Epic;
  subtask?: Subtask;
  /** The commit that the role works on. */
  commit?: string;
  /** The commit whose instructions hold. Default: where `commit` leaves the target branch. */
  base?: string;
  budget?: SizeBudget;
  notes?: Record<string, string>;
  findings?: Finding[];
  /** The work so far, and whether the worktree still holds it. */
  earlier?: { diff: string; kept: boolean };
  sections: { title: string; text: string }[];
}

/** Old tests that a change rewrites or removes. It holds nothing that a worker wrote. */
export interface TestChanges {
  /** As the user wrote it. */
  epic: Epic;
  /** The acceptance criteria, those that intake wrote included. A ruling names the one that its test falls under. */
  criteria: string[];
  /** The commit that has the tests as they were. */
  base: string;
  tests: OldTest[];
}

/** The input of the `learn` hook: how an epic ended, and its attempts. */
export interface EpicEnd {
  epic: Epic;
  outcome: Outcome;
  /** Every attempt of this plan, rejected ones too. */
  tried: AttemptRecord[];
  subtasks: Subtask[];
  receipt?: Receipt;
}

const Review = z.union([
  z.array(Finding).transform((findings) => ({ findings, not_checked: [] as NotChecked[], reviewed: false })),
  z.object({
    findings: z.array(Finding),
    not_checked: z.array(NotChecked).default([]),
    /** True where a model read the change. */
    reviewed: z.boolean().default(false),
  }),
]);

const Examined = z.object({
  findings: z.array(Finding.extend({ check: z.string().optional() })).default([]),
  not_checked: z.array(NotChecked).default([]),
});

const Merged = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("landed"), commit: z.string() }),
  z.object({ kind: z.literal("pending"), url: z.string() }),
]);

interface Signatures {
  plan: Plan;
  build: Job;
  examine: Examination;
  conclude: Conclusion;
  waive: TestChanges;
  review: Proven;
  merge: Proven;
  learn: EpicEnd;
  select: Epic[];
  next: Decision;
  prompt: Prompt;
  approve: Proven;
}

/** Each hook's kind, and what its taps may answer. `stage` hooks put each tap in the journal. */
export const HOOKS = {
  plan: {
    kind: AsyncSeriesWaterfallHook,
    stage: true,
    answer: z
      .object({ intake: Intake, subtasks: Subtasks, budget: SizeBudget, notes: z.record(z.string(), z.string()) })
      .partial(),
  },
  build: { kind: AsyncSeriesBailHook, stage: false, answer: WorkerReport },
  examine: { kind: AsyncParallelHook, stage: false, answer: Examined },
  conclude: {
    kind: AsyncSeriesHook,
    stage: false,
    answer: Examined.extend({
      red_to_green: z.array(z.string()).default([]),
      criteria: z.array(Criterion).default([]),
      held_out: z.string().optional(),
      unexecuted: z.array(FileLines).default([]),
    }),
  },
  // One for each test in turn. `quote` holds the words of the task that require its change; without one, `why` says why not.
  waive: {
    kind: AsyncSeriesBailHook,
    stage: true,
    answer: z.object({
      rulings: z.array(z.object({ quote: z.string(), criterion: z.string(), why: z.string() }).partial()),
    }),
  },
  review: { kind: AsyncParallelHook, stage: true, answer: Review },
  merge: { kind: AsyncSeriesBailHook, stage: true, answer: Merged },
  learn: { kind: AsyncSeriesHook, stage: true, answer: z.unknown() },
  select: { kind: AsyncSeriesWaterfallHook, stage: false, answer: z.array(Epic) },
  next: { kind: AsyncSeriesWaterfallHook, stage: false, answer: z.object({ step: Step }) },
  prompt: {
    kind: AsyncSeriesWaterfallHook,
    stage: false,
    answer: z.object({ sections: z.array(z.object({ title: z.string(), text: z.string() })) }),
  },
  approve: {
    kind: AsyncSeriesBailHook,
    stage: false,
    answer: z.object({ wait: z.string(), cause: z.string().optional() }),
  },
} as const;

export type HookName = keyof typeof HOOKS;
export type InputOf<Name extends HookName> = Signatures[Name];
export type AnswerOf<Name extends HookName> = z.output<(typeof HOOKS)[Name]["answer"]>;

// biome-ignore lint/suspicious/noConfusingVoidType: a tap may have no return statement
type Reply<Name extends HookName> = z.input<(typeof HOOKS)[Name]["answer"]> | undefined | void;
type TapName = string | { name: string; stage?: number; before?: string };

/** The hooks as a plugin sees them: it can tap, but not call. A tap that answers nothing changes nothing. */
export type Hooks = {
  [Name in HookName]: {
    tap(name: TapName, tap: (input: InputOf<Name>, context: TapContext) => Reply<Name>): void;
    tapPromise(name: TapName, tap: (input: InputOf<Name>, context: TapContext) => Promise<Reply<Name>>): void;
  };
};
