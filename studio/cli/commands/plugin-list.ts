import type { Call } from "../call.js";
import { table } from "../terminal.js";

export async function run(call: Call): Promise<void> {
  const { project } = await call.open();
  const plugins = project.plugins.map(({ plugin: { name, description = "", required = false }, source, enabled }) => ({
    name,
    source,
    enabled,
    required,
    description,
  }));
  const rows = plugins.map(({ name, source, enabled, required, description }) => [
    name,
    source,
    required ? "required" : enabled ? "enabled" : "disabled",
    description,
  ]);
  call.print({ plugins }, table([["NAME", "SOURCE", "STATE", "DESCRIPTION"], ...rows]));
}
