import type { Forge, Prompt } from "forge-agent";
import type { CodeGraph } from "forge-agent/api";

interface Section {
  plugin: string;
  roles: readonly string[];
  title: string;
}

/** Adds to some roles' prompts what `write` makes of the code that they work on. `focus`: the task's own files. */
export function addGraphSection(
  forge: Forge,
  { plugin, roles, title }: Section,
  write: (graph: CodeGraph, focus: string[], prompt: Prompt) => string | Promise<string>,
): void {
  forge.hooks.prompt.tapPromise(plugin, async (prompt) => {
    if (!roles.includes(prompt.role) || !prompt.commit) return;
    const graphs = await forge.use("graph");
    const graph = await graphs.at(prompt.commit);
    prompt.sections.push({ title, text: await write(graph, graphs.focusOf(graph, prompt), prompt) });
  });
}
