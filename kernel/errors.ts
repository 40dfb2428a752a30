import type { Finding } from "./schema/receipt.js";

/** A wrong argument or config. The message names the file, the key and the fix. The command exits with 2. */
export class UsageError extends Error {}

/** The machine lacks something, such as a tool, a service or the network. The verdict is `unknown`, not `fail`. */
export class Unavailable extends Error {}

/** Set-up or build failed on this tree. The message is the tool's own output. */
export class StepFailed extends Error {}

export class DeadlineExceeded extends Error {}

/** Thrown from any tap to end the epic for a stated reason. No `kind` can make it `done`. */
export class EpicStopped extends Error {
  constructor(
    readonly stop: {
      kind: string;
      cause: string;
      message: string;
      advice?: string;
      findings?: Finding[];
      question?: string;
    },
    readonly options: { endsRun?: boolean } = {},
  ) {
    super(stop.message);
  }
}

/** A tap threw, ran out of time, or answered with something that its hook doesn't take. */
export class PluginFailed extends Error {
  constructor(
    readonly plugin: string,
    readonly hook: string,
    readonly fault: "threw" | "timeout" | "contract",
    detail: string,
  ) {
    super(`The plugin ${plugin} failed in ${hook}: ${detail}`);
  }
}

/** Returns an error's message. It is never empty, so that a failure can't be mistaken for success. */
export const messageOf = (error: unknown): string =>
  (error instanceof Error ? error.message : String(error)) || "an error with no message";
