import { execFileSync, spawnSync } from "node:child_process";
import { messageOf } from "../errors.js";
import type { FileChange } from "../git/change.js";
import { fields, gitEnvironment } from "../git/git.js";
import { MAX_TEXT_BYTES, textOf } from "../git/tree.js";
import type { Role } from "../proof/toolchain.js";
import type { FindingInput } from "../schema/receipt.js";

export interface Check {
  name: string;
  /** The URL of a `CheckModule`, or with `perFile` of a `PerFileCheckModule`. */
  module: string;
  /** Plain data for the module. */
  options?: unknown;
  /** Its files are spread over the threads, and parsed once for all such checks. */
  perFile?: boolean;
  /** `epic`: asked of a whole change, not of one subtask's share. */
  scope?: "subtask" | "epic";
}

export interface CheckedFile extends FileChange {
  role: Role;
}

export interface CheckTools<Syntax = unknown> {
  /** The syntax tree of a text (by default the file's in the head), or undefined for a language with no grammar. */
  parse(path: string | { path: string; after: string | null }, text?: string | null): Syntax | undefined;
  /** Any file's text, changed or not. */
  read(path: string, side?: "before" | "after"): string | null;
  list(side?: "before" | "after"): string[];
  /** The paths of the head's text files that hold any of these texts, each within one line. */
  search(texts: readonly string[]): string[];
}

type Maybe<T> = T | Promise<T>;

export interface CheckModule<Syntax = unknown, Options = unknown> {
  default(files: CheckedFile[], options: Options, tools: CheckTools<Syntax>): Maybe<FindingInput[]>;
}

export interface PerFileCheckModule<Syntax = unknown, Options = unknown, Facts = unknown> {
  each(
    file: CheckedFile,
    options: Options,
    tools: CheckTools<Syntax>,
  ): Maybe<{ findings?: FindingInput[]; facts?: Facts } | undefined>;
  /** Judges what takes more than one file to see, from the plain data that `each` returned as `facts`. */
  conclude?(
    facts: { path: string; facts: Facts }[],
    options: Options,
    tools: CheckTools<Syntax>,
  ): Maybe<FindingInput[]>;
}

export interface CheckTask {
  checks: Check[];
  files: CheckedFile[];
  source: { cwd: string; before: string; after: string };
  parser?: string;
  /** Holds the index of the check at work, so that one that hangs can be named. */
  atWork: Int32Array;
  /** Set to have the one check conclude. */
  facts?: CheckResult["facts"];
}

export interface CheckResult {
  findings: unknown[];
  facts: { path: string; facts: unknown }[];
  error?: string;
}

/** Runs in a thread of the pool. There is one result for each check, in their order. */
export async function runChecks(task: CheckTask): Promise<CheckResult[]> {
  const { tools, forget } = await toolsFor(task);
  const results = task.checks.map((): CheckResult => ({ findings: [], facts: [] }));
  const modules: (CheckModule & PerFileCheckModule)[] = [];
  const withEach = async (
    step: (module: CheckModule & PerFileCheckModule, options: unknown, result: CheckResult) => Promise<unknown>,
  ) => {
    for (const [index, { module, options = {} }] of task.checks.entries()) {
      const result = results[index] as CheckResult;
      Atomics.store(task.atWork, 0, index);
      try {
        modules[index] ??= await import(module);
        const findings = result.error ? [] : await step(modules[index] as (typeof modules)[number], options, result);
        if (!Array.isArray(findings)) throw new Error("it returned no list of findings");
        for (const finding of findings) result.findings.push(finding);
      } catch (error) {
        result.error = messageOf(error);
      }
    }
  };
  const { facts, files } = task;
  if (facts) await withEach(async (module, options) => module.conclude?.(facts, options, tools) ?? []);
  else if (!task.checks[0]?.perFile) await withEach(async (module, options) => module.default(files, options, tools));
  else
    for (const file of files) {
      await withEach(async (module, options, result) => {
        const seen = await module.each(file, options, tools);
        if (seen?.facts !== undefined) result.facts.push({ path: file.path, facts: seen.facts });
        return seen?.findings ?? [];
      });
      forget();
    }
  return results;
}

async function toolsFor({ parser, source, files }: CheckTask): Promise<{ tools: CheckTools; forget(): void }> {
  const grammar: { parse(path: string, text: string): unknown } | undefined = parser ? await import(parser) : undefined;
  const changed = new Map(files.map((file) => [file.path, file]));
  const trees = new Map<string, Map<string, unknown>>();
  const listings = new Map<string, string[]>();
  const git = (args: string[], maxBuffer: number) =>
    execFileSync("git", args, { cwd: source.cwd, env: gitEnvironment(), maxBuffer, stdio: "pipe" });
  const tools: CheckTools = {
    parse(file, given) {
      const path = typeof file === "string" ? file : file.path;
      const text = given === undefined ? tools.read(path) : given;
      if (text === null) return undefined;
      const parsed = trees.get(path) ?? new Map<string, unknown>();
      if (!parsed.has(text)) trees.set(path, parsed.set(text, grammar?.parse(path, text)));
      return parsed.get(text);
    },
    read(path, side = "after") {
      try {
        const file = changed.get(path);
        return file ? file[side] : textOf(git(["cat-file", "blob", `${source[side]}:${path}`], MAX_TEXT_BYTES));
      } catch {
        return null;
      }
    },
    search(texts) {
      if (texts.length === 0) return [];
      const args = ["grep", "-lzIF", "--no-color", "--full-name", "-f", "-", source.after];
      const ran = spawnSync("git", args, {
        cwd: source.cwd,
        env: gitEnvironment(),
        input: texts.join("\n"),
        maxBuffer: Infinity,
      });
      if (ran.status !== 0 && ran.status !== 1) throw new Error(`git grep failed: ${ran.error?.message ?? ran.stderr}`);
      return fields(ran.stdout.toString()).map((path) => path.slice(source.after.length + 1));
    },
    list(side = "after") {
      if (!listings.has(side))
        listings.set(side, fields(git(["ls-tree", "-rz", "--name-only", source[side]], Infinity).toString()));
      return listings.get(side) ?? [];
    },
  };
  return { tools, forget: () => trees.clear() };
}
