import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type Exit, ForgeAbortError, ForgeOutputParseError } from "./errors.js";
import { toArguments } from "./flags.js";
import { locateForge } from "./locate.js";
import type { ForgeConfig, ProcessOptions } from "./options.js";
import { startTree } from "./process-tree.js";

export interface Invocation {
  args: string[];
  /** Given after `--`, so that none is read as a flag. */
  operands?: string[];
  input?: string;
  options: ProcessOptions & { model?: string };
  config: ForgeConfig;
  /** How long the command may take to stop cleanly, before it is killed. */
  graceSeconds: number;
  /** A string field that every output line of this command must have. */
  key: string;
}

const MAX_STDERR_LENGTH = 8000;
/** How long a process that the command left behind may hold its pipes open. */
const DRAIN_MS = 1000;

/** One run of `forge … --json`. Iterating starts it. When the iteration ends, all of its processes have exited. */
export class ForgeCommand<Line> {
  /** Complete once the loop has run to its end. */
  readonly exit: Exit = { exitCode: 0, stderr: "" };
  readonly #invocation: Invocation;

  constructor(invocation: Invocation) {
    this.#invocation = invocation;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Line, void> {
    const { args, operands, input, options, config, graceSeconds, key } = this.#invocation;
    const signal = options.abortController?.signal;
    let callbackError: { error: unknown } | undefined;
    const throwIfStopped = () => {
      if (signal?.aborted) throw new ForgeAbortError({ cause: signal.reason });
      if (callbackError) throw callbackError.error;
    };
    throwIfStopped();
    const env = buildEnvironment(options, config);
    const common = toArguments({ "--json": true, "--directory": options.cwd });
    const given = [...args, ...common, ...(operands ? ["--", ...operands] : [])];
    const { root, exited, end } = await startTree([...locateForge(env, config), ...given], env, graceSeconds);

    // A command is free not to read its input.
    root.stdin.on("error", () => {}).end(input);
    // Output waits here, so that a slow reader never holds up the command or its stop.
    const chunks = new PassThrough({ objectMode: true });
    root.stdout.setEncoding("utf8").on("data", (text: string) => chunks.writable && chunks.write(text));
    root.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.exit.stderr = (this.exit.stderr + text).slice(-MAX_STDERR_LENGTH);
      try {
        options.stderr?.(text);
      } catch (error) {
        callbackError ??= { error };
        void end();
      }
    });
    const drained = Promise.allSettled([finished(root.stdout), finished(root.stderr)]);
    void exited.then(async (exitCode) => {
      this.exit.exitCode = exitCode;
      await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
      await end();
      chunks.end();
    });

    signal?.addEventListener("abort", end);
    try {
      throwIfStopped();
      for await (const line of splitLines(chunks)) {
        throwIfStopped();
        if (line.trim()) yield parseLine<Line>(line, key);
      }
      throwIfStopped();
    } finally {
      signal?.removeEventListener("abort", end);
      await end();
      for (const pipe of [root.stdin, root.stdout, root.stderr]) pipe.destroy();
    }
  }
}

function buildEnvironment({ env, model }: Invocation["options"], config: ForgeConfig): NodeJS.ProcessEnv {
  const naming = (name?: string) => (name ? { FORGE_MODEL: name } : {});
  const merged = { ...process.env, ...naming(config.model), ...env, ...naming(model) };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined));
}

/** Splits at \n alone: JSON may hold U+2028, where `readline` also splits. */
async function* splitLines(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let open = "";
  for await (const chunk of chunks) {
    const [first, ...rest] = chunk.split("\n");
    const lines = [open + first, ...rest];
    open = lines.pop() ?? "";
    yield* lines;
  }
  yield open;
}

function parseLine<Line>(line: string, key: string): Line {
  try {
    const value = JSON.parse(line.trim());
    if (typeof value?.[key] !== "string") throw new TypeError(`It has no "${key}".`);
    return value;
  } catch (cause) {
    throw new ForgeOutputParseError(line, { cause });
  }
}
