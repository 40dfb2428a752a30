import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Environment, StepFailed, Unavailable, type Workspace } from "forge-agent";
import { quote, runStep } from "forge-agent/kit";
import { installTool, prependPath } from "#kit";
import { dependenciesOf, installerOf, type Package, readPackages } from "./packages.js";
import { scriptOf } from "./scripts.js";

const ONLY_STARTS_NODE = /^node [^$&|;]*$/;
/** Yarn 1 prints its version before it looks at `packageManager`. */
const TRY_MANAGER = { pnpm: "pnpm --version", yarn: "yarn --help" };

/** The command that has the project's package manager run a script of the package in the current folder. */
export async function runScriptCommand({ tree }: Workspace, { manifest }: Package, name: string): Promise<string> {
  const packages = await readPackages(tree);
  const script = scriptOf(manifest, name) ?? "";
  // A project with no dependencies needs only Node.
  if (!needsInstall(packages) && ONLY_STARTS_NODE.test(script)) return script;
  const installer = installerOf(tree, packages[0].manifest);
  // Dependencies may have been copied from the checkout, on a machine that has only npm.
  return `${installer === "npm" ? "npm" : `"$(command -v ${installer} || echo npm)"`} run ${name}`;
}

/**
 * How to run a command that may be the text of a script. The text is the base's, so the package manager may run the
 * script by name only while the tree has it unchanged.
 */
export async function resolveCommand(workspace: Workspace, name: string, command: string): Promise<string> {
  const [own] = await readPackages(workspace.tree);
  if (scriptOf(own.manifest, name) === command) return runScriptCommand(workspace, own, name);
  return /\$\{?npm_/.test(command) ? `npm exec --call ${quote(command)}` : command;
}

export const needsInstall = (packages: [Package, ...Package[]]): boolean =>
  packages.length > 1 || Object.keys(dependenciesOf(packages[0].manifest)).length > 0;

/** Has Corepack supply pnpm or Yarn, if the one on PATH is missing or refuses the project's `packageManager`. */
export async function supplyManager(workspace: Workspace, { manifest }: Package): Promise<Environment> {
  const installer = installerOf(workspace.tree, manifest);
  if (installer !== "pnpm" && installer !== "yarn") return {};
  const variablesFor = (folder: string) => ({
    ...prependPath(workspace, join(folder, "bin")),
    COREPACK_HOME: join(folder, "home"),
    COREPACK_ENABLE_AUTO_PIN: "0",
    COREPACK_ENABLE_DOWNLOAD_PROMPT: "0",
  });
  const key = ["corepack", installer, manifest.packageManager, workspace.env.PATH];
  try {
    const folder = await installTool(workspace, key, async (folder) => {
      // Asked outside the project, whose code must not write to a folder that other trees use.
      await writeFile(join(folder, "package.json"), JSON.stringify({ packageManager: manifest.packageManager }));
      if ((await workspace.run(TRY_MANAGER[installer], { cwd: folder })).exitCode === 0) return;
      await mkdir(join(folder, "bin"));
      await runStep(workspace, ["corepack", "enable", "--install-directory", join(folder, "bin"), installer], {
        cwd: folder,
      });
      await runStep(workspace, `${installer} --version`, { cwd: folder, env: variablesFor(folder) });
    });
    return existsSync(join(folder, "bin")) ? variablesFor(folder) : {};
  } catch (error) {
    // The install then says what is missing, or uses the checkout's dependencies.
    if (error instanceof StepFailed || error instanceof Unavailable) return {};
    throw error;
  }
}
