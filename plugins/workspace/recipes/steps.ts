import { posix } from "node:path";
import { quote } from "forge-agent/kit";
import { listCommands, splitStatements } from "./shell.js";

/** One statement of a recipe. */
export interface Step {
  command: string;
  /** Where it runs, relative to the repository. */
  folder: string;
  /** Its variables, each as shell text: `NAME=value`. */
  variables: string[];
}

/** The steps of one job, target or task, in order. */
export interface Job {
  source: string;
  steps: Step[];
  /** It has no test command of its own, and goes with the detected one. */
  onlySetsUp?: boolean;
}

const ASSIGNMENT = /^(?:export\s+)?(\w+=(?:"[^"]*"|'[^']*'|\$\([^)]*\)|[^\s"'(])*)$/;
/** Forge prepares the shell itself, and a server in the background would end with its step. */
const IGNORED = /^(set|source|\.)\s|&$/;

/** Splits a script into steps. Its `cd` and `export` statements become the folder and variables of those that follow. */
export function readSteps(script: string, start: string, inherited: readonly string[] = []): Step[] {
  const steps: Step[] = [];
  const variables = [...inherited];
  let folder = posix.join(start, ".").replace(/\/$/, "");
  for (const command of splitStatements(script)) {
    const [[program, target = ""] = []] = listCommands(command);
    const assignment = command.match(ASSIGNMENT)?.[1];
    if (assignment) variables.push(assignment);
    else if (program === "cd" && command.startsWith("cd")) {
      if (!/^[\w.]/.test(target) || target.includes("$")) break;
      folder = posix.join(folder, target, ".").replace(/\/$/, "");
    } else if (!IGNORED.test(command)) steps.push({ command, folder, variables: [...variables] });
  }
  return steps.filter((step) => !/^(\.\.(\/|$)|\/)/.test(step.folder));
}

/** Writes a step as one command for `sh`, to be run in a project's folder. */
export function formatStep({ command, folder, variables }: Step, project: string): string {
  const place = posix.relative(project, folder);
  // CI services run their scripts with Bash.
  const own = /\n|\[\[|^(if|for|while|until|case)\s/.test(command) ? `bash -ec ${quote(command)}` : command;
  const before = [...(place ? [`cd ${quote(place)}`] : []), ...variables.map((variable) => `export ${variable}`)];
  return before.length > 0 || own.includes("||") ? `(${[...before, own].join(" && ")})` : own;
}

/** Joins test commands so that each runs, and a failure in any of them counts. */
export const joinTests = (commands: readonly string[]): string | undefined =>
  commands.length > 1
    ? ["code=0", ...commands.map((command) => `${command} || code=$?`), "exit $code"].join("; ")
    : commands[0];
