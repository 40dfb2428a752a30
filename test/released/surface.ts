import { Epic } from "forge-agent";
import { z } from "zod";
import { openForge } from "#internal";
import { KernelEvent } from "#kernel";
import { builtins } from "../../dist/plugins/builtins.js";
import { COMMANDS } from "../../dist/studio/cli/commands.js";

const ENTRIES = ["forge-agent/kit", "forge-agent/sdk", "forge-agent/testing"];

const keysOf = ({ properties = {} }, prefix = "") =>
  Object.entries(properties).flatMap(([name, field]) => [prefix + name, ...keysOf(field, `${prefix}${name}.`)]);
const fieldsOf = (schema) => keysOf(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));

/** Every name that an outside program, config or backlog can depend on, by group. */
export async function surface(cwd) {
  // Some plugins declare their events only where they are switched on.
  const session = await openForge({ cwd, builtins, overrides: { delivery: "pr", notify: "true" } });
  const events = [...KernelEvent.options.map((schema) => [schema.shape.type.value, schema]), ...session.eventSchemas];
  const groups = [
    ...(await Promise.all(ENTRIES.map(async (entry) => [entry, Object.keys(await import(entry))]))),
    ["Forge", Object.keys(session.forge)],
    ["hooks", Object.keys(session.forge.hooks)],
    ["plugins", builtins.map(({ name }) => name)],
    ["config", fieldsOf(session.project.schema)],
    ["epic", fieldsOf(Epic)],
    ...[...COMMANDS, ...session.commands].map(({ name, options = [] }) => [
      `forge ${name}`,
      options.flatMap(({ flags }) => flags.match(/(?<![\w<[])--?[\w-]+/g)),
    ]),
    ...events.map(([type, schema]) => [`event ${type}`, Object.keys(schema.shape)]),
  ];
  await session.close();
  return Object.fromEntries(groups);
}
