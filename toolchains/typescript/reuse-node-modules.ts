// If the registry can't be reached, use the dependencies in the user's checkout, provided that they match the tree's.
import { existsSync } from "node:fs";
import { readdir, readFile, readlink, realpath, rm, symlink } from "node:fs/promises";
import { dirname, isAbsolute, join, relative } from "node:path";
import type { Workspace } from "forge-agent";
import { relativeTo } from "#kernel";
import { copyEntries } from "./copy-node-modules.js";
import { dependenciesOf, type Package, parseManifest } from "./packages.js";
import { LOCK_FILES } from "./roles.js";

const readText = (...path: string[]) => readFile(join(...path), "utf8").catch(() => null);

export async function checkoutHasSame({ checkout, dir, tree }: Workspace, packages: Package[]): Promise<boolean> {
  for (const lock of LOCK_FILES.filter(tree.has))
    if ((await readText(checkout, lock)) !== (await readText(dir, lock))) return false;
  for (const { folder, manifest } of packages) {
    const theirs = dependenciesOf(parseManifest(await readText(checkout, folder, "package.json")) ?? {});
    const isInstalled = (name: string) =>
      [folder, "."].some((at) => existsSync(join(checkout, at, "node_modules", name)));
    const wanted = Object.entries({ ...manifest.dependencies, ...manifest.devDependencies });
    if (!wanted.every(([name, range]) => theirs[name] === range && isInstalled(name))) return false;
  }
  return true;
}

/**
 * Copies the checkout's node_modules. Links into the checkout become relative, so that in a worktree they lead to that
 * worktree.
 */
export async function reuseNodeModules(workspace: Workspace, packages: Package[], store: string): Promise<void> {
  const top = join(workspace.checkout, relative(workspace.dir, workspace.root));
  for (const { folder } of packages) {
    const from = join(workspace.checkout, folder, "node_modules");
    const to = join(store, folder, "node_modules");
    if (!existsSync(from)) continue;
    await copyEntries(await realpath(from), to, await readdir(from));
    for (const entry of await readdir(to, { recursive: true, withFileTypes: true })) {
      const link = join(entry.parentPath, entry.name);
      const target = entry.isSymbolicLink() ? await readlink(link) : "";
      if (!isAbsolute(target) || relativeTo(top, target) === undefined) continue;
      await rm(link);
      await symlink(relative(dirname(join(from, relative(to, link))), target), link);
    }
  }
}
