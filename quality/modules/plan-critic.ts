import type { Plan, Plugin, Subtask } from "forge-agent";
import { type CodeGraph, STAGE } from "forge-agent/api";
import { areUnordered, isUserWritten } from "#shared";
import { createWarner, textOf } from "./plans.js";

/** Few new source files are shorter than this. */
const LINES_OF_A_NEW_FILE = 15;

/** Why `subtask` needs `other` to be built first, if it does. */
function findDependency(
  subtask: Subtask,
  other: Subtask,
  isLater: boolean,
  graph: CodeGraph,
): { why: string; isSure: boolean } | undefined {
  const own = other.files.filter((path) => !subtask.files.includes(path));
  const named = own.find((path) => !graph.tree.has(path) && textOf(subtask).includes(path));
  if (named) return { why: `names ${named}, which ${other.id} creates`, isSure: true };
  const used = subtask.uses?.find((name) => other.defines?.includes(name));
  if (used) return { why: `uses ${used}, which ${other.id} defines`, isSure: true };
  const shared = isLater && subtask.files.find((path) => other.files.includes(path));
  if (shared) return { why: `changes ${shared}, as ${other.id} does`, isSure: true };
  const imported = subtask.files.flatMap((path) => graph.importsOf(path)).find((path) => own.includes(path));
  return imported ? { why: `imports ${imported}, which ${other.id} changes`, isSure: false } : undefined;
}

/** Adds missing dependencies to a generated plan. For a plan that the user wrote, it only returns warnings. */
function hiddenDependencies(plan: Plan, graph: CodeGraph): string[] {
  const { subtasks } = plan;
  const needs = subtasks.flatMap((subtask, at) =>
    subtasks.flatMap((other, otherAt) => {
      const need = findDependency(subtask, other, at > otherAt, graph);
      return need ? { subtask, other, ...need } : [];
    }),
  );
  const warnings: string[] = [];
  for (const { subtask, other, why, isSure } of needs.toSorted((a, b) => Number(b.isSure) - Number(a.isSure))) {
    if (!areUnordered(subtasks, subtask, other)) continue;
    if (!isUserWritten(plan)) subtask.depends_on.push(other.id);
    else if (isSure)
      warnings.push(`${subtask.id} ${why}, and they may run side by side. Add ${other.id} to its depends_on.`);
  }
  return warnings;
}

function optimisticSizes({ subtasks, budget }: Plan, graph: CodeGraph): string[] {
  return subtasks.flatMap(({ id, files, estimated_lines: estimate }) => {
    const created = files.filter((path) => graph.roleOf(path) === "code" && !graph.tree.has(path)).length;
    // Old files may only follow a rename, which doesn't count.
    if (created > budget.max_files)
      return `${id} lists ${created} new files, and may change ${budget.max_files}. Split it.`;
    if (estimate === undefined) return [];
    if (estimate > budget.max_lines)
      return `${id} expects ${estimate} lines, and may change ${budget.max_lines}. Split it.`;
    return created > 1 && estimate < created * LINES_OF_A_NEW_FILE
      ? `${id} expects ${estimate} lines for ${created} new files, which is few. Keep it under ${budget.max_lines}.`
      : [];
  });
}

export default {
  name: "plan-critic",
  apiVersion: 1,
  description: "Finds dependencies that a plan leaves out, and sizes that it underestimates.",
  needs: ["graph"],
  apply(forge) {
    const warn = createWarner(forge, "plan-critic", "Doubts about the plan");
    forge.hooks.plan.tapPromise({ name: "plan-critic", stage: STAGE.plan.beforeValidator }, async (plan, context) => {
      if (plan.subtasks.length === 0) return;
      const graph = await (await forge.use("graph")).at(plan.base);
      warn(plan, [...hiddenDependencies(plan, graph), ...optimisticSizes(plan, graph)], context);
    });
  },
} satisfies Plugin;
