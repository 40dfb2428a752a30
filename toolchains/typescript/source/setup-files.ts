import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { nodesOf, parse } from "forge-agent/kit";
import { parseManifest } from "../packages.js";
import { roleOf, SOURCE } from "../roles.js";

const CONFIG = /^(package\.json|(vitest|vite|jest|ava)\..+|\.mocharc\.(c?js|jsonc?))$/;
const LOADING_KEY = /^["']?(setupFiles(AfterEnv)?|global(Setup|Teardown)|testEnvironment|require)["']?$/;
const LOADING_FLAG = /(?:^|\s)(?:-r|--require|--import|--file|--setupFiles\w*)[= ]["']?([^\s"']+)/g;

/** What one config has the runner load before the tests. */
function loadedBy(path: string, text: string): string[] {
  const manifest = path.endsWith("package.json") ? parseManifest(text) : undefined;
  // Elsewhere in a manifest, `require` names an entry point.
  const settings = manifest ? JSON.stringify([manifest.jest, manifest.mocha, manifest.ava]) : text;
  const root = SOURCE.test(path) ? parse(path, text) : parse("settings.js", `(${settings}\n)`);
  const pairs = root ? nodesOf(root, "pair").filter((pair) => LOADING_KEY.test(pair.field("key")?.text() ?? "")) : [];
  const named = pairs.flatMap((pair) => nodesOf(pair, "string_fragment").map((node) => node.text()));
  return [...named, ...[...`${manifest?.scripts?.test ?? ""}`.matchAll(LOADING_FLAG)].map(([, file = ""]) => file)];
}

/** The set-up files that the runner's config or the test script names, whatever they are called. */
export async function testPatterns(tree: Tree): Promise<RegExp[]> {
  const configs = tree.paths.filter((path) => CONFIG.test(posix.basename(path)) && roleOf(path) === "runner");
  const texts = await tree.readAll(configs);
  return configs.flatMap((path, index) =>
    loadedBy(path, texts[index] ?? "").map((file) => {
      const stem = posix.join(posix.dirname(path), file.replace("<rootDir>", ".")).replace(SOURCE, "");
      return new RegExp(`^${stem.replace(/\W/g, "\\$&")}${SOURCE.source}`);
    }),
  );
}
