// Cleans up after this process, however it ends, kill -9 included. A shell waits on a pipe that only this process holds
// open, and the system closes that pipe when the process ends. The SDK uses this file too, so it imports only Node.

import { spawn } from "node:child_process";
import { once } from "node:events";

const afterPipeCloses = (descriptor: number, script: string) => `read _ <&${descriptor}\n${script}`;

/** A cleanup script that is waiting to run. */
export interface Watchdog {
  /** Runs the script now, and resolves when it has finished. */
  trigger(): Promise<void>;
  /** Stops waiting, without running the script. */
  cancel(): void;
}

/** Runs a shell script when this process ends in any way, even by `kill -9`. The script gets `args` as $1, $2 and so on. */
export function startWatchdog(script: string, args: readonly string[] = []): Watchdog {
  const shell = spawn("/bin/sh", ["-c", afterPipeCloses(0, script), "forge-watchdog", ...args], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const exited = once(shell, "exit").catch(() => {});
  return {
    async trigger() {
      shell.stdin.destroy();
      await exited;
    },
    cancel: () => void shell.kill("SIGKILL"),
  };
}

/**
 * Spawns a command in a new process group, which is killed when this process ends. The watchdog starts inside that group
 * before the command does, so the command is never unwatched.
 */
export function spawnWatched(argv: readonly string[], options: { cwd?: string; env?: NodeJS.ProcessEnv }) {
  const script = `( (${afterPipeCloses(3, "kill -KILL 0")}) >/dev/null 2>&1 & ); exec "$@" 3<&-`;
  return spawn("/bin/sh", ["-c", script, "forge", ...argv], {
    ...options,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
}

/** Sends a signal to a process group, unless the group has already ended. */
export function signalGroup(group: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (group) process.kill(-group, signal);
  } catch {
    // It has already ended.
  }
}
