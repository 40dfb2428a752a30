import { join, posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type Inspection, StepFailed, type Workspace } from "forge-agent";
import { inspectCommand, quote } from "forge-agent/kit";
import { relativeTo } from "#kernel";
import { build } from "./build.js";
import { findChosenTool, isInstalled } from "./linters.js";
import { resolveCommand, runScriptCommand } from "./package-manager.js";
import { readPackages } from "./packages.js";
import { roleOf, SOURCE } from "./roles.js";
import { scriptOf } from "./scripts.js";

const TYPE_SCRIPTS = ["typecheck", "type-check", "check-types", "check:types"];
/** A package manager prints the script that it runs, which may name files that have no problem. */
const ECHOED_SCRIPT = /^[>$] /;

/** Brings the layouts of Biome, Prettier and XO to those that the kit reads, and drops warnings that fail nothing. */
export function plainOutput(output: string, command: string): string {
  return stripVTControlCharacters(output)
    .split("\n")
    .filter((line) => !ECHOED_SCRIPT.test(line))
    .filter((line) => command.includes("max-warnings") || !/^\s+(⚠\s+\d+:\d+|\d+:\d+\s+warning)\s/.test(line))
    .map((line) =>
      line
        .replace(/^(\S+) (format|organizeImports) ━+$/, "$1:1: $2")
        .replace(/^\[warn\] (\S+)$/, "$1:1: it is not formatted")
        .replace(/\s*(FIXABLE\s*)?━+$/, "")
        .replace(/^\s+[✖⚠](?=\s+\d+:\d+)/, " ")
        .replace(/^ {2}(\S+):\d+:\d+$/, "$1"),
    )
    .join("\n");
}

/** One run of tsc for each tsconfig.json that is nearest to a changed file. */
async function typeCommands({ tree, cache }: Workspace, paths: string[]): Promise<string[]> {
  const configs = tree.paths.filter((path) => posix.basename(path) === "tsconfig.json" && roleOf(path) === "runner");
  const nearest = (path: string) =>
    configs.filter((config) => relativeTo(posix.dirname(config), path)).sort((a, b) => b.length - a.length)[0] ?? [];
  const chosen = [...new Set([...configs.filter((config) => config === "tsconfig.json"), ...paths.flatMap(nearest)])];
  const texts = await tree.readAll(chosen);
  return chosen.map((config, index) => {
    const state = quote(join(cache, `${encodeURIComponent(config)}.tsbuildinfo`));
    return texts[index]?.includes('"references"')
      ? `tsc --build ${quote(config)} --pretty false`
      : `tsc --project ${quote(config)} --noEmit --pretty false --incremental --tsBuildInfoFile ${state}`;
  });
}

export async function inspect(workspace: Workspace, paths: string[]): Promise<Inspection[]> {
  const { commands, overridden } = workspace;
  const packages = await readPackages(workspace.tree);
  const [own] = packages;
  const sources = paths.filter((path) => SOURCE.test(path)).map((path) => quote(`./${path}`));
  const run = async (step: Inspection["step"], tool: string, command: string): Promise<Inspection> => {
    const toRun = await resolveCommand(workspace, step, command);
    const reading: Workspace = {
      ...workspace,
      commands: { lint: command },
      async run(_command, options) {
        const ran = await workspace.run(toRun, options);
        return { ...ran, output: plainOutput(ran.output, command) };
      },
    };
    return { ...(await inspectCommand(reading, "lint", paths)), step, tool };
  };
  const skip = (step: Inspection["step"], skipped: string) => ({
    step,
    tool: step,
    configured: false,
    diagnostics: [],
    skipped,
  });

  const inspectStyle = async (step: "lint" | "format"): Promise<Inspection[]> => {
    const script = commands[step];
    const isBiomeAlone = !overridden[step] && /^biome [^&|;]*$/.test(script ?? "") && !script?.includes("diagnostic");
    if (script)
      return [
        await run(
          step,
          overridden[step] ?? `the ${step} script`,
          isBiomeAlone ? `${script} --max-diagnostics=none` : script,
        ),
      ];
    if (step === "format" && /\bprettier\b|\bbiome (ci|check)\b/.test(commands.lint ?? "")) return [];
    const tool = await findChosenTool(workspace, step);
    if (!tool) return [skip(step, `the project has no ${step === "lint" ? "linter" : "formatter"} configured`)];
    return sources.length > 0 ? [await run(step, tool.name, `${tool[step]} ${sources.join(" ")}`)] : [];
  };

  const inspectTypes = async (): Promise<Inspection[]> => {
    const script = TYPE_SCRIPTS.find((name) => scriptOf(own.manifest, name));
    const checks = script ? [await runScriptCommand(workspace, own, script)] : await typeCommands(workspace, paths);
    const mayMatter = paths.length === 0 || paths.some((path) => roleOf(path) !== "other" || path.endsWith(".json"));
    if (checks.length === 0 || !mayMatter) return [];
    if (!script && !isInstalled(workspace, "tsc")) return [skip("types", "the project doesn't depend on typescript")];
    return [
      await run(
        "types",
        "tsc",
        `failed=0; ${checks.map((check) => `(${check}\n) || failed=$?`).join("; ")}; exit $failed`,
      ),
    ];
  };

  // The packages of a workspace see each other's types through their built files.
  if (packages.length > 1 && isInstalled(workspace, "tsc"))
    await build(workspace).catch((error: unknown) => (error instanceof StepFailed ? undefined : Promise.reject(error)));
  // In turn, since a script may rewrite files.
  return [...(await inspectTypes()), ...(await inspectStyle("format")), ...(await inspectStyle("lint"))];
}
