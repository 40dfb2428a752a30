import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { withDeadline } from "./deadline.js";
import { type CapturedOutput, type CaptureOptions, capture } from "./output.js";
import { signalGroup, spawnWatched } from "./watchdog.js";

/** Environment variables, by name. */
export type Environment = Record<string, string>;

/** The options of `runProcess`. */
export interface RunOptions extends CaptureOptions {
  cwd?: string;
  env?: Environment;
  /** Text for standard input, or a stream that stays connected to it. Otherwise it is closed. */
  input?: string | Readable;
  seconds?: number;
  /** Aborting ends the process group, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Lets what the command put in the background live until this aborts. Otherwise it ends with the command. */
  lingerUntil?: AbortSignal;
}

/** A command's exit code and output. */
export interface ProcessResult extends CapturedOutput {
  /** Null where a signal ended it; 127 where the program wasn't found. */
  exitCode: number | null;
  timedOut: boolean;
}

/** A string goes to the shell; a list is a program and its arguments. */
export type Command = string | readonly string[];
/** Returns a command as a program and its arguments. A string is run by the shell. */
export const argvOf = (command: Command): string[] =>
  typeof command === "string" ? ["/bin/sh", "-c", command] : [...command];

/** Runs a command in a process group of its own, with no isolation. A failing command is a result, not an error. */
export const runProcess = (command: Command, options: RunOptions = {}): Promise<ProcessResult> =>
  withDeadline(options.seconds ?? Infinity, options.signal, async (deadline) => {
    const { cwd, env, input, lingerUntil } = options;
    const child = spawnWatched(argvOf(command), { cwd, env });
    const kept = capture(options);
    const drained = (["stdout", "stderr"] as const).map((stream) => {
      child[stream].setEncoding("utf8").on("data", (text: string) => kept.add(text, stream));
      return new Promise((resolve) => child[stream].on("close", resolve));
    });
    // A command may exit without reading its input.
    child.stdin.on("error", () => {});
    if (typeof input === "object") input.pipe(child.stdin);
    else child.stdin.end(input);

    const endGroup = () => signalGroup(child.pid, "SIGKILL");
    const release = () => {
      endGroup();
      for (const pipe of child.stdio) pipe?.destroy();
    };
    deadline.addEventListener("abort", endGroup);
    const [exitCode] = (await once(child, "exit")) as [number | null];
    const timedOut = deadline.aborted;
    const lingers = lingerUntil?.aborted === false && !timedOut;
    if (lingers) lingerUntil.addEventListener("abort", release, { once: true });
    else endGroup();
    // A background child may hold the pipes open for ever.
    await Promise.race([Promise.all(drained), sleep(lingers ? 100 : 1000, undefined, { ref: false })]);
    if (!lingers) release();
    options.signal?.throwIfAborted();
    return { exitCode, timedOut, ...kept.texts() };
  });
