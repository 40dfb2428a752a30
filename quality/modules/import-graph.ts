import { posix } from "node:path";
import type { Plugin } from "forge-agent";
import { withinTokens } from "forge-agent/api";
import { contextBudget, someOf } from "#shared";
import { addGraphSection } from "./graph-section.js";

const TOKENS = contextBudget("import_graph", 500, "the graph of packages in the decomposer's prompt");

export default {
  name: "import-graph",
  apiVersion: 1,
  description: "Shows the decomposer which package imports which.",
  settings: [TOKENS],
  needs: ["graph"],
  apply(forge) {
    const section = {
      plugin: "import-graph",
      roles: ["decomposer"],
      title: "Which package imports which (add no cycle)",
    };
    addGraphSection(forge, section, (graph, files) => {
      const focus = files.map(posix.dirname);
      const nearness = (folder: string, imports: string[]) =>
        Number(focus.includes(folder)) * 2 + Number(imports.some((one) => focus.includes(one)));
      const lines = [...graph.packages()]
        .filter(([, { imports }]) => imports.length > 0)
        .sort(([a, one], [b, other]) => nearness(b, other.imports) - nearness(a, one.imports))
        .map(([folder, { imports }]) => `${folder} -> ${someOf(imports)}`);
      return withinTokens(lines, forge.setting(TOKENS));
    });
  },
} satisfies Plugin;
