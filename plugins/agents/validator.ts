import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { findDependencyError, type Plugin, type Subtask, setting } from "forge-agent";
import { areUnordered, builtBefore, isWritten, STAGE } from "forge-agent/api";
import { z } from "zod";

const RETRIES = setting(
  "decomposer.max_retries",
  z.number().int().nonnegative().default(2).describe("New plans that the validator may ask for."),
);

/** Orders the subtasks that share a file or use each other's names. What no order can mend is a fault. */
export function validatePlan(given: readonly Subtask[]): { subtasks: Subtask[]; faults: string[] } {
  const subtasks = structuredClone([...given]);
  const cycle = findDependencyError(subtasks);
  if (cycle) return { subtasks, faults: [`${subtasks[cycle.index]?.id} ${cycle.message}`] };
  const faults = subtasks.flatMap(({ id, files }) =>
    files
      .filter((file) => /^(\/|\.\.\/|\.git\/)/.test(posix.normalize(file)))
      .map((file) => `${id} names ${file}, which is outside the project.`),
  );
  const waitsFor = (later: Subtask, earlier: Subtask) => builtBefore(subtasks, later).has(earlier.id);
  const pairs = subtasks.flatMap((one) =>
    subtasks.filter((other) => other !== one).map((other) => [one, other] as const),
  );
  for (const [consumer, provider] of pairs) {
    const name = consumer.uses?.find((used) => provider.defines?.includes(used) && !consumer.defines?.includes(used));
    if (!name || waitsFor(consumer, provider)) continue;
    if (waitsFor(provider, consumer))
      faults.push(`${consumer.id} imports ${name}, which ${provider.id} defines only after it.`);
    else consumer.depends_on.push(provider.id);
  }
  for (const [first, second] of pairs.filter(([a, b]) => subtasks.indexOf(a) < subtasks.indexOf(b))) {
    const duplicate = first.defines?.find((name) => second.defines?.includes(name));
    if (duplicate) faults.push(`${first.id} and ${second.id} both define ${duplicate}.`);
    const shareFile = first.files.some((file) => second.files.map(posix.normalize).includes(posix.normalize(file)));
    if (shareFile && areUnordered(subtasks, first, second)) second.depends_on.push(first.id);
  }
  return { subtasks, faults };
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
      if (plan.subtasks.length < 2 || isWritten(plan)) return undefined;
      let [subtasks, faults] = [plan.subtasks, [] as string[]];
      const validate = () => {
        ({ subtasks, faults } = validatePlan(plan.subtasks));
        // Only a plan that needed no mending may be remembered as sound.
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
