import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { UsageError } from "../errors.js";
import type { Environment } from "../process/run.js";

export interface GitOptions {
  cwd: string;
  env?: Environment;
  input?: string | Buffer;
}

export interface GitResult {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Set when Forge runs inside a git hook, where they would turn every command to the caller's index. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|DIFF_OPTS)$/;

export const gitEnvironment = (extra?: Environment): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name))),
  GIT_TERMINAL_PROMPT: "0",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_LITERAL_PATHSPECS: "1",
  LC_ALL: "C",
  ...extra,
});

/** Git runs in its own process group, so that neither Ctrl-C nor Forge's death cuts a write in half. */
export async function tryGit(args: readonly string[], { cwd, env, input }: GitOptions): Promise<GitResult> {
  const child = spawn("git", args, { cwd, env: gitEnvironment(env), detached: true });
  await once(child, "spawn").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT"
      ? new UsageError(`Can't run git in ${cwd}. Install git, and check that the folder exists.`)
      : error;
  });
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    buffer(child.stdout),
    buffer(child.stderr),
    once(child, "close"),
  ]);
  return { code, stdout, stderr: stderr.toString().trim() };
}

/** Returns the output less its last newline, and throws where git fails. */
export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await tryGit(args, options);
  if (code !== 0) throw new Error(`git ${args.find((arg, at) => arg !== "-c" && args[at - 1] !== "-c")}: ${stderr}`);
  return stdout.toString().replace(/\n$/, "");
}

/** Splits the output of `-z`. */
export const fields = (output: string): string[] => output.split("\0").slice(0, -1);
