import { type Plugin, type Prompt, readTree } from "forge-agent";
import type { CodeGraph } from "forge-agent/api";
import { contextBudget, readGraph } from "#shared";
import { namedFiles } from "./named-files.js";
import { repositoryMap } from "./repository-map.js";

const MAP_TOKENS = contextBudget("repository_map", 1500, "the repository map in a planner's prompt");
const MAX_CACHED_GRAPHS = 4;
const GUESSED_FILES = 5;

type Task = Pick<Prompt, "epic" | "subtask">;

const titleOf = ({ epic, subtask }: Task) => [subtask?.title, epic?.title].join("\n");
const descriptionOf = ({ epic, subtask }: Task) =>
  [subtask?.description, epic?.description, ...(epic?.acceptance ?? [])].join("\n");

function focusOf(graph: CodeGraph, task: Task): string[] {
  const listed = task.subtask?.files ?? task.epic?.subtasks.flatMap(({ files }) => files) ?? [];
  return listed.length > 0 ? listed : namedFiles(graph, titleOf(task), descriptionOf(task));
}

export default {
  name: "code-graph",
  apiVersion: 1,
  description:
    "Knows each file's symbols and imports and the tests that reach it, and maps the repository for planners.",
  settings: [MAP_TOKENS],
  apply(forge) {
    const graphs = new Map<string, Promise<CodeGraph>>();
    const at = (treeish: string): Promise<CodeGraph> => {
      // Callers share one build, so it takes the signal of none of them.
      const graph =
        graphs.get(treeish) ??
        readTree(forge.repository, treeish).then((tree) =>
          readGraph(tree, forge.roleOf, { pool: forge.pool, cache: forge.cache }),
        );
      graphs.delete(treeish);
      graphs.set(treeish, graph);
      graph.catch(() => graphs.delete(treeish));
      for (const old of [...graphs.keys()].slice(0, -MAX_CACHED_GRAPHS)) graphs.delete(old);
      return graph;
    };
    forge.provide("graph", () => ({ at, focusOf }));

    forge.hooks.prompt.tapPromise("repository-map", async (prompt) => {
      if (!prompt.commit || !["architect", "decomposer", "examiner"].includes(prompt.role)) return;
      const graph = await at(prompt.commit);
      // A guess only helps to choose what fits. The map is in the order of the paths, and claims nothing.
      const guessed = graph.relevantTo(`${titleOf(prompt)}\n${descriptionOf(prompt)}`).slice(0, GUESSED_FILES);
      const text = repositoryMap(
        graph,
        [...new Set([...focusOf(graph, prompt), ...guessed])],
        forge.setting(MAP_TOKENS),
      );
      prompt.sections.push({ title: "Repository map", text });
    });
  },
} satisfies Plugin;
