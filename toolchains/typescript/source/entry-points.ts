import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { type EntryPoint, parseJson } from "#kit";
import { stringsIn } from "../packages.js";
import { isTestSource, SOURCE } from "../roles.js";

const BUILT = /^(dist|lib|build|out)\/((esm?|cjs)\/)?/;

/** What each package.json offers to its users. A built file stands for the source of the same name. */
export async function entryPoints(tree: Tree): Promise<EntryPoint[]> {
  const manifests = tree.paths.filter((path) => posix.basename(path) === "package.json");
  const texts = await tree.readAll(manifests);
  const stemOf = (path: string) => path.replace(SOURCE, "");
  const sources = new Map(tree.paths.map((path) => [stemOf(path), path]));
  return manifests.flatMap((manifest, index) => {
    const { exports, main, module, bin } = Object(parseJson(texts[index]));
    // `npm init` takes any script that it finds for `main`, even a test.
    return stringsIn([exports, isTestSource(`${main}`) ? [] : main, module, bin])
      .map((target) => posix.normalize(target))
      .flatMap((target) => [target, target.replace(BUILT, "src/"), target.replace(BUILT, "")])
      .map((target) => posix.join(posix.dirname(manifest), target))
      .map((path) => ({ manifest, path: tree.has(path) ? path : (sources.get(stemOf(path)) ?? path) }));
  });
}
