import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Tree } from "forge-agent";
import type { GraphAdapter } from "forge-agent/kit";
import { foldersAbove, indexBy, nearestTo, pathSuffixes, withoutExtension } from "#kit";

/** Files that import code, in a syntax that the graph can't read. */
const COMPONENTS = [".vue", ".svelte", ".astro", ".mdx"];
const DEPENDENCY_KEYS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

async function readManifests(tree: Tree): Promise<{ folders: Map<string, string>; dependencies: Set<string> }> {
  const manifests = tree.paths.filter((path) => posix.basename(path) === "package.json");
  const folders = new Map<string, string>();
  const dependencies = new Set<string>();
  for (const [index, text] of (await tree.readAll(manifests)).entries())
    try {
      const manifest = JSON.parse(text?.trim() ?? "");
      folders.set(manifest.name, posix.dirname(manifests[index] ?? ""));
      for (const key of DEPENDENCY_KEYS) for (const name of Object.keys(manifest[key] ?? {})) dependencies.add(name);
    } catch {
      // What a broken manifest declares stays unknown, so imports of it count as lost.
    }
  return { folders, dependencies };
}

export const createResolver: GraphAdapter["createResolver"] = async (outlines, tree) => {
  const { folders, dependencies } = await readManifests(tree);
  const namesOf = (path: string) => {
    const stem = path.endsWith(".d.ts") ? path.slice(0, -".d.ts".length) : withoutExtension(path);
    return posix.basename(stem) === "index" ? [stem, posix.dirname(stem)] : [stem];
  };
  const exactly = indexBy(outlines.keys(), namesOf);
  const ending = indexBy(outlines.keys(), (path) => namesOf(path).flatMap(pathSuffixes));
  const under = indexBy(outlines.keys(), foldersAbove);
  // `./a.js` may be `a.ts`, and `./a.service` is `a.service.ts`.
  const find = (index: typeof exactly, name: string) =>
    index(name).length > 0 ? index(name) : index(withoutExtension(name));

  return (path, { imports }) => {
    const links = { uses: [] as string[], mayUse: [] as string[], hasUnresolvedImport: false };
    for (const { from, guess } of imports) {
      const parts = (from.split("?")[0] ?? "").split("/");
      const packageName = parts.slice(0, from.startsWith("@") ? 2 : 1).join("/");
      const folder = folders.get(packageName);
      if (from.startsWith(".")) {
        const target = posix.join(posix.dirname(path), ...parts, ".");
        const files = tree.has(target) ? [target] : find(exactly, target);
        (guess ? links.mayUse : links.uses).push(...files);
        links.hasUnresolvedImport ||= (files.length === 0 && !guess) || COMPONENTS.includes(posix.extname(target));
      } else if (folder !== undefined && !isBuiltin(from)) {
        const inner = parts.slice(packageName.split("/").length);
        links.uses.push(...["src", "lib", "."].flatMap((root) => find(exactly, posix.join(folder, root, ...inner))));
        // Its entry may be built from any of its files.
        links.mayUse.push(...under(folder));
      } else if (!isBuiltin(from) && !from.includes(":") && !dependencies.has(packageName)) {
        // An alias, such as `@/lib/a`, `#lib/a` or `src/a`, leads to a file whose path ends as it does.
        const endings = [parts.join("/"), parts.join("/").slice(1), parts.slice(1).join("/")];
        const files = endings.map((name) => find(ending, name)).find((found) => found.length > 0) ?? [];
        links.uses.push(...nearestTo(path, files));
        links.mayUse.push(...files);
        links.hasUnresolvedImport ||= files.length === 0;
      }
    }
    return links;
  };
};
