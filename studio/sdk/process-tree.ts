import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { signalGroup, startWatchdog } from "../../kernel/process/watchdog.js";
import { ForgeBinaryNotFoundError } from "./errors.js";
import type { Argv } from "./locate.js";

export interface ProcessTree {
  root: ChildProcessWithoutNullStreams;
  /** The root's exit code; as in a shell, 128 plus the number of a signal that ended it. */
  exited: Promise<number>;
  /** Sends SIGTERM to the root. Kills the whole tree once it exits, or after the grace period. */
  end(): Promise<void>;
}

/** Asks the group $1 to stop, and kills it after $2 seconds. */
const STOP_GROUP = 'kill -TERM "-$1" && sleep "$2" && kill -KILL "-$1"';

/** Starts a command in a process group of its own, which doesn't outlive this process. */
export async function startTree(
  [program, ...args]: Argv,
  env: NodeJS.ProcessEnv,
  graceSeconds: number,
): Promise<ProcessTree> {
  const root = spawn(program, args, { env, detached: true });
  const { pid } = root;
  if (pid === undefined) {
    const [cause] = (await once(root, "error")) as [NodeJS.ErrnoException];
    if (cause.code !== "ENOENT" && cause.code !== "EACCES") throw cause;
    throw new ForgeBinaryNotFoundError(
      `${program} can't be started (${cause.code}). Check that it and its interpreter are installed.`,
      { cause },
    );
  }
  const exited = new Promise<number>((resolve) =>
    root.once("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"])),
  );
  const watchdog = startWatchdog(STOP_GROUP, [`${pid}`, `${graceSeconds}`]);

  const end = async () => {
    // Read first: once the root has gone, nothing ties its descendants to it.
    const isRunning = root.exitCode === null && root.signalCode === null;
    const groups = new Set([pid, ...(isRunning ? await listDescendantGroups(pid) : [])]);
    signalGroup(pid, "SIGTERM");
    const killTimer = setTimeout(() => signalGroup(pid, "SIGKILL"), graceSeconds * 1000);
    await exited;
    clearTimeout(killTimer);
    for (const group of groups) signalGroup(group, "SIGKILL");
    watchdog.cancel();
  };
  let ending: Promise<void> | undefined;
  return { root, exited, end: () => (ending ??= end()) };
}

/** The process groups of all descendants. Without `ps` there are none, and Forge still ends its own. */
async function listDescendantGroups(root: number): Promise<number[]> {
  const table = await new Promise<string>((resolve) =>
    execFile("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], (_, stdout) => resolve(stdout ?? "")),
  );
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const groups = new Map([[root, root]]);
  for (const ancestor of groups.keys())
    for (const [pid, parent, group] of rows) if (parent === ancestor && pid && group) groups.set(pid, group);
  return [...groups.values()];
}
