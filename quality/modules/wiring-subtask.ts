import { posix } from "node:path";
import { type Plugin, Subtask } from "forge-agent";
import { type CodeGraph, STAGE } from "forge-agent/api";
import { z } from "zod";
import { withIntake } from "#kernel";
import { isUserWritten, nearestTo, someOf } from "#shared";
import { languageOf } from "#syntax";
import { hasEntryName, isAuxiliary, isEntryPoint } from "./entry-points.js";
import { createWarner } from "./plans.js";

const Wiring = z.object({ packages: z.array(z.string()), entry: z.string() });
type Wiring = z.infer<typeof Wiring>;

const titleOf = ({ packages, entry }: Wiring) => `Wire ${someOf(packages)} into ${entry}`;

/** The new packages that no subtask can connect to the program, because no subtask changes existing code. */
export function unwired(subtasks: readonly Subtask[], graph: CodeGraph): Wiring | undefined {
  const planned = subtasks
    .flatMap(({ files }) => files)
    .filter((path) => graph.roleOf(path) === "code" && languageOf(path));
  const canWire = planned.some((path) => graph.tree.has(path) || hasEntryName(path));
  if (canWire || subtasks.some(({ files }) => files.length === 0)) return undefined;
  const known = graph.packages();
  const fresh = planned.filter((path) => !known.has(posix.dirname(path)) && !isAuxiliary(path));
  const entries = graph.code.filter(
    (path) => isEntryPoint(graph, path) && !isAuxiliary(path) && languageOf(path) === languageOf(fresh[0] ?? ""),
  );
  const [entry, conflicting] = nearestTo(fresh[0] ?? ".", entries);
  // With several programs, which one should get it is not for a rule to guess.
  return entry && !conflicting ? { packages: [...new Set(fresh.map(posix.dirname))], entry } : undefined;
}

/** Whether the program uses each of the packages that came to exist. */
export function isWired({ packages, entry }: Wiring, graph: CodeGraph): boolean {
  const reached = [entry, ...graph.dependenciesOf([entry])];
  return packages.every((folder) => {
    const files = graph.code.filter((path) => posix.dirname(path) === folder);
    const exported = files.flatMap((path) => graph.exportsOf(path).map(({ name }) => name));
    // Rust's `mod` only compiles a package, so where a language's names are known, one must be used.
    const isUser = (path: string) => {
      const { mentions = [] } = graph.outlines.get(path) ?? {};
      return !files.includes(path) && (mentions.length === 0 || exported.some((name) => mentions.includes(name)));
    };
    return files.length === 0 || (files.some((path) => reached.includes(path)) && reached.some(isUser));
  });
}

export default {
  name: "wiring-subtask",
  apiVersion: 1,
  description: "Adds a last subtask that wires a feature's new packages into the entry point.",
  needs: ["graph"],
  apply(forge) {
    forge.addEvent("wiring_planned", Wiring.describe("A last subtask was added, to wire new packages in."));
    const warn = createWarner(forge, "wiring-subtask", "Wiring");
    forge.hooks.plan.tapPromise({ name: "wiring-subtask", stage: STAGE.plan.afterValidator }, async (plan, context) => {
      const { subtasks } = plan;
      if (withIntake(plan.epic, plan.intake).kind !== "feature" || plan.oversize || subtasks.length === 0) return;
      const found = unwired(subtasks, await (await forge.use("graph")).at(plan.base));
      if (!found) return;
      const [packages, { entry }] = [someOf(found.packages), found];
      if (isUserWritten(plan))
        return warn(
          plan,
          [`No subtask joins ${packages} to ${entry}. If the program should use it, add one that does.`],
          context,
        );
      let id = "wiring";
      while (subtasks.some((other) => other.id.toLowerCase() === id)) id += "-last";
      const wiring = {
        id,
        title: titleOf(found),
        description: `Make the program that starts in ${entry} use ${packages}, where it doesn't yet. Add a test that reaches the new behaviour through the program.`,
        files: [entry],
        depends_on: subtasks.map((other) => other.id),
      };
      subtasks.push(Subtask.parse(wiring));
      context.emit({ type: "wiring_planned", ...found });
    });

    // Workers may do more than the plan lists. One with nothing left to do could only be blocked, or claim an empty diff.
    forge.hooks.next.tapPromise(
      { name: "wiring-subtask", stage: STAGE.next.skip },
      async ({ epic, subtask, base, tried }) => {
        if (tried.length > 0 || subtask.depends_on.length === 0) return undefined;
        const planned = [...forge.journal.events({ epic: epic.id })].findLast(({ type }) => type === "wiring_planned");
        const wiring = Wiring.safeParse(planned).data;
        if (!wiring || subtask.title !== titleOf(wiring)) return undefined;
        return isWired(wiring, await (await forge.use("graph")).at(base)) ? { step: { kind: "skip" } } : undefined;
      },
    );
  },
} satisfies Plugin;
