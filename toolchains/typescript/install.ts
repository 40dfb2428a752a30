import { cp, readdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, posix, relative } from "node:path";
import { clip, StepFailed, type Tree, Unavailable, type Workspace } from "forge-agent";
import { runStep } from "forge-agent/kit";
import { relativeTo } from "#kernel";
import { DEPENDENCY_FIELDS, dependenciesOf, type Installer, installerOf, type Package } from "./packages.js";
import { checkoutHasSame, reuseNodeModules } from "./reuse-node-modules.js";
import { LOCK_FILES } from "./roles.js";

const INSTALL: Record<Installer, string[]> = {
  npm: ["npm", "install", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"],
  pnpm: ["pnpm", "install", "--no-frozen-lockfile", "--prefer-offline"],
  yarn: ["yarn", "install"],
  bun: ["bun", "install"],
};
const SETTINGS = {
  npm_config_engine_strict: "false",
  npm_config_fetch_retries: "1",
  npm_config_fetch_retry_mintimeout: "1000",
  YARN_NODE_LINKER: "node-modules",
  YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
  COREPACK_ENABLE_DOWNLOAD_PROMPT: "0",
};
const OFFLINE =
  /\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|ENETUNREACH|ETIMEDOUT|ENOTCACHED|ERR_PNPM_NO_OFFLINE_\w+|ConnectionRefused)\b/;
const INSTALL_FIELDS = [
  ...DEPENDENCY_FIELDS,
  ..."overrides resolutions pnpm workspaces packageManager dependenciesMeta peerDependenciesMeta allowScripts".split(
    " ",
  ),
];
const INSTALL_FILES =
  /^(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|pnpm-workspace\.yaml|bunfig\.toml|(patches|\.yarn)\/.*)$/;

/** For pnpm's store and the versions of itself that it fetches. The user's holds their commands, which no test may write. */
export const pnpmHomeOf = ({ env }: Workspace): string => join(env.HOME ?? homedir(), ".cache/forge-pnpm");

/** All that decides what gets installed. */
export function installKey(tree: Tree, packages: Package[], installer: Installer): unknown {
  const locals = packages.flatMap(({ folder, manifest }) =>
    Object.values(dependenciesOf(manifest)).flatMap((range) => {
      const path = `${range}`.match(/^(?:file:|(?=\.\.?\/))(.+)/)?.[1];
      // npm links a folder. The others copy it, as all do with an archive.
      return path && (installer !== "npm" || /\.t(ar\.)?gz$/.test(path)) ? posix.join(folder, path, ".") : [];
    }),
  );
  const injects = packages.some(({ manifest }) => JSON.stringify(manifest.dependenciesMeta ?? {}).includes("injected"));
  const isInput = (path: string) =>
    LOCK_FILES.includes(path) ||
    INSTALL_FILES.test(path) ||
    locals.some((local) => path === local || relativeTo(local, path));
  return [
    [process.platform, process.arch, process.versions.modules, installer],
    packages.map(({ folder, manifest }) => [
      folder,
      INSTALL_FIELDS.map((field) => manifest[field]),
      folder === "." ? [] : [manifest.name, manifest.version, manifest.bin],
    ]),
    tree.paths.filter(isInput).map((path) => [path, tree.blobId(path)]),
    injects || locals.some((local) => local.startsWith("..")) ? tree.id : "",
  ];
}

/**
 * Installs once for each key, in a copy of the tree, and names the project's folder there. Only node_modules stays of
 * that copy, so no link or path that an installer wrote can lead to the code of another tree.
 */
export async function installOnce(workspace: Workspace, packages: [Package, ...Package[]]): Promise<string> {
  const { root, dir, tree } = workspace;
  const installer = installerOf(tree, packages[0].manifest);
  const part = relative(root, dir);
  const key = [part, installKey(tree, packages, installer), workspace.env.PATH];
  const install = async (store: string) => {
    const filter = (path: string) => path === root || !["node_modules", ".git"].includes(basename(path));
    await cp(root, store, { recursive: true, verbatimSymlinks: true, filter });
    // The project's own scripts depend on its code, so they run in each worktree.
    for (const { folder, manifest } of packages)
      await writeFile(join(store, part, folder, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
    const env = { ...SETTINGS, ...workspace.env };
    await runStep(workspace, INSTALL[installer], { cwd: join(store, part), env });
    await keepOnlyModules(store);
  };
  try {
    return join(await workspace.once(key, install), part);
  } catch (error) {
    const isOffline = error instanceof StepFailed && OFFLINE.test(error.message);
    if (!isOffline && !(error instanceof Unavailable)) throw error;
    if (await checkoutHasSame(workspace, packages))
      return workspace.once([key, "borrowed"], (store) => reuseNodeModules(workspace, packages, store));
    if (!isOffline) throw error;
    const advice = `Connect, or run \`${installer} install\` in your checkout.`;
    throw new Unavailable(`${installer} can't reach its registry. ${advice} ${clip(error.message, 500)}`);
  }
}

async function keepOnlyModules(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (!entry.isDirectory()) await rm(join(folder, entry.name));
    else if (entry.name !== "node_modules") await keepOnlyModules(join(folder, entry.name));
  }
}
