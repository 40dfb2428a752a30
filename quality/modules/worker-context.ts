import type { Plugin } from "forge-agent";
import { contextBudget } from "#shared";
import { exportList } from "./export-list.js";
import { readFilesBuiltBy } from "./files-built.js";
import { addGraphSection } from "./graph-section.js";

const TOKENS = contextBudget("worker_context", 600, "the exports of earlier subtasks in a worker's prompt");

export default {
  name: "worker-context",
  apiVersion: 1,
  description: "Shows a worker what the files of the subtasks that it builds on export.",
  settings: [TOKENS],
  needs: ["graph"],
  apply(forge) {
    const section = { plugin: "worker-context", roles: ["worker", "fixer"], title: "What earlier subtasks export" };
    addGraphSection(forge, section, async (graph, _, { epic, subtask }) => {
      const built = await Promise.all(
        subtask?.depends_on.map((id) => readFilesBuiltBy(forge, epic?.id ?? "", id)) ?? [],
      );
      return exportList(graph, built.flat(), forge.setting(TOKENS));
    });
  },
} satisfies Plugin;
