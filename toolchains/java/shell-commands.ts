import { posix } from "node:path";
import type { Environment, ProjectFiles, ShellCommands, Workspace } from "forge-agent";
import { quote } from "forge-agent/kit";
import { callIn, findProgram } from "./launcher.js";
import { moduleOf, modulesOf } from "./layout.js";

/** Whether a wrapper can fetch its distribution shows only in the sandbox, so set-up names the program that starts. */
export async function buildToolVariable(workspace: Workspace): Promise<Environment | undefined> {
  const call = callIn(workspace.commands.test ?? "");
  return call && call.program !== call.tool ? { FORGE_BUILD_TOOL: await findProgram(workspace, call) } : undefined;
}

export function shellCommands({ tree, commands }: ProjectFiles, tests: string[]): ShellCommands {
  const call = callIn(commands.test ?? "");
  if (!call) return {};
  const program = call.program === call.tool ? call.tool : "$FORGE_BUILD_TOOL";
  const file = tests.find((path) => /(^|\/)(Test[A-Z]\w*|\w+Tests?)\.(java|kt|groovy)$/.test(path));
  const name = file && posix.parse(file).name;
  const module = moduleOf(modulesOf(tree), file ?? "");
  if (call.tool === "gradle") {
    const gradle = `${program} --no-daemon --console=plain`;
    const someTests = name && `${gradle} ${module === "." ? ":" : `-p ${quote(module)} `}test --tests ${name}`;
    return { build: `${gradle} testClasses`, test: `${gradle} test`, someTests };
  }
  const maven = `${program} --batch-mode --no-transfer-progress`;
  const within = module === "." ? "" : ` -pl ${quote(module)} -am`;
  // The modules that it depends on have no such test.
  const lenient = modulesOf(tree).length > 1 ? " -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false" : "";
  return {
    build: `${maven} test-compile`,
    test: `${maven} test`,
    someTests: name && `${maven} test -Dtest=${name}${within}${lenient}`,
  };
}
