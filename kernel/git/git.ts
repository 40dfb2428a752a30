import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { UsageError } from "../errors.js";
import type { Environment } from "../process/run.js";
import { gitEnvironment } from "./environment.js";
import { NO_PROGRAMS, PROGRAM_KEYS, type Program, parseProgram, withoutPrograms } from "./programs.js";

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

/**
 * Runs git with no hook and no provider key; see `programs.ts`. It gets its own process group, so that neither Ctrl-C nor
 * Forge's death cuts a write in half.
 */
export async function tryGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const named = ONLY_READ.has(subcommandOf(args)) ? [] : withoutPrograms(await readPrograms(options));
  return spawnGit([...NO_PROGRAMS, ...named, ...args], options);
}

/** These run none of the programs that the config names, so they don't wait for it to be read. */
const ONLY_READ = new Set([
  "rev-parse",
  "rev-list",
  "pack-objects",
  "ls-tree",
  "ls-files",
  "merge-base",
  "for-each-ref",
  "config",
  "var",
]);
const REREAD_AFTER_MS = 5000;
const recentPrograms = new Map<string, Promise<Program[]>>();

/** The hooks and drivers that git's config names for one repository. */
export function readPrograms({ cwd, env }: GitOptions): Promise<Program[]> {
  const place = env?.GIT_DIR ?? cwd;
  const recent = recentPrograms.get(place);
  if (recent) return recent;
  const listing = spawnGit(["config", "-z", "--get-regexp", PROGRAM_KEYS], { cwd, env });
  const programs = listing.then(({ stdout }) => splitNul(stdout.toString()).map(parseProgram));
  const forget = () => recentPrograms.delete(place);
  recentPrograms.set(place, programs);
  programs.then(() => setTimeout(forget, REREAD_AFTER_MS).unref(), forget);
  return programs;
}

const subcommandOf = (args: readonly string[]): string =>
  args.find((arg, at) => !arg.startsWith("-") && !["-c", "-C"].includes(args[at - 1] ?? "")) ?? "";

async function spawnGit(args: readonly string[], { cwd, env, input }: GitOptions): Promise<GitResult> {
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

/** Runs git, and returns its output without the last newline. Throws if git fails. */
export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await tryGit(args, options);
  if (code !== 0) throw new Error(`git ${subcommandOf(args)}: ${stderr}`);
  return stdout.toString().replace(/\n$/, "");
}

/** Splits the NUL-terminated output of `-z`. */
export const splitNul = (output: string): string[] => output.split("\0").slice(0, -1);

/** By default, git holds a file of up to 512 MB in memory while it stores it. */
export const STREAM_LARGE_FILES = ["-c", "core.bigFileThreshold=32m"];
