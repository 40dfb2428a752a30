import type { Forge } from "forge-agent";
import type { ProjectHandle } from "#kernel";
import { messageOf } from "#kernel";
import { inspectFormatters, isFormatter } from "#kit";

/** Installs the linters and formatters that each project configures, and tries them on one of its files. */
export async function tryLinters(
  forge: Forge,
  commit: string,
  signal: AbortSignal,
): Promise<{ message: string; warning: boolean }> {
  const lines: string[] = [];
  let warning = false;
  for (const project of await forge.listProjects({ commit, signal })) {
    const { names, warnings } = await tryProject(project).catch((error: unknown) => {
      signal.throwIfAborted();
      return { names: [], warnings: [`its linters could not be run: ${messageOf(error)}`] };
    });
    const details = warnings.length > 0 ? warnings : [names.join(", ") || "none is configured"];
    lines.push(...details.map((text) => `${project.toolchain.name} in ${project.path}: ${text}`));
    warning ||= warnings.length > 0;
  }
  return { message: lines.join("\n") || "none is configured", warning };
}

async function tryProject(project: ProjectHandle): Promise<{ names: string[]; warnings: string[] }> {
  const { toolchain, tree, commands } = project;
  const all = (await toolchain.linters?.(project)) ?? [];
  const linters = all.filter((linter) => !(isFormatter(linter) && linter.unconfirmed));
  const formatters = linters.filter(isFormatter);
  const customCommands = [commands.lint, commands.format].flatMap((command) => command ?? []);
  const names = [...new Set([...linters.map(({ name }) => name), ...customCommands])];
  if (names.length === 0) return { names, warnings: [] };

  // One file of each kind, since a tool may read only some kinds.
  const code = tree.paths.filter((path) => toolchain.roleOf(path) === "code");
  const samples = [...new Map(code.map((path) => [path.split(".").at(-1), path])).values()];
  const warnings = await project.withLinters(async (workspace, notInstalled) => {
    // `inspect` may build the whole project, which formatters alone aren't worth.
    const inspections =
      formatters.length === linters.length && customCommands.length === 0
        ? [await inspectFormatters(workspace, formatters, samples)]
        : ((await toolchain.inspect?.(workspace, samples)) ?? []);
    return [...notInstalled, ...inspections.flatMap(({ configured, skipped }) => (configured && skipped) || [])];
  });
  return { names, warnings: [...new Set(warnings)] };
}
