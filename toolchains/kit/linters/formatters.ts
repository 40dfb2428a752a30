import { clip, type Formatter, type Inspection, type Linter, type ProcessResult, type Workspace } from "forge-agent";
import { readText, writeText } from "./files.js";

const FILES_PER_CALL = 200;

/** Whether a linter can also rewrite files. */
export const isFormatter = (linter: Linter): linter is Formatter => "format" in linter;

/** Makes a formatter's `format` from a command that takes the files as its last arguments and rewrites them. */
export const rewriteWith =
  (command: readonly string[]): Formatter["format"] =>
  (workspace, paths) => {
    const batches = [];
    for (let at = 0; at < paths.length; at += FILES_PER_CALL) batches.push(paths.slice(at, at + FILES_PER_CALL));
    return runForEach(batches, (batch) => workspace.run([...command, ...batch.map((path) => `./${path}`)]));
  };

/**
 * Runs a command for each item. Returns the last result that failed, or a success. It stops after a timeout or a
 * missing program.
 */
export async function runForEach<Item>(
  items: readonly Item[],
  run: (item: Item) => Promise<ProcessResult>,
): Promise<ProcessResult> {
  let worst: ProcessResult = { exitCode: 0, timedOut: false, stdout: "", stderr: "", output: "" };
  for (const item of items) {
    const ran = await run(item);
    if (ran.exitCode !== 0) worst = ran;
    if (ran.timedOut || ran.exitCode === 127) break;
  }
  return worst;
}

/** A message for the user that says why a tool gave no result, and what to do. */
export function whyNotRun(tool: string, { exitCode, timedOut, output }: ProcessResult): string {
  if (timedOut) return `${tool} ran out of time`;
  if (exitCode === 127 || output.includes(`No module named ${tool}`))
    return `${tool} is not installed. Put it on PATH, or pin it among the project's development tools`;
  return `${tool} did not run: ${clip(output.trim(), 300)}`;
}

/** Checks formatting by running the formatters: a file that they change is reported, and then restored. */
export async function inspectFormatters(
  workspace: Workspace,
  formatters: readonly Formatter[],
  paths: readonly string[],
): Promise<Inspection> {
  const files = [...new Set(formatters.flatMap((formatter) => formatter.select(paths)))];
  const before = await Promise.all(files.map((file) => readText(workspace, file)));
  const tool = formatters.map(({ name }) => name).join(", ");
  const configured = formatters.some(({ unconfirmed }) => !unconfirmed);
  const inspection: Inspection = { step: "format", tool, configured, diagnostics: [] };
  for (const formatter of formatters) {
    const own = formatter.select(paths);
    const ran = own.length > 0 && (await formatter.format(workspace, own));
    if (ran && ran.exitCode !== 0) inspection.skipped = whyNotRun(formatter.name, ran);
  }
  for (const [index, file] of files.entries()) {
    const text = before[index];
    if (text === undefined || text === (await readText(workspace, file))) continue;
    inspection.diagnostics.push({ file, message: "this file is not formatted" });
    await writeText(workspace, file, text);
  }
  return inspection;
}
