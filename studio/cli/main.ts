import { createRequire } from "node:module";
import { resolve } from "node:path";
import { Command, CommanderError } from "commander";
import { messageOf, type PluginCommand, type Session, UsageError } from "forge-agent";
import { type Call, callOf, openSession } from "./call.js";
import { COMMANDS } from "./commands.js";
import { asText } from "./terminal.js";

type Runnable = Omit<PluginCommand, "run"> & { run(call: Call): ReturnType<PluginCommand["run"]> };

const { version, description } = createRequire(import.meta.url)("../../../package.json");
const INTERRUPTED = 130;

/** Runs the command line, and gives the exit code. */
export async function main(given: string[]): Promise<number> {
  const stopping = stopOnSignals();
  const sessions: Session[] = [];
  let exitCode = 0;
  const program = new Command("forge")
    .description(description)
    .version(version)
    .option("-C, --directory <dir>", "work as if started in this folder")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  try {
    const { operands, unknown } = new Command()
      .option("-C, --directory <dir>")
      .exitOverride()
      .configureOutput({ outputError() {} })
      .on("option:directory", (dir: string) => program.setOptionValue("directory", dir))
      .parseOptions(given);
    const cwd = resolve(program.opts().directory ?? ".");
    const typed = withCommandFirst([...operands, ...unknown]);
    const args = typed.length === 0 && process.stdin.isTTY && process.stdout.isTTY ? ["chat"] : typed;
    const commands: Runnable[] = COMMANDS.map(({ load, ...command }) => ({
      ...command,
      run: async (call) => (await load()).run(call),
    }));
    if (!commands.some(({ name }) => `${args.join(" ")} `.startsWith(`${name} `))) {
      // Help is given even where the config is broken.
      const wantsHelp = args.length === 0 || args.some((arg) => ["help", "--help", "-h"].includes(arg));
      const session = await openSession({ cwd }).catch((error: unknown) =>
        wantsHelp ? undefined : Promise.reject(error),
      );
      if (session) sessions.push(session);
      commands.push(...(session?.commands ?? []));
    }
    for (const command of commands)
      register(program, command, async (args, options) => {
        exitCode = (await command.run(callOf({ args, options, cwd, signal: stopping }, sessions))) ?? 0;
      });
    await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    if (stopping.aborted) return INTERRUPTED;
    process.stderr.write(
      `forge: ${asText(process.env.FORGE_DEBUG && error instanceof Error ? `${error.stack}` : messageOf(error))}\n`,
    );
    return error instanceof UsageError ? 2 : given.includes("verify") ? 4 : 1;
  } finally {
    for (const session of sessions) await session.close();
  }
}

/** `forge -p TEXT` is short for `forge ask TEXT`. */
function withCommandFirst(args: string[]): string[] {
  const at = args[0]?.startsWith("-") ? args.findIndex((arg) => arg === "-p" || arg === "--prompt") : -1;
  return at < 0 ? args : ["ask", ...args.toSpliced(at, 2), "--", ...args.slice(at + 1, at + 2)];
}

function register(
  program: Command,
  command: Runnable,
  run: (args: Call["args"], options: Call["options"]) => Promise<void>,
): void {
  let leaf = program;
  for (const word of command.name.split(" "))
    leaf = leaf.commands.find((other) => other.name() === word) ?? leaf.command(word);
  leaf.description(command.description);
  const group = leaf.parent;
  if (group && group !== program && (!group.description() || group.summary()))
    group.summary(group.commands.map((other) => other.name()).join(", "));
  for (const argument of command.arguments ?? []) leaf.argument(argument);
  for (const { flags, description, repeatable } of command.options ?? []) {
    if (repeatable) leaf.option(flags, description, (value: string, earlier: string[] = []) => [...earlier, value]);
    else leaf.option(flags, description);
  }
  leaf.option("--json", "print JSON only").action(() => run(leaf.processedArgs.flat(), leaf.optsWithGlobals()));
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
