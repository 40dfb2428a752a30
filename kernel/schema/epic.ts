import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";

/** The kind of work that an epic is. It decides what the proof demands. */
export const Kind = z.enum(["feature", "fix", "refactor", "test", "docs", "chore"]);
export type Kind = z.infer<typeof Kind>;

/** Ids go into ref names, paths and a commit trailer. */
export const Id = z
  .string()
  .max(80)
  .regex(
    /^(?!.*(\.\.|\.$|\.lock$))[A-Za-z0-9][\w.-]*$/,
    'is not a safe id: use letters, digits, "-", "_" and single dots, starting with a letter or digit',
  );

const texts = z.array(z.string()).default([]);

/** One step of an epic, which one worker builds. */
export const Subtask = z.strictObject({
  id: Id,
  title: z.string().default(""),
  description: z.string().default(""),
  files: texts,
  depends_on: z.array(Id).default([]),
  estimated_lines: z.number().optional(),
  /** Names that it adds for others to use, and names of theirs that it uses. */
  defines: z.array(z.string()).optional(),
  uses: z.array(z.string()).optional(),
});
export type Subtask = z.infer<typeof Subtask>;

type Dependent = { id: string; depends_on: string[] };

/** Returns the first duplicate id, unknown dependency or cycle, or undefined if the items can be ordered. */
export function findDependencyError(items: readonly Dependent[]): { index: number; message: string } | undefined {
  const indexOf = new Map<string, number>();
  for (const [index, { id }] of items.entries()) {
    // Refs are files, and some file systems ignore case.
    if (indexOf.has(id.toLowerCase())) return { index, message: `has the duplicate id "${id}": give each its own` };
    indexOf.set(id.toLowerCase(), index);
  }
  const byId = new Map(items.map((item) => [item.id, item]));
  const cleared = new Set<string>();
  const visit = (id: string, trail: string[]): string | undefined => {
    if (cleared.has(id)) return undefined;
    if (trail.includes(id)) return `is in a dependency cycle, ${[...trail, id].join(" -> ")}: remove one depends_on`;
    const item = byId.get(id);
    if (!item) return `depends on "${id}", which doesn't exist: add it, or correct depends_on`;
    for (const next of item.depends_on) {
      const message = visit(next, [...trail, id]);
      if (message) return message;
    }
    cleared.add(id);
    return undefined;
  };
  for (const [index, { id }] of items.entries()) {
    const message = visit(id, []);
    if (message) return { index, message };
  }
  return undefined;
}

function checkDependencies(items: readonly Dependent[], context: z.RefinementCtx): void {
  const fault = findDependencyError(items);
  if (fault) context.addIssue({ code: "custom", path: [fault.index], message: fault.message });
}

/** A list of subtasks whose dependencies exist and form no cycle. */
export const Subtasks = z.array(Subtask).superRefine(checkDependencies);

/** One task of the backlog. It lands as one commit. */
export const Epic = z.strictObject({
  id: Id.describe("Required. It names the epic's branch, and goes into its commit."),
  title: z.string().trim().min(1, "is empty: say what to build").describe("Required."),
  description: z.string().default("").describe("What to build."),
  kind: Kind.optional().describe("A feature or a fix needs a test that goes from red to green. Unset, intake chooses."),
  acceptance: texts.describe("Acceptance criteria, a sentence each. Unset, intake writes them."),
  must_pass: texts.describe("Tests that must run and pass, each a part of a test's id."),
  changes_tests: texts.describe("Globs of old test files whose expectations may change."),
  held_out: z
    .string()
    .min(1)
    .optional()
    .describe("A folder of tests that must pass and that no worker sees, each at its path in the repository."),
  max_lines: z.number().int().positive().optional().describe("In place of `quality_gates.max_lines`, for this epic."),
  max_files: z.number().int().positive().optional().describe("In place of `quality_gates.max_files`, for this epic."),
  depends_on: z.array(Id).default([]).describe("Epics that must be done first."),
  priority: z.number().default(0).describe("Higher goes first."),
  subtasks: Subtasks.default([]).describe("Each {id, title, files, depends_on}, in place of the decomposer's."),
});
export type Epic = z.infer<typeof Epic>;
/** An epic as it is written, before defaults are filled in. */
export type EpicInput = z.input<typeof Epic>;

