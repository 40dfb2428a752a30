import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { foldersWith } from "forge-agent/kit";
import { relativeTo } from "#kernel";
import { otherManifests } from "#kit";
import { readPackages } from "./packages.js";
import { isTestSource, roleOf } from "./roles.js";
import { scriptOf } from "./scripts.js";

export async function detect(tree: Tree): Promise<string[]> {
  const otherProjects = [...otherManifests("typescript"), "requirements.txt"];
  const found: string[] = [];
  const members = new Set<string>();
  const folders = foldersWith(tree, "package.json");
  for (const folder of folders) {
    if (members.has(folder)) continue;
    const own = tree.within(folder);
    const packages = await readPackages(own);
    for (const member of packages) members.add(posix.join(folder, member.folder));
    const isNested = found.some((outer) => relativeTo(outer, folder) !== undefined);
    const others = folders.filter((other) => !members.has(other) && relativeTo(folder, other) !== undefined);
    const paths = own.paths.filter((path) => !others.some((other) => relativeTo(other, posix.join(folder, path))));
    // A package.json that only brings tools to a project in another language is not a project.
    const isProduct = !otherProjects.some(own.has) && paths.some((path) => roleOf(path) === "code");
    const hasScript = packages.some(({ manifest }) => scriptOf(manifest, "test"));
    if (hasScript || (!isNested && (isProduct || paths.some(isTestSource)))) found.push(folder);
  }
  return folders.length === 0 && (await hasBareTests(tree)) ? ["."] : found;
}

/** Tests that `node --test` runs as they are, with no package.json. */
async function hasBareTests(tree: Tree): Promise<boolean> {
  const files = tree.paths.filter(
    (path) =>
      /\.[cm]?js$/.test(path) && isTestSource(path) && !/(^|\/)(node_modules|vendor|fixtures?|testdata)\//.test(path),
  );
  return (await tree.readAll(files.slice(0, 50))).some((text) => text?.includes("node:test"));
}
