import { type Plugin, type Prompt, readTree } from "forge-agent";
import { type CodeGraph, contextBudget, readGraph } from "forge-agent/kit";
import { repositoryMap } from "./repository-map.js";

declare module "forge-agent" {
  interface Services {
    graph: {
      /** The graph of a commit or a tree, by its id. */
      at(treeish: string): Promise<CodeGraph>;
      /** The files of the product that a prompt's task is about: those that it lists, or else those that its words suggest. */
      focusOf(graph: CodeGraph, task: Pick<Prompt, "epic" | "subtask">): string[];
    };
  }
}

const MAP_TOKENS = contextBudget("repository_map", 1500, "the repository map in a planner's prompt");
const GRAPHS_KEPT = 4;
const GUESSED_FILES = 5;

function focusOf(graph: CodeGraph, { epic, subtask }: Pick<Prompt, "epic" | "subtask">): string[] {
  const listed = subtask?.files ?? epic?.subtasks.flatMap(({ files }) => files) ?? [];
  if (listed.length > 0) return listed;
  const text = [subtask?.title, subtask?.description, epic?.title, epic?.description, ...(epic?.acceptance ?? [])];
  return graph.relevantTo(text.join("\n")).slice(0, GUESSED_FILES);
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
      for (const old of [...graphs.keys()].slice(0, -GRAPHS_KEPT)) graphs.delete(old);
      return graph;
    };
    forge.provide("graph", () => ({ at, focusOf }));

    forge.hooks.prompt.tapPromise("repository-map", async (prompt) => {
      if (!prompt.commit || !["architect", "decomposer"].includes(prompt.role)) return;
      const graph = await at(prompt.commit);
      const text = repositoryMap(graph, focusOf(graph, prompt), forge.setting(MAP_TOKENS));
      prompt.sections.push({ title: "Repository map", text });
    });
  },
} satisfies Plugin;
