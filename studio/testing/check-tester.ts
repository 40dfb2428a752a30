import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Finding, Repository, type Role } from "forge-agent";
import { openForge } from "#internal";
import { readChange } from "#kernel";
import type { CheckTask } from "../../quality/checks/runner/check-task.js";
import { runChecks } from "../../quality/checks/runner/run-checks.js";

/** One change to run a check on. */
export interface CheckCase {
  name: string;
  /** The base's files, path to text. */
  before?: Record<string, string>;
  /** The files that the change writes. Null deletes a file. Unlisted files keep their `before` content. */
  after: Record<string, string | null>;
  options?: unknown;
  /** By default a file's role is what the built-in toolchains say. */
  roles?: Record<string, Role>;
}

/** The expected fields of a finding. Other fields are ignored. A RegExp must match the field's text. */
export type ExpectedFinding = { [Field in keyof Finding]?: Finding[Field] | RegExp };

/** The cases for `testCheck`. */
export interface CheckTable {
  /** Changes that must get no finding. */
  valid?: CheckCase[];
  /** Changes that must get exactly these findings, in order of file and line. */
  invalid?: (CheckCase & { findings: ExpectedFinding[] })[];
}

/** The `test` or `it` of any test runner. */
export type DeclareTest = (name: string, body: () => Promise<void>) => unknown;

/** Declares one test for each case, with any runner's `test` function. `module` is the URL of the check's module. */
export function testCheck(test: DeclareTest, module: URL | string, { valid = [], invalid = [] }: CheckTable): void {
  assert.ok(valid.length + invalid.length > 0, "The table has no cases. Give it `valid` and `invalid` ones.");
  for (const one of valid) test(`valid: ${one.name}`, async () => assertFindings(await runCheck(module, one), []));
  for (const one of invalid)
    test(`invalid: ${one.name}`, async () => {
      assert.ok(one.findings?.length > 0, "An invalid case must list its `findings`.");
      assertFindings(await runCheck(module, one), one.findings);
    });
}

function assertFindings(found: Finding[], expected: ExpectedFinding[]): void {
  const actualText = `The check found: ${JSON.stringify(found, null, 2)}`;
  assert.equal(found.length, expected.length, `Expected ${expected.length} findings. ${actualText}`);
  for (const [index, fields] of expected.entries())
    for (const [field, wanted] of Object.entries(fields)) {
      const actual = found[index]?.[field as keyof Finding];
      const message = `Finding ${index + 1} should have the ${field} ${wanted}. ${actualText}`;
      if (wanted instanceof RegExp) assert.match(String(actual), wanted, message);
      else assert.deepEqual(actual, wanted, message);
    }
}

let builtIn: Promise<{ roleOf(path: string): Role; parser: string }> | undefined;

async function loadBuiltIn(): NonNullable<typeof builtIn> {
  const { builtins } = await import("../../plugins/builtins.js");
  const session = await openForge({ cwd: tmpdir(), builtins, configRoot: null });
  const parser = await session.forge.use("parser");
  await session.close();
  return { roleOf: (path) => session.forge.roleOf(path), parser };
}

/** Runs a check on one change, and returns its findings. The change is committed to a real, temporary repository. */
export async function runCheck(module: URL | string, change: Omit<CheckCase, "name">): Promise<Finding[]> {
  builtIn ??= loadBuiltIn();
  const { roleOf, parser } = await builtIn;
  const url = String(module);
  const check = { name: "check", module: url, options: change.options, perFile: "each" in (await import(url)) };
  const cwd = await mkdtemp(join(tmpdir(), "forge-check-"));
  try {
    commitBoth(cwd, change);
    const { base, head, files } = await readChange(await Repository.open(cwd), "base", "head");
    const run = async (task: Pick<CheckTask, "files" | "facts">) => {
      const source = { cwd, before: base.id, after: head.id };
      const [result] = await runChecks({ ...task, checks: [check], source, parser, runningIndex: new Int32Array(1) });
      assert.ok(result && result.error === undefined, `The check failed: ${result?.error}`);
      // What a check returns has to cross from one thread to another.
      return structuredClone(result);
    };
    const first = await run({
      files: files.map((file) => ({ ...file, role: change.roles?.[file.path] ?? roleOf(file.path) })),
    });
    const last = first.facts.length > 0 ? await run({ files: [], facts: first.facts }) : { findings: [] };
    return Finding.array()
      .parse([...first.findings, ...last.findings])
      .sort((a, b) => (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0));
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

function commitBoth(cwd: string, { before = {}, after }: Omit<CheckCase, "name">): void {
  const commit = (branch: string, files: CheckCase["after"]) => [
    `commit refs/heads/${branch}\ncommitter Forge <forge@localhost> 0 +0000\ndata 0`,
    ...Object.entries(files).flatMap(([path, text]) =>
      text === null ? [] : `M 100644 inline ${JSON.stringify(path)}\ndata ${Buffer.byteLength(text)}\n${text}`,
    ),
  ];
  // Inside a git hook, these variables would lead to the repository that called it.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  const input = [...commit("base", before), ...commit("head", { ...before, ...after }), ""].join("\n");
  execFileSync("git", ["init", "-q", "--template="], { cwd, env });
  execFileSync("git", ["-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"], { cwd, env, input });
}
