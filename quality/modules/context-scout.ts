import type { Plugin } from "forge-agent";
import { type CodeGraph, STAGE, withinTokens } from "forge-agent/api";
import { contextBudget, someOf } from "#shared";

const TOKENS = contextBudget("impact_map", 300, "the scout's map of what an epic touches");

function impactOf(graph: CodeGraph, path: string): string {
  const dependents = graph.importersOf(path).filter((other) => !graph.isTest(other));
  const tests = graph.testsNamedAfter([path]);
  const facts = [
    dependents.length > 0 && `used by ${someOf(dependents, 4)}`,
    tests.length > 0 && `tested by ${someOf(tests, 3)}`,
  ];
  return `- ${[path, ...facts].filter(Boolean).join("; ")}`;
}

export default {
  name: "context-scout",
  apiVersion: 1,
  description: "Notes in the plan the files that an epic lists or names, what uses them and what tests them.",
  settings: [TOKENS],
  needs: ["graph"],
  apply(forge) {
    forge.hooks.plan.tapPromise({ name: "context-scout", stage: STAGE.plan.context }, async (plan) => {
      if (plan.oversize) return;
      const graphs = await forge.use("graph");
      const graph = await graphs.at(plan.base);
      const files = [...new Set(graphs.focusOf(graph, plan))].filter(
        (path) => graph.outlines.has(path) && !graph.isTest(path),
      );
      const map = withinTokens(
        files.map((path) => impactOf(graph, path)),
        forge.setting(TOKENS),
      );
      if (map) plan.notes["Files likely to be involved"] = map;
    });
  },
} satisfies Plugin;
