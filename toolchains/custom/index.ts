import { posix } from "node:path";
import { type Inspection, type Plugin, type Role, type Toolchain, Unavailable } from "forge-agent";
import { hasTestName, inspectCommand, reportFromJUnit, runBuild, runStep } from "forge-agent/kit";
import { matchRandomTestIds } from "#kit";

const PROSE = /\.(md|rst|txt|adoc|png|jpe?g|gif|svg)$|(^|\/)(docs?\/|\.|LICEN[CS]E|README|CHANGE)/;
const FORGES_OWN = /(^|\/)studio\/((config|backlog|models)\.ya?ml|schemas\/(config|backlog)\.json)$/;
const TASK_FILES: Record<string, string[]> = {
  make: ["Makefile", "makefile", "GNUmakefile"],
  just: ["justfile", "Justfile"],
  rake: ["Rakefile"],
};

/** The files that a test command is made of: the script of each of its steps, or a task runner's file. */
export const scriptsOf = (command: string): string[] =>
  command.split(/&&|\|\||[;|\n]/).flatMap((step) => {
    const words = (step.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^["']|["']$/g, ""));
    const [program = "", ...rest] = words.filter((word) => !/^(\w+=|-|\$)/.test(word));
    const script = [program, rest[0] ?? ""].find((word) => /^[^/].*[./]|^\.\//.test(word));
    return TASK_FILES[program] ?? (script ? [posix.normalize(script)] : []);
  });

export function custom(testCommands: string[], toolchains: () => readonly Toolchain[]): Toolchain {
  const scripts = new Set(testCommands.flatMap(scriptsOf));
  const roleOf = (path: string): Role =>
    hasTestName(path)
      ? "test"
      : scripts.has(path)
        ? "runner"
        : PROSE.test(path) || FORGES_OWN.test(path)
          ? "other"
          : "code";
  return {
    name: "custom",
    fallback: true,
    detect: async () => [],
    roleOf,
    async setup(workspace) {
      if (workspace.commands.setup) await runStep(workspace, workspace.commands.setup);
      return undefined;
    },
    build: runBuild,
    async test(workspace) {
      const { test } = workspace.commands;
      if (!test) throw new Unavailable("The custom toolchain needs a test command. Set project.commands.test.");
      return reportFromJUnit(workspace, await workspace.run(test));
    },
    async inspect(workspace, paths) {
      const inspections: Inspection[] = [];
      for (const step of ["lint", "format"] as const) inspections.push(await inspectCommand(workspace, step, paths));
      return inspections;
    },
    successors: matchRandomTestIds,
    markers: async (...args) => (await import("./markers.js")).markers(toolchains(), ...args),
    tripwire: async (...args) => (await import("./tripwire.js")).tripwire(toolchains(), ...args),
  };
}

export default [
  {
    name: "custom",
    apiVersion: 1,
    description: "Any test command that writes JUnit XML.",
    apply(forge) {
      const { commands, parts } = forge.config.project;
      const testCommands = [commands, ...parts.map((part) => part.commands)].flatMap(({ test }) => test ?? []);
      forge.addToolchain(custom(testCommands, () => forge.toolchains));
    },
  },
] as Plugin[];
