import { mkdir, mkdtemp, readdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, isAbsolute, join, relative, resolve } from "node:path";
import type { Command, Diagnostic, Inspection, Ran, SiteRunOptions, TestReport, Workspace } from "forge-agent";
import { readJUnit } from "./junit.js";
import { quote } from "./steps.js";

/**
 * Runs a command with a stand-in for `program` first on PATH, so that its calls are seen even behind `make test`.
 * `script` is shell with the call's arguments: `pass "$@"` hands a call on, and `record "$@"` also keeps its output.
 */
export async function recordCalls(
  workspace: Workspace,
  { program, script }: { program: string; script: string },
  command: Command,
  options: SiteRunOptions = {},
): Promise<Ran & { logs: string[] }> {
  const folder = await mkdtemp(join(workspace.temp, "calls-"));
  const [bin, logs] = [join(folder, "bin"), join(folder, "logs")];
  await Promise.all([mkdir(bin), mkdir(logs)]);
  const path = workspace.env.PATH ?? "";
  const standIn = `#!/bin/sh
real=$(PATH=${quote(path)}; command -v ${program}) || exit 127
pass() { exec "$real" "$@"; }
record() {
  log=${quote(logs)}/$(ls ${quote(logs)} | wc -l | tr -d ' ')-$$
  FORGE_RECORDED=1 "$real" "$@" >"$log" 2>&1
  status=$?
  cat "$log"
  exit $status
}
# What the tests themselves start is not the project's suite.
[ -z "$FORGE_RECORDED" ] || pass "$@"
${script}
`;
  await writeFile(join(bin, program), standIn, { mode: 0o755 });
  const ran = await workspace.run(command, { ...options, env: { ...options.env, PATH: `${bin}${delimiter}${path}` } });
  const names = (await readdir(logs)).sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
  return { ...ran, logs: await Promise.all(names.map((name) => readFile(join(logs, name), "utf8"))) };
}

/** The report of a test command whose runner is not known: the JUnit XML that it left in FORGE_REPORT_DIR. */
export async function reportFromJUnit(workspace: Workspace, ran: Ran): Promise<TestReport> {
  const cases = await readJUnit(workspace.reports);
  const tests = (cases ?? []).map(({ suite, classname, name, file, ...result }) => ({
    ...result,
    id: [classname || suite, name].filter(Boolean).join("::"),
    file: file && isAbsolute(file) ? relative(workspace.dir, file) : file,
  }));
  return { ...ran, tests, complete: cases !== undefined };
}

/** The lines of a tool's output that are `file:line:column: message`, or only the name of one of the tree's files. */
export function diagnosticsIn(workspace: Workspace, output: string, cwd = workspace.dir): Diagnostic[] {
  return output.split(/\r?\n/).flatMap((text) => {
    const [, path = text, line, message = "it is not formatted"] = text.match(/^(.+?):(\d+)(?::\d+)?: (.+)$/) ?? [];
    const file = [cwd, workspace.dir]
      .map((from) => relative(workspace.dir, resolve(from, path)))
      .find(workspace.tree.has);
    return file ? [{ file, line: Number(line) || undefined, message }] : [];
  });
}

/** Runs the config's own lint or format command, where it has one. */
export async function inspectOverridden(
  workspace: Workspace,
  step: "lint" | "format",
): Promise<Inspection | undefined> {
  const tool = workspace.commands[step];
  if (!tool) return undefined;
  const { exitCode, output } = await workspace.run(tool);
  if (exitCode === 127)
    return {
      step,
      tool,
      configured: true,
      diagnostics: [],
      skipped: `\`${tool}\` needs a program that is not on PATH`,
    };
  // `gofmt -l` names what it would change, and exits 0.
  const diagnostics = exitCode === 0 && step === "lint" ? [] : diagnosticsIn(workspace, output);
  if (exitCode !== 0 && diagnostics.length === 0) diagnostics.push({ message: "it fails" });
  return { step, tool, configured: true, diagnostics };
}
