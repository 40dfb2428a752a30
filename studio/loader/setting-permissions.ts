import { isDeepStrictEqual } from "node:util";
import { setting } from "forge-agent";
import type { Permission } from "#kernel";
import { Config, isRecord, type Setting, valueAt } from "#kernel";

const project = Config.shape.project.unwrap().shape;

export const KERNEL_SETTINGS: Setting[] = [
  setting("isolation", Config.shape.isolation, {
    why: "runs an agent's code with no sandbox",
    when: (name) => name === "none" && name,
  }),
  setting("project.services", project.services, {
    why: "runs commands with your rights",
    when: ({ isolated, up, ready, down }) => !isolated && { up, ready, down },
    runs: true,
  }),
  setting("project.env", project.env, { why: "gives these variables of yours to agents and tests" }),
  setting("project.copy", project.copy, { why: "gives these files of yours to agents and tests" }),
  setting("project.sandbox", project.sandbox, {
    why: "widens the sandbox",
    when: ({ network, ...rest }) => (network === false ? rest : { network, ...rest }),
  }),
];

/** What these settings ask for in a checked config. */
export const listPermissions = (settings: readonly Setting[], config: Config): Permission[] =>
  [...new Set(settings)].flatMap(({ key, schema, outsideSandbox }) => {
    if (!outsideSandbox) return [];
    const given = valueAt(config, key.split("."));
    if (given === undefined) return [];
    const { why, when = (all) => all, runs } = outsideSandbox;
    const value = withoutDefaults(when(given) || undefined, schema.safeParse(undefined).data);
    if (value === undefined) return [];
    return { name: key, why, value, commands: runs ? [textsIn(value).join("\n")] : undefined };
  });

function withoutDefaults(value: unknown, defaults: unknown): unknown {
  if (!isRecord(value)) return isDeepStrictEqual(value, defaults) ? undefined : value;
  const changed = Object.entries(value)
    .map(([key, held]) => [key, withoutDefaults(held, valueAt(defaults, [key]))])
    .filter(([, held]) => held !== undefined);
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : [];
}
