import type { ProjectFiles } from "forge-agent";
import { quote } from "forge-agent/kit";
import { parseJsonc, tableAt, valueAt } from "#kit";
import { type Job, readSteps } from "../steps.js";

const FILES = [".devcontainer/devcontainer.json", ".devcontainer.json"];
/** Those that run once inside a new container, in their order. */
const COMMANDS = ["onCreateCommand", "updateContentCommand", "postCreateCommand"];

/** A command is shell text, a list of words, or a table of several commands. */
function scriptsIn(command: unknown): string[] {
  if (typeof command === "string") return [command];
  if (Array.isArray(command)) return [command.map((word) => quote(`${word}`)).join(" ")];
  return Object.values(tableAt(command)).flatMap(scriptsIn);
}

export async function readDevContainerJobs({ top }: ProjectFiles): Promise<Job[]> {
  const source = FILES.find(top.has);
  if (!source) return [];
  const settings = parseJsonc(await top.read(source));
  const steps = COMMANDS.flatMap((key) => scriptsIn(valueAt(settings, key))).flatMap((text) => readSteps(text, "."));
  return [{ source, steps, onlySetsUp: true }];
}
