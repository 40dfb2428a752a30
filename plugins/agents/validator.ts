import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Plugin, type Subtask, setting } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { findDependencyError } from "#kernel";
import { areUnordered, builtBefore, isUserWritten } from "#shared";

const RETRIES = setting(
  "decomposer.max_retries",
  z.number().int().nonnegative().default(2).describe("New plans that the validator may ask for."),
);

/** Adds dependencies between subtasks that share a file or use each other's names. Reports what no order can fix. */
export function validatePlan(given: readonly Subtask[]): { subtasks: Subtask[]; faults: string[] } {
  const subtasks = structuredClone([...given]);
  const cycle = findDependencyError(subtasks);
  if (cycle) return { subtasks, faults: [`${subtasks[cycle.index]?.id} ${cycle.message}`] };
  const faults = [...findFilesOutsideProject(subtasks), ...orderByNames(subtasks), ...findDuplicateNames(subtasks)];
  orderByFiles(subtasks);
  return { subtasks, faults };
}

const findFilesOutsideProject = (subtasks: Subtask[]): string[] =>
  subtasks.flatMap(({ id, files }) =>
    files
      .filter((file) => /^(\/|\.\.\/|\.git\/)/.test(posix.normalize(file)))
      .map((file) => `${id} names ${file}, which is outside the project.`),
  );

/** Makes each subtask depend on those that define the names it uses. Returns a fault for each cycle that this would create. */
function orderByNames(subtasks: Subtask[]): string[] {
  const waitsFor = (later: Subtask, earlier: Subtask) => builtBefore(subtasks, later).has(earlier.id);
  const faults: string[] = [];
  for (const consumer of subtasks)
    for (const provider of subtasks) {
      const name = consumer.uses?.find((used) => provider.defines?.includes(used) && !consumer.defines?.includes(used));
      if (!name || waitsFor(consumer, provider)) continue;
      if (waitsFor(provider, consumer))
        faults.push(`${consumer.id} imports ${name}, which ${provider.id} defines only after it.`);
      else consumer.depends_on.push(provider.id);
    }
  return faults;
}

const listPairs = (subtasks: Subtask[]): [Subtask, Subtask][] =>
  subtasks.flatMap((first, index) => subtasks.slice(index + 1).map((second): [Subtask, Subtask] => [first, second]));

const findDuplicateNames = (subtasks: Subtask[]): string[] =>
  listPairs(subtasks).flatMap(([first, second]) => {
    const duplicate = first.defines?.find((name) => second.defines?.includes(name));
    return duplicate ? `${first.id} and ${second.id} both define ${duplicate}.` : [];
  });

function orderByFiles(subtasks: Subtask[]): void {
  for (const [first, second] of listPairs(subtasks)) {
    const secondFiles = second.files.map(posix.normalize);
    const shareFile = first.files.some((file) => secondFiles.includes(posix.normalize(file)));
    if (shareFile && areUnordered(subtasks, first, second)) second.depends_on.push(first.id);
  }
}

export default {
  name: "validator",
  apiVersion: 1,
  description: "Checks a plan for cycles, clashing files and names, and imports of what isn't there yet.",
  settings: [RETRIES],
  apply(forge) {
    forge.addEvent(
      "plan_refused",
      z.object({ faults: z.array(z.string()) }).describe("The validator sent a plan back."),
    );
    forge.hooks.plan.tapPromise({ name: "validator", stage: STAGE.plan.validator }, async (plan, context) => {
      if (plan.subtasks.length < 2 || isUserWritten(plan)) return undefined;
      let { subtasks } = plan;
      let faults: string[] = [];
      const validate = () => {
        ({ subtasks, faults } = validatePlan(plan.subtasks));
        // Only a plan that needed no reordering may be cached as valid.
        return isDeepStrictEqual(subtasks, plan.subtasks) ? faults : [...faults, "It was put in order."];
      };
      if (forge.has("validated-plans")) await (await forge.use("validated-plans")).once(plan, context, validate);
      else validate();
      for (let retries = 0; faults.length > 0; retries++) {
        context.emit({ type: "plan_refused", faults });
        if (retries >= forge.setting(RETRIES) || !forge.has("decomposer")) return { subtasks: [] };
        ({ subtasks, faults } = validatePlan(await (await forge.use("decomposer"))(plan, faults, context)));
      }
      return { subtasks };
    });
  },
} satisfies Plugin;
