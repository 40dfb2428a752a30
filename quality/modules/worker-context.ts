import { posix } from "node:path";
import type { Plugin } from "forge-agent";
import { contextBudget } from "forge-agent/kit";
import { exportList } from "./export-list.js";
import { filesBuiltBy } from "./files-built.js";
import { addGraphSection } from "./graph-section.js";

const TOKENS = contextBudget("worker_context", 600, "the exports of neighbouring files in a worker's prompt");

export default {
  name: "worker-context",
  apiVersion: 1,
  description: "Shows a worker what the files around its own export, the work of earlier subtasks first.",
  settings: [TOKENS],
  needs: ["graph"],
  apply(forge) {
    const section = { plugin: "worker-context", roles: ["worker", "fixer"], title: "What nearby files export" };
    addGraphSection(forge, section, async (graph, own, { epic, subtask }) => {
      const folders = new Set(own.map(posix.dirname));
      const built = await Promise.all(subtask?.depends_on.map((id) => filesBuiltBy(forge, epic?.id ?? "", id)) ?? []);
      const neighbours = [
        ...built.flat(),
        ...own.flatMap((path) => graph.importsOf(path)),
        ...graph.code.filter((path) => folders.has(posix.dirname(path))),
      ].filter((path) => !subtask?.files.includes(path));
      const used = own.flatMap((path) => {
        const { imports = [], mentions = [] } = graph.outlines.get(path) ?? {};
        return [...imports.flatMap(({ names = [] }) => names), ...mentions];
      });
      return exportList(graph, neighbours, forge.setting(TOKENS), new Set(used));
    });
  },
} satisfies Plugin;