/** What a planner made of a task before any work started. */
export const Intake = z
  .object({
    title: z.string().trim().min(1),
    kind: Kind,
    acceptance: z.array(z.string()),
    /** For the commit that lands. */
    commit: z.object({ subject: z.string(), body: z.string() }),
  })
  .partial();
export type Intake = z.infer<typeof Intake>;

/** False where the title only repeats how the description starts, as `forge task` makes it without `--title`. */
export const hasOwnTitle = ({ title, description }: Pick<Epic, "title" | "description">): boolean =>
  !description.startsWith(title.replace(/…$/, ""));

/** Fills in what the user left out of an epic. It never overrides what they wrote. */
export const withIntake = (epic: Epic, intake: Intake = {}): Epic & { kind: Kind } => ({
  ...epic,
  title: hasOwnTitle(epic) ? epic.title : (intake.title ?? epic.title),
  kind: epic.kind ?? intake.kind ?? "feature",
  acceptance: epic.acceptance.length > 0 ? epic.acceptance : (intake.acceptance ?? []),
});

/**
 * Whether two epics ask for the same work, whatever their priority and dependencies. Release 0.1.0 stored a missing
 * kind as `feature`.
 */
export function isSameWork(a: Epic, b: Epic): boolean {
  const comparable = (epic: Epic): unknown =>
    JSON.parse(JSON.stringify({ ...epic, kind: epic.kind ?? "feature", priority: 0, depends_on: [] }));
  return isDeepStrictEqual(comparable(a), comparable(b));
}

/**
 * Returns a digest of an epic's title and a digest of its details, joined by "-". Receipts store it to detect a reused
 * id.
 */
export function taskDigest({ title, description, acceptance, must_pass }: Epic): string {
  const digestOf = (text: string) => {
    const words = text
      .replace(/\.(?=\s|$)/g, "")
      .replace(/\s+/g, " ")
      .trim();
    return words && hash("sha256", words).slice(0, 16);
  };
  return `${digestOf(title)}-${digestOf([description, ...acceptance, ...must_pass].join(" "))}`;
}

/** A task that keeps its title or its details was edited. One that keeps neither is other work. */
export function compareTasks(digest: string, epic: Epic): "same" | "edited" | "other" {
  const now = taskDigest(epic);
  if (digest === now) return "same";
  return digest.split("-").some((part, at) => part && part === now.split("-")[at]) ? "edited" : "other";
}

/** The contents of the backlog file. */
export const Backlog = z.strictObject({ epics: z.array(Epic).superRefine(checkDependencies).default([]) });

/** The most lines and files of product code that a subtask may change. */
export const SizeBudget = z.object({ max_lines: z.number(), max_files: z.number() });
export type SizeBudget = z.infer<typeof SizeBudget>;

/** Lines added plus deleted, and files changed, in product code. */
export const Size = z.object({ lines: z.number(), files: z.number() });
export type Size = z.infer<typeof Size>;

/** What a worker says that it did. */
export const Claim = z.object({
  status: z.enum(["done", "partial", "blocked"]),
  summary: z.string().nullish(),
  /** With `blocked`: what only the user can decide. The epic waits for the answer, and the attempt isn't counted. */
  question: z.string().nullish(),
  tests_passed: z.boolean().nullish(),
  tests_run: z.number().int().nonnegative().nullish(),
  files_changed: z.array(z.string()).nullish(),
});
export type Claim = z.infer<typeof Claim>;

/** The question that a claim asks, if any. */
export const questionIn = (claim?: Claim): string | undefined =>
  (claim?.status === "blocked" && claim.question?.trim()) || undefined;
