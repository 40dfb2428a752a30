import { posix } from "node:path";
import { type Plugin, Subtask } from "forge-agent";
import { type CodeGraph, isWritten, languageOf, nearestTo, someOf } from "forge-agent/kit";
import { hasEntryName, isAside, isEntryPoint } from "./entry-points.js";
import { STAGE, warningsOf } from "./plans.js";

/** New packages that no subtask can join to the program, as none changes any code that is there now. */
export function unwired(
  subtasks: readonly Subtask[],
  graph: CodeGraph,
): { packages: string[]; entry: string } | undefined {
  const planned = subtasks
    .flatMap(({ files }) => files)
    .filter((path) => graph.roleOf(path) === "code" && languageOf(path));
  const isWired = planned.some((path) => graph.tree.has(path) || hasEntryName(path));
  if (isWired || subtasks.some(({ files }) => files.length === 0)) return undefined;
  const known = graph.packages();
  const fresh = planned.filter((path) => !known.has(posix.dirname(path)) && !isAside(path));
  const entries = graph.code.filter(
    (path) => isEntryPoint(graph, path) && !isAside(path) && languageOf(path) === languageOf(fresh[0] ?? ""),
  );
  const [entry, rival] = nearestTo(fresh[0] ?? ".", entries);
  // With several programs, which one should get it is not for a rule to guess.
  return entry && !rival ? { packages: [...new Set(fresh.map(posix.dirname))], entry } : undefined;
}

export default {
  name: "wiring-subtask",
  apiVersion: 1,
  description: "Adds a last subtask that wires a feature's new packages into the entry point.",
  needs: ["graph"],
  apply(forge) {
    const warn = warningsOf(forge, "wiring-subtask", "Wiring");
    forge.hooks.plan.tapPromise({ name: "wiring-subtask", stage: STAGE.afterValidator }, async (plan, context) => {
      const { subtasks } = plan;
      if (plan.epic.kind !== "feature" || plan.oversize || subtasks.length === 0) return;
      const found = unwired(subtasks, await (await forge.use("graph")).at(plan.base));
      if (!found) return;
      const [packages, { entry }] = [someOf(found.packages), found];
      if (isWritten(plan))
        return warn(
          plan,
          [`No subtask joins ${packages} to ${entry}. If the program should use it, add one that does.`],
          context,
        );
      let id = "wiring";
      while (subtasks.some((other) => other.id.toLowerCase() === id)) id += "-last";
      const wiring = {
        id,
        title: `Wire ${packages} into ${entry}`,
        description: `Make the program that starts in ${entry} use ${packages}, where it doesn't yet. Add a test that reaches the new behaviour through the program.`,
        files: [entry],
        depends_on: subtasks.map((other) => other.id),
      };
      subtasks.push(Subtask.parse(wiring));
    });
  },
} satisfies Plugin;
