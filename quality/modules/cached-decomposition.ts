import { digest, type Plan, type Plugin, type TapContext } from "forge-agent";
import type { CodeGraph } from "forge-agent/kit";
import { z } from "zod";
import { namesIn, textOf } from "./plans.js";

type Planned = Pick<Plan, "base" | "subtasks" | "budget">;

declare module "forge-agent" {
  interface Services {
    "validated-plans": {
      /** The faults that `validate` finds. It isn't called for a plan whose structure it has passed before. */
      once<Fault>(plan: Planned, context: TapContext, validate: () => Fault[] | Promise<Fault[]>): Promise<Fault[]>;
    };
  }
}

/** The same for plans that differ only in ids and prose, on trees that differ only within the bodies of functions. */
export function structuralHash({ subtasks, budget }: Planned, graph: CodeGraph): string {
  const ids = subtasks.map(({ id }) => id);
  const plan = subtasks.map((subtask) => [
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
  const code = graph.tree.paths.map((path) => [
    path,
    graph.importsOf(path),
    graph.outlines.get(path)?.symbols.map(({ signature }) => signature),
  ]);
  return digest([plan, budget, code]);
}

export default {
  name: "cached-decomposition",
  apiVersion: 1,
  description: "Spares a plan validation where one of the same structure has passed it.",
  needs: ["graph"],
  apply(forge) {
    forge.addEvent(
      "plan_validation_skipped",
      z.object({ hash: z.string() }).describe("A plan of this structure was valid before."),
    );
    forge.provide("validated-plans", () => ({
      async once(plan, { emit }, validate) {
        const valid = forge.cache.table<true>("validated-plans");
        const hash = structuralHash(plan, await (await forge.use("graph")).at(plan.base));
        if (valid.get(hash)) {
          emit({ type: "plan_validation_skipped", hash });
          return [];
        }
        const faults = await validate();
        if (faults.length === 0) valid.putSync(hash, true);
        return faults;
      },
    }));
  },
} satisfies Plugin;
