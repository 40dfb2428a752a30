import type { Plugin, Subtask } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { indexBy, isUserWritten, wordsOf } from "#shared";
import { createWarner, namesIn, textOf } from "./plans.js";

/** Words that people swap without meaning anything else. */
const SAME_AS: Record<string, string> = {
  state: "status",
  kind: "type",
  identifier: "id",
  configuration: "config",
  cfg: "config",
  settings: "config",
  maximum: "max",
  minimum: "min",
  msg: "message",
  err: "error",
  num: "count",
  colour: "color",
};

/** `OrderState` and `OrderStatus` are one concept. A type and a variable named after it are two. */
function conceptOf(name: string): string {
  const style = `${name.includes("_")} ${name[0] === name[0]?.toUpperCase()}`;
  return [style, ...wordsOf(name).map((word) => (Object.hasOwn(SAME_AS, word) ? SAME_AS[word] : word))].join(" ");
}

function valueGiven(name: string, text: string): string | undefined {
  const [, value] =
    text.match(new RegExp(`(?<!\\w)${name}\`?\\s*=\\s*\`?(-?\\d+(?:\\.\\d+)?|"[^"]*"|'[^']*')`, "u")) ?? [];
  return name === name.toUpperCase() ? value?.replaceAll("'", '"') : undefined;
}

interface NameConflict {
  subtask: Subtask;
  warning: string;
  /** The name that it should use in place of its own. */
  rename?: [from: string, to: string];
}

/** The code's own name for a concept wins, and then that of the first subtask. */
export function findNameConflicts(subtasks: readonly Subtask[], declared: ReadonlySet<string>): NameConflict[] {
  const uses = subtasks.flatMap((subtask) =>
    namesIn(textOf(subtask)).map((name) => ({ subtask, name, value: valueGiven(name, textOf(subtask)) })),
  );
  const usesOf = indexBy(uses, ({ name }) => [conceptOf(name)]);
  return uses.flatMap(({ subtask, name, value }): NameConflict[] => {
    const all = usesOf(conceptOf(name));
    const first = all.find((use) => declared.has(use.name)) ?? all[0];
    // A subtask that has both names knows them apart.
    const areTwo = all.some((use) => use.name === name && namesIn(textOf(use.subtask)).includes(first?.name ?? ""));
    if (first && !areTwo && !declared.has(name))
      return [
        {
          subtask,
          rename: [name, first.name],
          warning: `${subtask.id} says ${name} where ${first.subtask.id} says ${first.name}. Use ${first.name} in both.`,
        },
      ];
    const valued = all.find((use) => use.name === name && use.value !== undefined);
    if (value === undefined || !valued || valued.value === value) return [];
    return [
      {
        subtask,
        warning: `${subtask.id} sets ${name} to ${value}, and ${valued.subtask.id} to ${valued.value}. Declare it once, and import it.`,
      },
    ];
  });
}

function renameIn(subtask: Subtask, from: string, to: string): void {
  const renamed = (text: string) => text.replace(new RegExp(`(?<![\\w/])${from}(?!\\w)`, "gu"), to);
  for (const key of ["title", "description"] as const) subtask[key] = renamed(subtask[key]);
  for (const key of ["defines", "uses"] as const) subtask[key] &&= subtask[key].map(renamed);
}

export default {
  name: "cross-package-coherence",
  apiVersion: 1,
  description: "Keeps one concept from getting two names or two values in different subtasks.",
  needs: ["graph"],
  apply(forge) {
    const warn = createWarner(forge, "cross-package-coherence", "Names that the subtasks share");
    forge.hooks.plan.tapPromise(
      { name: "cross-package-coherence", stage: STAGE.plan.beforeValidator },
      async (plan, context) => {
        if (plan.subtasks.length < 2) return;
        const { outlines } = await (await forge.use("graph")).at(plan.base);
        const declared = new Set([...outlines.values()].flatMap(({ symbols }) => symbols.map(({ name }) => name)));
        // A name that the epic itself asks for is as good as one that the code has.
        for (const name of namesIn([plan.epic.title, plan.epic.description, ...plan.epic.acceptance].join("\n")))
          declared.add(name);
        const warnings: string[] = [];
        for (const { subtask, warning, rename } of findNameConflicts(plan.subtasks, declared)) {
          if (!rename || isUserWritten(plan)) warnings.push(warning);
          else renameIn(subtask, ...rename);
        }
        warn(plan, warnings, context);
      },
    );
  },
} satisfies Plugin;
