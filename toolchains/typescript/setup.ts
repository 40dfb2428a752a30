import { join, posix } from "node:path";
import { type Environment, StepFailed, type Workspace } from "forge-agent";
import { runStep } from "forge-agent/kit";
import { prependPath, withVariables } from "#kit";
import { mirrorModules } from "./copy-node-modules.js";
import { installOnce, pnpmHomeOf } from "./install.js";
import { needsInstall, runScriptCommand, supplyManager } from "./package-manager.js";
import { installerOf, type Package, parseManifest, readPackages } from "./packages.js";
import { runsPreAndPost, scriptOf } from "./scripts.js";
import { selectNode } from "./version.js";

const DISABLE_TASK_CACHES = {
  TURBO_FORCE: "true",
  TURBO_DAEMON: "false",
  TURBO_TELEMETRY_DISABLED: "1",
  NX_SKIP_NX_CACHE: "true",
  NX_DAEMON: "false",
  NX_NO_CLOUD: "true",
  WIREIT_CACHE: "none",
};
const QUIET_INSTALLERS = {
  npm_config_update_notifier: "false",
  npm_config_verify_deps_before_run: "false",
  pnpm_config_verify_deps_before_run: "false",
  YARN_NODE_LINKER: "node-modules",
  HUSKY: "0",
};

export async function setup(given: Workspace): Promise<Environment> {
  const { dir, tree, commands } = given;
  if (tree.has("package.json") && !parseManifest(await tree.read("package.json")))
    throw new StepFailed("package.json is not a JSON object.");
  const packages = await readPackages(tree);
  const [root] = packages;
  const forInstaller = {
    ...(await selectNode(given)).env,
    // Code may read these, and a command that isn't the tree's own script gets none from a package manager.
    npm_package_name: `${packages[0].manifest.name ?? ""}`,
    npm_package_version: `${packages[0].manifest.version ?? ""}`,
    PNPM_HOME: pnpmHomeOf(given),
    // Yarn 1 would refuse to run under another Node.js than `engines` names. The receipt names the one that is needed.
    ...(installerOf(tree, root.manifest) === "yarn" && { npm_config_ignore_engines: "true" }),
  };
  const supplied = needsInstall(packages) ? await supplyManager(withVariables(given, forInstaller), root) : {};
  const workspace = withVariables(given, { ...forInstaller, ...supplied });
  const store = needsInstall(packages) && !commands.setup ? await installOnce(workspace, packages) : undefined;
  const isCommitted = (folder: string) =>
    tree.paths.some((path) => `${path}/`.startsWith(posix.join(folder, "node_modules/")));
  const folders = packages.map(({ folder }) => folder).filter((folder) => store || !isCommitted(folder));
  await mirrorModules(store, dir, folders, join(workspace.cache, "modules.json"));
  const added = {
    ...DISABLE_TASK_CACHES,
    ...QUIET_INSTALLERS,
    ...forInstaller,
    ...supplied,
    ...prependPath(workspace, join(dir, "node_modules/.bin")),
  };
  if (commands.setup) await runStep(workspace, commands.setup, { env: added });
  else for (const own of packages.toReversed()) await runInstallScripts(withVariables(workspace, added), root, own);
  return added;
}

async function runInstallScripts(workspace: Workspace, root: Package, own: Package): Promise<void> {
  const names = ["install", "postinstall"].filter((name) => scriptOf(own.manifest, name));
  // Running `install` runs `postinstall` too, if the package manager runs `post` scripts.
  for (const name of runsPreAndPost(root.manifest) ? names.slice(0, 1) : names)
    await runStep(workspace, await runScriptCommand(workspace, own, name), { cwd: join(workspace.dir, own.folder) });
}
