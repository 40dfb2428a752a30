import { createRequire } from "node:module";
import { Command } from "commander";
import type { PluginCommand } from "forge-agent";
import type { Call } from "./call.js";

export type Runnable = Omit<PluginCommand, "run"> & { run(call: Call): ReturnType<PluginCommand["run"]> };
type Action = (command: Runnable, args: Call["args"], options: Call["options"]) => Promise<void>;

const { version, description } = createRequire(import.meta.url)("../../../package.json");

/** The commands under each heading of `--help`, by their first word. All others go under "More". */
const HEADINGS = Object.entries({
  Start: "demo init doctor",
  Build: "task backlog run chat ask preflight",
  Prove: "verify receipt hook",
  Watch: "status logs report watch dashboard costs events",
  Decide: "approve reject requeue revert pause resume",
}).flatMap(([heading, words]) => words.split(" ").map((word) => ({ word, heading })));

/** Builds the argument parser and its help. It throws where commander would exit. */
export function createProgram(commands: readonly Runnable[], action: Action): Command {
  const program = new Command("forge")
    .description(description)
    .version(version)
    .option("-C, --directory <dir>", "run as if started in this folder")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  for (const { word, heading } of HEADINGS)
    if (commands.some(({ name }) => name.split(" ")[0] === word)) program.command(word).helpGroup(`${heading}:`);
  program.commandsGroup("More:").helpCommand(true);
  for (const command of commands) register(program, command, action);
  return program.showHelpAfterError("See `forge --help`.");
}

function register(program: Command, command: Runnable, action: Action): void {
  let leaf = program;
  for (const word of command.name.split(" "))
    leaf = leaf.commands.find((other) => other.name() === word) ?? leaf.command(word);
  leaf.description(command.description).showHelpAfterError(`See \`forge ${command.name} --help\`.`);
  const group = leaf.parent;
  if (group && group !== program && (!group.description() || group.summary()))
    group.summary(group.commands.map((other) => other.name()).join(", "));
  for (const argument of command.arguments ?? []) leaf.argument(argument);
  for (const { flags, description, repeatable } of command.options ?? []) {
    if (repeatable) leaf.option(flags, description, (value: string, earlier: string[] = []) => [...earlier, value]);
    else leaf.option(flags, description);
  }
  leaf
    .option("--json", "print JSON only")
    .action(() => action(command, leaf.processedArgs.flat(), leaf.optsWithGlobals()));
}
