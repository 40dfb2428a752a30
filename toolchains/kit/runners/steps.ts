import { posix } from "node:path";
import {
  type Command,
  clip,
  type ProcessResult,
  type SiteRunOptions,
  StepFailed,
  type Tree,
  Unavailable,
  type Workspace,
} from "forge-agent";

/** Quotes a text as one word for the shell. */
export const quote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

const shown = (command: Command) => (typeof command === "string" ? command : command.map(quote).join(" "));

/** The error to throw for a command that exited with 127, which means that the shell can't find a program. */
export const missingProgram = (command: Command, output: string): Unavailable =>
  new Unavailable(`\`${shown(command)}\` needs a program that is not on PATH. Install it. ${clip(output.trim(), 500)}`);

/**
 * Runs a set-up or build command. Throws `Unavailable` if a program is missing, and `StepFailed` for any other failure.
 */
export async function runStep(
  workspace: Workspace,
  command: Command,
  options?: SiteRunOptions,
): Promise<ProcessResult> {
  const ran = await workspace.run(command, options);
  if (ran.exitCode === 0) return ran;
  if (ran.exitCode === 127) throw missingProgram(command, ran.output);
  throw new StepFailed(
    `\`${shown(command)}\` ${ran.timedOut ? "ran out of time" : `exited with ${ran.exitCode}`}:\n${ran.output}`,
  );
}

/** A toolchain's `build` that runs the project's build command, if it has one. */
export async function runBuild(workspace: Workspace): Promise<void> {
  if (workspace.commands.build) await runStep(workspace, workspace.commands.build);
}

/** Runs a command such as `go version`, and returns its first line. Returns undefined if it fails. */
export async function readVersion(workspace: Workspace, command: Command): Promise<string | undefined> {
  const { exitCode, output } = await workspace.run(command, { seconds: 60 });
  return exitCode === 0 ? output.trim().split("\n")[0] : undefined;
}

/** Like `readVersion`, but throws `Unavailable` if the tool is missing. */
export async function requireTool(workspace: Workspace, command: readonly string[]): Promise<string> {
  const version = await readVersion(workspace, command);
  if (version === undefined) throw new Unavailable(`${command[0]} is not on PATH, or doesn't start. Install it.`);
  return version;
}

const NOT_A_PROJECT =
  /(^|\/)(node_modules|vendor|third[_-]party|testdata|(__)?fixtures?(__)?|examples?|samples?|templates?|docs?|tests?|\.[^/]+)\//;

/**
 * The folders that hold a file with one of these names, outermost first. Fixtures, examples and vendored code are
 * skipped.
 */
export function foldersWith(tree: Tree, ...markers: string[]): string[] {
  const folders = tree.paths
    .filter((path) => markers.includes(posix.basename(path)) && !NOT_A_PROJECT.test(path))
    .map(posix.dirname);
  const depthOf = (folder: string) => (folder === "." ? 0 : folder.split("/").length);
  return [...new Set(folders)].sort((a, b) => depthOf(a) - depthOf(b));
}

/** The folders that are not inside another of the list. */
export const outermost = (folders: readonly string[]): string[] =>
  folders.filter(
    (folder) => !folders.some((other) => other !== folder && (other === "." || folder.startsWith(`${other}/`))),
  );
