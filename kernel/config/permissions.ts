import { isDeepStrictEqual } from "node:util";
import { isRecord, valueAt } from "../data.js";
import { Config } from "./schema.js";
import { type Setting, setting } from "./settings.js";

/** Something that a config asks to do outside the sandbox. In a cloned repository, the user must allow it first. */
export interface Permission {
  /** A config key, or a file. */
  name: string;
  /** What it does, as in "runs a command with your rights". */
  why: string;
  value?: unknown;
  /** Commands that run outside the sandbox. The permission covers the scripts that they call. */
  commands?: string[];
  /** Files that take effect as a whole. The permission covers their content, and what they import. */
  files?: string[];
}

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
