import { relative, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Diagnostic, Inspection, Workspace } from "forge-agent";
import { inspectCommand } from "forge-agent/kit";
import { inspectFormatters, isFormatter } from "#kit";
import { type BuildPlugin, CHECKSTYLE, linters, readCheckGoals, runGoals, SPOTLESS } from "./linters.js";

const VIOLATIONS = [
  /^\[(?:ERROR|WARNING)\] (.+?):\[(\d+)(?:,\d+)?\] (\(\w+\) .*)$/,
  /^\[ant:checkstyle\] \[ERROR\] (.+?):(\d+)(?::\d+)?: (.*)$/,
];

/** What Checkstyle and Spotless say, under either build tool. Both may name a file from its module's folder. */
export function diagnosticsIn(output: string, dir: string, paths: readonly string[]): Diagnostic[] {
  const fileOf = (named: string) => {
    const path = relative(dir, resolve(dir, named));
    return paths.includes(path) ? path : paths.find((other) => other.endsWith(`/${path}`));
  };
  const found = stripVTControlCharacters(output)
    .split(/\r?\n/)
    .flatMap((text): Diagnostic[] => {
      const [, named, line, message] = VIOLATIONS.map((pattern) => text.match(pattern)).find(Boolean) ?? [];
      if (named && message) return [{ file: fileOf(named), line: Number(line), message }];
      const listed = text.match(/^(?:\[ERROR\])? {4,}([^\s@+-].*\.\w+)$/)?.[1];
      const file = listed && fileOf(listed);
      return file ? [{ file, message: "the file is not formatted" }] : [];
    });
  return [...new Map(found.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic])).values()];
}

async function inspectWith(
  workspace: Workspace,
  step: "lint" | "format",
  plugin: BuildPlugin,
  changed: string[],
): Promise<Inspection> {
  const { tree, dir } = workspace;
  if (workspace.commands[step]) return inspectCommand(workspace, step, changed);
  const inspection = { step, tool: plugin.name, configured: true, diagnostics: [] };
  const goals = await readCheckGoals(tree, plugin);
  if (goals.length === 0) return { ...inspection, configured: false, skipped: `the project has no ${plugin.name}` };
  const { exitCode, output, command } = await runGoals(workspace, goals);
  if (exitCode === 0) return inspection;
  const diagnostics = diagnosticsIn(output, dir, [...changed, ...tree.paths]);
  if (diagnostics.length > 0) return { ...inspection, diagnostics };
  return { ...inspection, skipped: `\`${command}\` exited with ${exitCode} and named no file` };
}

export async function inspect(workspace: Workspace, paths: string[]): Promise<Inspection[]> {
  const formatter = (await linters(workspace)).find(isFormatter);
  const isOtherFormatter = formatter && formatter.name !== SPOTLESS.name && !workspace.commands.format;
  // One after the other: two builds can't share a folder.
  return [
    await inspectWith(workspace, "lint", CHECKSTYLE, paths),
    isOtherFormatter
      ? await inspectFormatters(workspace, [formatter], paths)
      : await inspectWith(workspace, "format", SPOTLESS, paths),
  ];
}
