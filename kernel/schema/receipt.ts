import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { Claim, Kind } from "./epic.js";

/** How a finding affects the verdict. A `note` doesn't. */
export const Severity = z.enum(["fail", "unknown", "review", "note"]);
export type Severity = z.infer<typeof Severity>;

/** The result of a proof. */
export const Verdict = z.enum(["pass", "review", "fail", "unknown"]);
export type Verdict = z.infer<typeof Verdict>;

/** A test of the base that a change rewrites or removes. Without `id`, what the tests of `file` share, such as helpers. */
export const OldTest = z.object({
  id: z.string().optional(),
  file: z.string().optional(),
  line: z.number().int().optional(),
  removed: z.boolean().optional(),
  /** The lines of the test that its rewrite no longer has. */
  lost_lines: z.array(z.string()).optional(),
});
export type OldTest = z.infer<typeof OldTest>;

/** One problem that a proof or a review found. */
export const Finding = z.object({
  check: z.string().default("review"),
  code: z.string(),
  severity: Severity,
  /** What is wrong. */
  message: z.string(),
  /** What a worker should do about it, where that is no use to a person. */
  fix: z.string().optional(),
  file: z.string().optional(),
  line: z.number().int().optional(),
  /** What was seen: a runner's output, a line of code. */
  evidence: z.string().optional(),
  /** The id of the test that it is about. */
  test: z.string().optional(),
  /** The old tests that the task must require to change, for this to need no person. Set only where the proof allows that. */
  waivable: z.array(OldTest).optional(),
  /** In a waiver that no person gave: the words of the task that require the change. */
  quote: z.string().optional(),
  /** No worker can clear it, so it goes straight to a person. */
  needs_person: z.boolean().optional(),
  /** With `needs_person`: what to ask them. Their answer joins the task, and the change is judged again. */
  question: z.string().optional(),
  /** The subtask that should repair it. */
  subtask: z.string().optional(),
  /** Test files, path to text, that the repair starts with. */
  tests: z.record(z.string(), z.string()).optional(),
});
export type Finding = z.infer<typeof Finding>;
/** A finding as a plugin writes it. */
export type FindingInput = z.input<typeof Finding>;

/** Something that a proof did not check, and why. */
export const NotChecked = z.object({ what: z.string(), why: z.string() });
export type NotChecked = z.infer<typeof NotChecked>;

/** One thing that a task demands, with the held-out tests that checked it. */
export const Criterion = z.object({
  text: z.string(),
  result: z.enum(["passed", "failed", "not_checked"]),
  tests: z.array(
    z.object({
      id: z.string(),
      /** A `dropped` test counts against nobody, for the reason in `why`. */
      result: z.enum(["passed", "failed", "dropped"]),
      why: z.string().optional(),
      /** It fails on the base, so it shows what the change adds. */
      red_on_base: z.boolean().optional(),
    }),
  ),
});
export type Criterion = z.infer<typeof Criterion>;

/** Ranges of lines in a file, each with its first and last line. */
export const FileLines = z.object({ file: z.string(), lines: z.array(z.tuple([z.number(), z.number()])) });
export type FileLines = z.infer<typeof FileLines>;

/** A project's commands to set up, build, test, lint and format. */
export const Commands = z.object({
  setup: z.string().optional(),
  build: z.string().optional(),
  test: z.string().optional(),
  lint: z.string().optional(),
  format: z.string().optional(),
});
export type Commands = z.infer<typeof Commands>;

/** What a change is asked to show. It is fixed before the worker starts. */
export const Demands = z.object({
  kind: Kind.nullable().default(null),
  must_pass: z.array(z.string()).default([]),
  changes_tests: z.array(z.string()).default([]),
  mutate: z.boolean().default(false),
  /** The id of the git blob that holds the held-out tests. */
  held_out: z.string().optional(),
});
export type Demands = z.infer<typeof Demands>;

/** The record of one proof: what ran, what it found, and the verdict. */
export const Receipt = z.object({
  version: z.literal(1),
  verdict: Verdict,
  base: z.string(),
  head: z.string().nullable(),
  tree: z.string(),
  tests: z.object({
    passed: z.number(),
    failed: z.number(),
    skipped: z.number(),
    red_to_green: z.array(z.string()),
    preexisting_failures: z.array(z.string()),
    flaky: z.array(z.string()),
  }),
  findings: z.array(Finding),
  not_checked: z.array(NotChecked),
  /** Absent where no held-out test ran. */
  criteria: z.array(Criterion).optional(),
  /** The changed lines that no passing test ran. Absent if there are none. */
  unexecuted: z.array(FileLines).optional(),
  ...Demands.shape,
  claim: Claim.optional(),
  /** Each project that was proven, with the commands and tool versions that it took. */
  parts: z.array(
    z.object({
      path: z.string(),
      language: z.string(),
      commands: Commands,
      /** Those of the commands that the config or a recipe set. */
      overridden: Commands.default({}),
      /** Where that recipe comes from. */
      recipe: z.string().optional(),
      tools: z.record(z.string(), z.string()),
    }),
  ),
  /** The steps of the proof that ran. Release 0.1.0 listed none. */
  steps: z.array(z.string()).optional(),
  /** The `review` findings that were accepted: by a person, or with a `quote`, because the task requires the change. */
  waivers: z.array(Finding).default([]),
  epic: z.string().optional(),
  /** A digest of the epic's words, which tells a reused id from the work that landed under it. */
  task_digest: z.string().optional(),
  /** The other epics that a squashed commit was proven for, each with its `task_digest`. */
  also: z.record(z.string(), z.string().optional()).optional(),
  /** Someone else made this commit from Forge's work, as by a squash, so it may hold more than the epic. */
  remade: z.boolean().optional(),
});
export type Receipt = z.infer<typeof Receipt>;

export function verdictOf(findings: readonly Finding[]): Verdict {
  const worstFirst = ["fail", "unknown", "review"] as const;
  return worstFirst.find((severity) => findings.some((finding) => finding.severity === severity)) ?? "pass";
}

export const isSameTest = (a: OldTest, b: OldTest): boolean =>
  a.id === b.id &&
  a.file === b.file &&
  Boolean(a.removed) === Boolean(b.removed) &&
  isDeepStrictEqual(a.lost_lines, b.lost_lines);

/** Lines move when the target does, and wording changes between releases, so neither counts. */
function covers(waiver: Finding, { code, file, test, waivable }: Finding): boolean {
  if (waiver.code !== code || waiver.file !== file) return false;
  if (waiver.quote === undefined) return waiver.test === undefined || waiver.test === test;
  return (
    waiver.test === test &&
    waivable !== undefined &&
    waivable.every((one) => waiver.waivable?.some((other) => isSameTest(one, other)))
  );
}

/** The findings that block and that no waiver covers. Only `review` can be waived. */
export const unwaived = (findings: readonly Finding[], waivers: readonly Finding[]): Finding[] =>
  findings.filter(
    (one) => one.severity !== "note" && !(one.severity === "review" && waivers.some((waiver) => covers(waiver, one))),
  );

export const withWaivers = (receipt: Receipt, waivers: Finding[]): Receipt => ({
  ...receipt,
  waivers,
  verdict: verdictOf(unwaived(receipt.findings, waivers)),
});

/** Makes a finding of the proof. */
export const finding = (
  code: string,
  severity: Finding["severity"],
  message: string,
  more: Partial<Finding> = {},
): Finding => ({ check: "proof", code, severity, message, ...more });
