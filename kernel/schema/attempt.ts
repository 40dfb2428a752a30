import { z } from "zod";
import { Claim, Epic, Size, SizeBudget, Subtask } from "./epic.js";
import { Demands, Finding, Receipt } from "./receipt.js";

/** The tokens and dollars that model calls used. */
export const Usage = z.object({
  input_tokens: z.number().default(0),
  output_tokens: z.number().default(0),
  /** Null where the rate is unknown. */
  usd: z.number().nullable().default(null),
  /** The dollars rest on an assumed rate. */
  estimated: z.boolean().optional(),
});
export type Usage = z.infer<typeof Usage>;

/** A worker's answer. Its files are read from the worktree, whatever it says about them. */
export const WorkerReport = Claim.extend({
  model: z.string().optional(),
  usage: Usage.optional(),
  /** For a worker that reads `epic_told` events while it runs: the `seq` up to which it was given them. */
  heard: z.number().optional(),
  /** Why the worker has nothing to claim. The attempt fails with this finding, and the rest is not read as a claim. */
  no_claim: z.object({ code: z.string(), message: z.string() }).optional(),
});
export type WorkerReport = z.input<typeof WorkerReport>;

/** What a worker produced. If there is no `claim`, `failure` says why. */
export const WorkerOutput = z.object({
  commit: z.string(),
  claim: Claim.optional(),
  failure: Finding.optional(),
  heard: z.number().optional(),
  model: z.string().optional(),
  usage: Usage.optional(),
});
export type WorkerOutput = z.infer<typeof WorkerOutput>;

/** One unit of work. It holds no path, key or journal, so it can run on another machine. */
export const Attempt = z.object({
  id: z.string(),
  epic: Epic,
  subtask: Subtask,
  /** Counts from 1 within the subtask. Candidates that run side by side share a number. */
  number: z.number(),
  /** The commit that the work is measured and proven against. */
  base: z.string(),
  /** The commit that the worker starts from. */
  from: z.string(),
  role: z.string(),
  worker: z.string(),
  prompt: z.string(),
  /** The prompt holds the user's notes and answers up to the event with this `seq`. */
  heard: z.number().optional(),
  /** `whole`: the result is the epic's combined tree, so all that is asked of an epic is asked of it. */
  gates: z.object({ size: SizeBudget, demands: Demands, whole: z.boolean(), seconds: z.number() }),
  /** Set when the worker has run already, and only the proof is left. */
  built: WorkerOutput.optional(),
});
export type Attempt = z.infer<typeof Attempt>;

/** What a worker built, with its size, receipt and findings. */
export const AttemptResult = WorkerOutput.extend({
  size: Size.optional(),
  /** Absent where the attempt was turned down before the proof. */
  receipt: Receipt.optional(),
  findings: z.array(Finding),
});
export type AttemptResult = z.infer<typeof AttemptResult>;
