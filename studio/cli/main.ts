import { resolve } from "node:path";
import { Command, CommanderError } from "commander";
import { UsageError } from "forge-agent";
import type { Session } from "#internal";
import { messageOf } from "#kernel";
import { createCall, openSession, redactFor } from "./call.js";
import { COMMANDS } from "./commands.js";
import { consentOptions } from "./consent.js";
import { createProgram, type Runnable } from "./program.js";
import { sanitizeText } from "./terminal.js";

const INTERRUPTED = 130;

/** Runs the command line, and returns the exit code. */
export async function main(given: string[]): Promise<number> {
  const signal = stopOnSignals();
  const sessions: Session[] = [];
  let args: string[] = [];
  let exitCode = 0;
  let hasStarted = false;
  try {
    const { cwd, rest } = readDirectory(given);
    args = withCommandFirst(rest);
    const program = createProgram(await loadCommands(args, cwd, signal, sessions), async (command, args, options) => {
      hasStarted = true;
      exitCode = (await command.run(createCall({ args, options, cwd, signal }, sessions))) ?? 0;
    });
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    if (signal.aborted) return INTERRUPTED;
    const isUsageError = error instanceof UsageError || error instanceof CommanderError;
    // A proof that crashed exits as `unknown`, never as `fail`.
    const isProof = args[0] === "verify" || (args[0] === "receipt" && args.includes("--check"));
    exitCode = isUsageError ? 2 : isProof ? 4 : 1;
    const message = redactFor(sessions, messageOf(error));
    const stack = process.env.FORGE_DEBUG && error instanceof Error ? redactFor(sessions, error.stack) : undefined;
    if (!(error instanceof CommanderError)) process.stderr.write(`forge: ${sanitizeText(stack ?? message)}\n`);
    // `forge ask --json` always ends with a `result` or `error` line. Once it has started, it prints that itself.
    if (args[0] === "ask" && args.includes("--json") && !hasStarted)
      process.stdout.write(`${JSON.stringify({ type: "error", error: message, exitCode })}\n`);
    return exitCode;
  } finally {
    for (const session of sessions) await session.close();
  }
}

/** `-C` is read first, since the folder's config decides which commands there are. */
function readDirectory(given: string[]): { cwd: string; rest: string[] } {
  const parser = new Command().option("-C, --directory <dir>").exitOverride();
  const { operands, unknown } = parser.parseOptions(given);
  return { cwd: resolve(parser.opts().directory ?? "."), rest: [...operands, ...unknown] };
}

/** `forge -p TEXT` is short for `forge ask TEXT`, and bare `forge` on a terminal for `forge chat`. */
function withCommandFirst(args: string[]): string[] {
  if (args.length === 0) return process.stdin.isTTY && process.stdout.isTTY ? ["chat"] : ["--help"];
  const at = args[0]?.startsWith("-") ? args.findIndex((arg) => arg === "-p" || arg === "--prompt") : -1;
  return at < 0 ? args : ["ask", ...args.toSpliced(at, 2), "--", ...args.slice(at + 1, at + 2)];
}

/** Loads plugins only if the arguments name no built-in command. */
async function loadCommands(
  args: string[],
  cwd: string,
  signal: AbortSignal,
  sessions: Session[],
): Promise<Runnable[]> {
  const own = COMMANDS.map(
    ({ load, ...command }): Runnable => ({
      ...command,
      run: async (call) => (await load()).run(call),
    }),
  );
  if (own.some(({ name }) => `${args.join(" ")} `.startsWith(`${name} `))) return own;
  const open = async (options: Parameters<typeof openSession>[0]) => {
    const session = await openSession(options);
    sessions.push(session);
    return [...own, ...session.commands];
  };
  // Help loads the project's config only to describe a command from one of its plugins.
  if (args[0] === "help" || args.includes("--help") || args.includes("-h")) {
    const builtIn = await open({ cwd: "/", configRoot: null });
    const topic = args.find((arg) => arg !== "help" && !arg.startsWith("-"));
    if (topic === undefined || builtIn.some(({ name }) => name.split(" ")[0] === topic)) return builtIn;
    return open({ cwd });
  }
  return open({ cwd, ...consentOptions({ options: {}, signal }) });
}

/** The first signal asks for a clean stop. A second ends Forge at once, and its processes end with it. */
function stopOnSignals(): AbortSignal {
  const controller = new AbortController();
  const stop = () =>
    controller.signal.aborted ? process.exit(INTERRUPTED) : controller.abort(new Error("Interrupted"));
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, stop);
  // A terminal that closes sends this twice: once itself, and once through the shell.
  process.on("SIGHUP", () => controller.abort(new Error("Interrupted")));
  // The reader has gone, as in `forge events | head`.
  process.stdout.on("error", () => controller.abort(new Error("Standard output was closed")));
  return controller.signal;
}
