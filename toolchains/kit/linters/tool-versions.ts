import { delimiter, posix } from "node:path";
import { type Environment, type ProjectFiles, StepFailed, Unavailable, type Workspace } from "forge-agent";
import { filesAbove } from "./files.js";

const VERSION_FILES = /^(\.tool-versions|\.?mise\.toml)$/;
const TASK_FILES = /^((GNUm|M|m)akefile|[jJ]ustfile|Taskfile\.ya?ml|tox\.ini|noxfile\.py|\.gitlab-ci\.yml)$/;
const VERSION = String.raw`v?(\d+(?:\.\d+)*)`;

/**
 * The text of a project's task files and CI workflows, without comments. Search it to learn which tools the project
 * runs.
 */
export async function readScripts(project: ProjectFiles): Promise<string> {
  const { top, path, commands } = project;
  const folders = [".github/workflows", posix.join(path, "scripts")];
  const scripts = top.paths.filter(
    (file) => folders.includes(posix.dirname(file)) && /(^[^.]+|\.sh|\.ya?ml)$/.test(file),
  );
  const texts = await top.readAll([...filesAbove(project, TASK_FILES), ...scripts]);
  return [commands.lint, commands.format, ...texts].join("\n").replace(/(^|\s)#.*/g, "");
}

/**
 * The version of a tool that a version manager's file, a task file or a CI workflow names. It may be a prefix, such as
 * "1.2".
 */
export async function readPinnedVersion(project: ProjectFiles, tool: string): Promise<string | undefined> {
  const name = tool.replaceAll("-", "[-_]?");
  const managers = (await project.top.readAll(filesAbove(project, VERSION_FILES))).join("\n");
  const listed = new RegExp(`^(?:\\S*[:/])?${name}"?[ \\t=]+"?${VERSION}`, "m");
  // tool@v1.2, tool==1.2, TOOL_VERSION := 1.2
  const named = new RegExp(`(?<![\\w-])${name}(?:@|==|[-_]version[ \\t?:="']+)${VERSION}`, "i");
  return (managers.match(listed) ?? (await readScripts(project)).match(named))?.[1];
}

/** Whether a program on PATH starts. With `version`, it must also print that version, or one that starts with it. */
export async function hasVersion(workspace: Workspace, program: string, version?: string): Promise<boolean> {
  const { exitCode, output } = await workspace.run([program, "--version"], { seconds: 60 });
  const found = output.match(/\d+(\.\d+)+/)?.[0];
  return exitCode === 0 && (!version || `${found}.`.startsWith(`${version}.`));
}

const RETRY_AFTER_MS = 15 * 60_000;
const failures = new Map<string, { error: unknown; at: number }>();

/**
 * Fills a shared folder once for each key, like `workspace.once`, and returns its path. A failure is cached for 15
 * minutes.
 */
export async function installTool(
  workspace: Workspace,
  key: unknown,
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  return withFailureCache(workspace, key, () => workspace.once(key, async (folder) => void (await fill(folder))));
}

/** Runs `install`. If it failed for this key in the last 15 minutes, throws that error again instead. */
export async function withFailureCache<T>(workspace: Workspace, key: unknown, install: () => Promise<T>): Promise<T> {
  const id = JSON.stringify([workspace.shared, key]);
  const failure = failures.get(id);
  if (failure && Date.now() - failure.at < RETRY_AFTER_MS) throw failure.error;
  return install().catch((error: unknown) => {
    if (error instanceof StepFailed || error instanceof Unavailable) failures.set(id, { error, at: Date.now() });
    throw error;
  });
}

/** Environment variables that put a folder first on PATH. */
export const prependPath = ({ env }: Workspace, folder: string): Environment => ({
  PATH: [folder, env.PATH].join(delimiter),
});
