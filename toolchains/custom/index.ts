import { isAbsolute, relative } from "node:path";
import { type Inspection, type Plugin, type Role, type Toolchain, Unavailable, type Workspace } from "forge-agent";
import { readJUnit, runStep } from "forge-agent/kit";

const TEST = /(^|\/)(tests?|specs?|__tests__)\/|(^|\/)test_[^/]*$|[._-](test|spec)s?\.[^/]+$/;

export const custom: Toolchain = {
  name: "custom",
  fallback: true,
  detect: async () => [],
  roleOf: (path): Role => (TEST.test(path) ? "test" : "other"),
  commands: async () => ({}),
  tools: async () => ({}),
  async setup(workspace) {
    if (workspace.commands.setup) await runStep(workspace, workspace.commands.setup);
    return undefined;
  },
  async build(workspace) {
    if (workspace.commands.build) await runStep(workspace, workspace.commands.build);
  },
  async test(workspace) {
    if (!workspace.commands.test)
      throw new Unavailable("The custom toolchain needs a test command. Set project.commands.test.");
    const ran = await workspace.run(workspace.commands.test);
    const cases = await readJUnit(workspace.reports);
    const tests = (cases ?? []).map(({ suite, classname, name, file, ...result }) => ({
      ...result,
      id: [classname || suite, name].filter(Boolean).join("::"),
      file: file && isAbsolute(file) ? relative(workspace.dir, file) : file,
    }));
    return { ...ran, tests, complete: cases !== undefined };
  },
  inspect: (workspace) => Promise.all((["lint", "format"] as const).map((step) => inspectWith(workspace, step))),
};

async function inspectWith(workspace: Workspace, step: "lint" | "format"): Promise<Inspection> {
  const tool = workspace.commands[step];
  if (!tool)
    return { step, tool: step, configured: false, diagnostics: [], skipped: `project.commands.${step} is not set` };
  const { exitCode } = await workspace.run(tool);
  return { step, tool, configured: true, diagnostics: exitCode === 0 ? [] : [{ message: "it fails" }] };
}

export default [
  {
    name: "custom",
    apiVersion: 1,
    description: "Any test command that writes JUnit XML.",
    apply: (forge) => forge.addToolchain(custom),
  },
] as Plugin[];
