import type { Plugin } from "forge-agent";
import { contextBudget } from "#shared";
import { exportList } from "./export-list.js";
import { addGraphSection } from "./graph-section.js";

const TOKENS = contextBudget("contract_registry", 1000, "exported signatures in the decomposer's prompt");

export default {
  name: "contract-registry",
  apiVersion: 1,
  description: "Shows the decomposer the signatures that the files which an epic lists or names export.",
  settings: [TOKENS],
  needs: ["graph"],
  apply(forge) {
    const section = {
      plugin: "contract-registry",
      roles: ["decomposer"],
      title: "What the code exports (build on it)",
    };
    addGraphSection(forge, section, (graph, focus) => exportList(graph, focus, forge.setting(TOKENS)));
  },
} satisfies Plugin;
