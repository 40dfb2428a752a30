import type { Forge, Plan, Plugin } from "forge-agent";
import { type CodeGraph, STAGE } from "forge-agent/api";
import { z } from "zod";
import { digest } from "#kernel";
import { namesIn, textOf } from "./plans.js";

type Planned = Pick<Plan, "base" | "subtasks" | "budget">;

/** The same for trees that differ only within the bodies of functions. */
const structureOf = (graph: CodeGraph) =>
  graph.tree.paths.map((path) => [
    path,
    graph.importsOf(path),
    graph.outlines.get(path)?.symbols.map(({ signature }) => signature),
  ]);

/** The same for plans that differ only in ids and prose. */
function shapeOf({ subtasks }: Planned) {
  const ids = subtasks.map(({ id }) => id);
  return subtasks.map((subtask) => [
    ids.indexOf(subtask.id),
    subtask.files.toSorted(),
    subtask.depends_on.map((id) => ids.indexOf(id)).sort(),
    subtask.estimated_lines,
    subtask.defines,
    subtask.uses,
    namesIn(textOf(subtask)).sort(),
    textOf(subtask)
      .match(/`[^`]+`|\S+[./]\w+/g)
      ?.sort(),
  ]);
}

/** A digest of all that a plan is made from. Undefined for a plan that the user wrote, or that responds to findings. */
async function digestPlanInputs(
  forge: Forge,
  { epic, base, budget, findings, oversize }: Plan,
): Promise<string | undefined> {
  if (epic.subtasks.length > 0 || findings.length > 0 || oversize) return undefined;
  const role = forge.has("roles") ? (await forge.use("roles")).get("decomposer") : undefined;
  const model = forge.has("models") ? (await forge.use("models")).model(role?.model)?.id : undefined;
  return digest([epic, budget, role, model, structureOf(await (await forge.use("graph")).at(base))]);
}

export default {
  name: "cached-decomposition",
  apiVersion: 1,
  description: "Reuses a plan and its validation while the code's structure stays the same.",
  needs: ["graph"],
  apply(forge) {
    const hashed = z.object({ hash: z.string() });
    forge.addEvent("plan_validation_skipped", hashed.describe("A plan of this structure was valid before."));
    forge.addEvent("plan_reused", hashed.describe("An epic's validated plan, not yet built, was taken as it was."));
    forge.provide("validated-plans", () => ({
      async once(plan, { emit }, validate) {
        const valid = forge.cache.table<true>("validated-plans");
        const hash = digest([shapeOf(plan), plan.budget, structureOf(await (await forge.use("graph")).at(plan.base))]);
        if (valid.get(hash)) {
          emit({ type: "plan_validation_skipped", hash });
          return [];
        }
        const faults = await validate();
        if (faults.length === 0) valid.putSync(hash, true);
        return faults;
      },
    }));

    // The plans that `forge preflight` showed, by epic: the run builds those, and pays no model for them again.
    const shown = () => forge.cache.table<{ hash: string } & Pick<Plan, "subtasks" | "intake">>("shown-plans");
    const name = "cached-decomposition";
    forge.hooks.plan.tapPromise(
      { name, stage: STAGE.plan.beforeDecomposer },
      async (plan, { emit, epic: runningEpic }) => {
        const kept = runningEpic && plan.subtasks.length === 0 ? shown().get(runningEpic) : undefined;
        if (!runningEpic || !kept) return undefined;
        // Use it only once: whoever plans an epic again wants a new plan.
        shown().removeSync(runningEpic);
        if (kept.hash !== (await digestPlanInputs(forge, plan))) return undefined;
        emit({ type: "plan_reused", hash: kept.hash });
        return { subtasks: kept.subtasks, intake: plan.intake ?? kept.intake };
      },
    );
    forge.hooks.plan.tapPromise({ name, stage: STAGE.plan.validated }, async (plan, { epic: runningEpic }) => {
      const hash = !runningEpic && plan.subtasks.length > 0 && (await digestPlanInputs(forge, plan));
      if (hash) shown().putSync(plan.epic.id, { hash, subtasks: plan.subtasks, intake: plan.intake });
    });
  },
} satisfies Plugin;
