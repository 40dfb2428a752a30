import type { Plugin } from "forge-agent";
import { contextBudget } from "forge-agent/kit";
import { exportList } from "./export-list.js";

const TOKENS = contextBudget("contract_registry", 1000, "exported signatures in the decomposer's prompt");

export default {
  name: "contract-registry",
  apiVersion: 1,
  description: "Shows the decomposer the signatures that the code exports, those near the epic first.",
  settings: [TOKENS],
  needs: ["graph"],
  apply(forge) {
    forge.hooks.prompt.tapPromise("contract-registry", async (prompt) => {
      if (prompt.role !== "decomposer" || !prompt.commit) return;
      const graphs = await forge.use("graph");
      const graph = await graphs.at(prompt.commit);
      const focus = graphs.focusOf(graph, prompt);
      const mostUsed = graph.code.sort((a, b) => graph.importersOf(b).length - graph.importersOf(a).length);
      const paths = [...focus, ...focus.flatMap((path) => graph.importsOf(path)), ...mostUsed].filter(
        (path) => !graph.isTest(path),
      );
      prompt.sections.push({
        title: "What the code exports (build on it)",
        text: exportList(graph, paths, forge.setting(TOKENS)),
      });
    });
  },
} satisfies Plugin;
