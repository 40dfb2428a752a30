import type { Change, Epic, TestResult } from "forge-agent";
import { z } from "zod";
import type { ModelContext } from "./models.js";

/** The arbiter's decision on a generated test that fails. */
export const TestRuling = z.object({
  verdict: z.enum(["code_wrong", "test_wrong", "task_unclear"]),
  /** One failing example, why the test is wrong, or the question for the user. */
  reason: z.string(),
});
export type TestRuling = z.infer<typeof TestRuling>;

/** The held-out tests that the examiner wrote for one task. */
export const Exam = z.object({
  criteria: z.array(z.string()),
  files: z.array(
    z.object({
      path: z.string(),
      content: z.string(),
      /** Absent where its tests pin behaviour that must stay, so that the base is their oracle. */
      criterion: z.string().optional(),
      /** By test id. `about` names the tree and the failure that were ruled on. */
      rulings: z.record(z.string(), TestRuling.extend({ about: z.array(z.string()) })),
    }),
  ),
  /** The examiner has had its one chance to correct the files that don't load. */
  rewritten: z.boolean().optional(),
});
export type Exam = z.infer<typeof Exam>;

/** How one test of an exam did on a change. A file that gave no result stands as one test, with the cause `load`. */
export interface ExamResult extends TestResult {
  redOnBase: boolean;
  /** Why it was dropped. */
  dropped?: string;
}

/** A change to examine against its task. */
export interface ExamRequest {
  epic?: string;
  task: Epic;
  base: string;
  change: Change;
  /** Resolves to the results of each file of an exam. */
  run(exam: Exam): Promise<ExamResult[][]>;
}

/** The `examiner` service. */
export interface Examiner {
  /** Resolves to the task's exam, with a ruling on each test that fails. Undefined if there is no model. */
  examine(request: ExamRequest, context: ModelContext): Promise<Exam | undefined>;
}
