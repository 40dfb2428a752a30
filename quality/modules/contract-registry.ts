import type { Plugin } from "forge-agent";
import { contextBudget } from "forge-agent/kit";
import { exportList } from "./export-list.js";
import { addGraphSection } from "./graph-section.js";

const TOKENS = contextBudget("contract_registry", 1000, "exported signatures in the decomposer's prompt");

export default {
  name: "contract-registry",
  apiVersion: 1,
  description: "Shows the decomposer the signatures that the code exports, those near the epic first.",
  settings: [TOKENS],
  needs: ["graph"],
  apply(forge) {
    const section = {
      plugin: "contract-registry",
      roles: ["decomposer"],
      title: "What the code exports (build on it)",
    };
    addGraphSection(forge, section, (graph, focus) => {
      const mostUsed = graph.code.sort((a, b) => graph.importersOf(b).length - graph.importersOf(a).length);
      const paths = [...focus, ...focus.flatMap((path) => graph.importsOf(path)), ...mostUsed];
      return exportList(graph, paths, forge.setting(TOKENS));
    });
  },
} satisfies Plugin;
