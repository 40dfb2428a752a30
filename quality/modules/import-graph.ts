import { posix } from "node:path";
import type { Plugin } from "forge-agent";
import { contextBudget, someOf, withinTokens } from "forge-agent/kit";

const TOKENS = contextBudget("import_graph", 500, "the graph of packages in the decomposer's prompt");

export default {
  name: "import-graph",
  apiVersion: 1,
  description: "Shows the decomposer which package imports which.",
  settings: [TOKENS],
  needs: ["graph"],
  apply(forge) {
    forge.hooks.prompt.tapPromise("import-graph", async (prompt) => {
      if (prompt.role !== "decomposer" || !prompt.commit) return;
      const graphs = await forge.use("graph");
      const graph = await graphs.at(prompt.commit);
      const focus = graphs.focusOf(graph, prompt).map(posix.dirname);
      const nearness = (folder: string, imports: string[]) =>
        Number(focus.includes(folder)) * 2 + Number(imports.some((one) => focus.includes(one)));
      const lines = [...graph.packages()]
        .filter(([, { imports }]) => imports.length > 0)
        .sort(([a, one], [b, other]) => nearness(b, other.imports) - nearness(a, one.imports))
        .map(([folder, { imports }]) => `${folder} -> ${someOf(imports)}`);
      prompt.sections.push({
        title: "Which package imports which (add no cycle)",
        text: withinTokens(lines, forge.setting(TOKENS)),
      });
    });
  },
} satisfies Plugin;
