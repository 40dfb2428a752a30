import { join, posix } from "node:path";
import type { Commands, Tree, Workspace } from "forge-agent";
import { runStep } from "forge-agent/kit";
import { relativeTo } from "#kernel";
import { resolveCommand, runScriptCommand } from "./package-manager.js";
import { dependenciesOf, type Package, readPackages, stringsIn } from "./packages.js";
import { isTestSource } from "./roles.js";
import { scriptOf } from "./scripts.js";

const OUTPUT_FOLDERS = ["dist", "build", "lib", "out"];
const ALIASING_CONFIG = /(^|\/)(vitest|vite|jest)\.config\.\w+$/;
const BUILD_SCRIPTS = ["build", "compile", "prepare"];

/** The folders of built files that a package's entry points name, and that the tree lacks. */
function missingEntries(tree: Tree, { folder, manifest }: Package): string[] {
  const entries = stringsIn([manifest.main, manifest.module, manifest.exports, manifest.bin]);
  const tops = entries.map((entry) => posix.normalize(entry).split("/")[0] ?? "");
  return tops.filter((top) => !top.includes("*") && isAbsent(tree, posix.join(folder, top)));
}

const isAbsent = (tree: Tree, path: string) =>
  !tree.paths.some((other) => other === path || other.startsWith(`${path}/`) || other.startsWith(`${path}.`));

/** Whether the runner's config maps a package's name to other files, as a rule its source. */
async function isAliased(tree: Tree, folder: string, name: string): Promise<boolean> {
  const configs = tree.paths.filter((path) => posix.dirname(path) === folder && ALIASING_CONFIG.test(path));
  const literal = name.replace(/[^\w@-]/g, "\\\\?\\$&");
  const mapsName = new RegExp(`\\b(alias|moduleNameMapper)\\b[^]*(\\^${literal}[$(]|["'\\s{]${literal}["']?\\s*:)`);
  return (await tree.readAll(configs)).some((text) => mapsName.test(text ?? ""));
}

/** Tests need a build where they, or their command, name built files, or a package that is entered through such files. */
export async function needsBuild(tree: Tree, packages: Package[], own: Package, testCommand: string): Promise<boolean> {
  const missing = missingEntries(tree, own);
  const { name } = own.manifest;
  if (missing.length > 0 && packages.some(({ manifest }) => name && name in dependenciesOf(manifest))) return true;
  const outputs = [...missing, ...OUTPUT_FOLDERS.filter((top) => isAbsent(tree, posix.join(own.folder, top)))];
  const words = `${testCommand} ${own.manifest.scripts?.test}`.replace(/\brun(-s)? build\b/g, "").split(/[\s"'=]+/);
  if (words.some((word) => outputs.includes(posix.normalize(word).split("/")[0] ?? ""))) return true;
  const byName = name && missing.length > 0 && !(await isAliased(tree, own.folder, name)) ? [name, `${name}/`] : [];
  const entrySpecifiers = missing.length > 0 ? [...byName, "..", "../", "../.."] : [];
  // A bare word such as "out" is mostly test data, unless the project is known to make that folder.
  const ignored = (await tree.readAll([".gitignore", posix.join(own.folder, ".gitignore")])).join("\n").split(/[\s/]+/);
  const made = outputs.filter((top) => missing.includes(top) || ignored.includes(top));
  const signs = ['"', "'", "`"].flatMap((mark) => [
    ...outputs.flatMap((top) => [`./${top}/`, `./${top}${mark}`]),
    ...made.flatMap((top) => [`${mark}${top}/`, `${mark}${top}${mark}`]),
    ...entrySpecifiers.map((entrance) => `${mark}${entrance}${entrance === `${name}/` ? "" : mark}`),
  ]);
  const tests = tree.paths.filter((path) => relativeTo(own.folder, path) !== undefined && isTestSource(path));
  return (await tree.readAll(tests)).some((text) => signs.some((sign) => text?.includes(sign)));
}

function dependenciesFirst(packages: Package[]): Package[] {
  const seen = new Set<Package>();
  const ordered = [] as Package[];
  const visit = (own: Package) => {
    if (seen.has(own)) return;
    seen.add(own);
    const dependencies = dependenciesOf(own.manifest);
    packages.filter(({ manifest }) => manifest.name && manifest.name in dependencies).forEach(visit);
    ordered.push(own);
  };
  packages.forEach(visit);
  return ordered;
}

/** The scripts that the tests seem to need, in order. */
export async function planBuilds(tree: Tree, { test = "" }: Commands): Promise<{ own: Package; script: string }[]> {
  const packages = await readPackages(tree);
  const rootScript = scriptOf(packages[0].manifest, "build");
  const testsBuild =
    /\b(npm|pnpm|yarn|bun)( run)?( -s| --silent)? build(?![:\w])/.test(test) ||
    (rootScript && test.includes(rootScript));
  if (testsBuild) return [];
  const builds = [];
  for (const own of dependenciesFirst(packages)) {
    const script = rootScript ? "build" : BUILD_SCRIPTS.find((name) => scriptOf(own.manifest, name));
    if (!script || !(await needsBuild(tree, packages, own, test))) continue;
    if (rootScript) return [{ own: packages[0], script }];
    builds.push({ own, script });
  }
  return builds;
}

/** The package manager runs each script, so its own rules for `pre` and `post` scripts hold. */
export async function build(workspace: Workspace): Promise<void> {
  const { tree, commands, overridden } = workspace;
  if (overridden.build)
    return void (await runStep(workspace, await resolveCommand(workspace, "build", overridden.build)));
  for (const { own, script } of await planBuilds(tree, commands))
    await runStep(workspace, await runScriptCommand(workspace, own, script), { cwd: join(workspace.dir, own.folder) });
}
