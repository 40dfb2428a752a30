import { delimiter, join, posix } from "node:path";
import { type Environment, StepFailed, type Workspace } from "forge-agent";
import { runStep } from "forge-agent/kit";
import { withVariables } from "#kit";
import { mirrorModules } from "./copy-node-modules.js";
import { installOnce, pnpmHomeOf } from "./install.js";
import { dependenciesOf, type Package, parseManifest, readPackages } from "./packages.js";
import { scriptEnvironment } from "./scripts.js";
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
  const workspace = withVariables(given, (await selectNode(given)).env);
  const { dir, tree, commands } = workspace;
  if (tree.has("package.json") && !parseManifest(await tree.read("package.json")))
    throw new StepFailed("package.json is not a JSON object.");
  const packages = await readPackages(tree);
  const needsInstall = packages.length > 1 || Object.keys(dependenciesOf(packages[0].manifest)).length > 0;
  const store = needsInstall && !commands.setup ? await installOnce(workspace, packages) : undefined;
  const isCommitted = (folder: string) =>
    tree.paths.some((path) => `${path}/`.startsWith(posix.join(folder, "node_modules/")));
  const folders = packages.map(({ folder }) => folder).filter((folder) => store || !isCommitted(folder));
  await mirrorModules(store, dir, folders, join(workspace.cache, "modules.json"));
  const added = {
    ...DISABLE_TASK_CACHES,
    ...QUIET_INSTALLERS,
    PNPM_HOME: pnpmHomeOf(workspace),
    PATH: [join(dir, "node_modules/.bin"), workspace.env.PATH].join(delimiter),
  };
  const ready = { ...workspace, env: { ...workspace.env, ...added } };
  if (commands.setup) await runStep(workspace, commands.setup, { env: added });
  else for (const own of packages.toReversed()) await runInstallScripts(ready, own);
  return added;
}

async function runInstallScripts(workspace: Workspace, own: Package): Promise<void> {
  for (const name of ["install", "postinstall"]) {
    const script = own.manifest.scripts?.[name];
    const env = { ...workspace.env, ...scriptEnvironment(workspace, own, name) };
    if (script) await runStep(workspace, script, { cwd: join(workspace.dir, own.folder), env });
  }
}
