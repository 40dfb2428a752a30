import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { foldersWith } from "forge-agent/kit";
import { listAt, parseJson, readToml, stringsAt, tableAt } from "#kit";
import { readSection } from "./ini.js";
import { canonical, type Manifest, readManifest } from "./manifest.js";

/** All that a project's tests need installed. */
export interface Requirements {
  /** The project, and those in its tree that it uses. They are imported from the worktree, never installed elsewhere. */
  projects: Manifest[];
  essential: string[];
  /** Development tools, which the tests may do without. */
  optional: string[];
  /** The versions that the lock file and constraints files allow, as lines of a constraints file. */
  pins: string[];
  /** Lines of requirements files that set up the installer. */
  options: string[];
}

export const TEST_GROUP = /^(unit-?)?test(s|ing)?$/;
const DEV_GROUP = /^(dev(el|elop|elopment)?|local|ci)$/;
const REQUIREMENTS = /^(?:(tests?)\/)?(?:(\w+)[-_])?requirements(?:[-_./](\w+))?\.txt$/;

/** Marks a line that limits a package's version without asking for the package. */
const CONSTRAINT = "--limit ";

export const packageOf = (line: string): string => canonical(line.match(/^[\w.-]+/)?.[0] ?? "");

/** `within` holds the files that include this one. */
export async function readRequirements(tree: Tree, path: string, within: string[] = []): Promise<string[]> {
  if (within.includes(path)) return [];
  const text = ((await tree.read(path)) ?? "").replace(/\\\r?\n/g, " ").replace(/(^|\s)#.*|\s--hash[= ]\S+/gm, "");
  const lines: string[] = [];
  for (const line of text.split("\n").map((raw) => raw.trim())) {
    const [, flag, file = ""] = line.match(/^(-r|--requirement|-c|--constraint)[\s=]*(.+)/) ?? [];
    const included = flag ? await readRequirements(tree, posix.join(posix.dirname(path), file), [...within, path]) : [];
    if (flag === "-r" || flag === "--requirement") lines.push(...included);
    else if (flag) lines.push(...included.flatMap(asConstraint));
    else if (line && line !== "--require-hashes") lines.push(line.replace(/^(-e|--editable)[\s=]+/, ""));
  }
  return lines;
}

/** pip takes no extras, paths or options as constraints. */
function asConstraint(line: string): string[] {
  const bare = line.replace(/\[.*?\]/, "");
  return line.startsWith(CONSTRAINT) ? [line] : /^\w[\w.-]*\s*[<>=!~]/.test(bare) ? [CONSTRAINT + bare] : [];
}

async function readLock(tree: Tree): Promise<[name: string, versions: string[]][]> {
  const file = ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"].find(tree.has);
  if (file) {
    const lock = await readToml(tree, file);
    const entries = [...listAt(lock, "package"), ...listAt(lock, "packages")];
    return entries.map((entry) => [stringsAt(entry, "name").join(), stringsAt(entry, "version")]);
  }
  // Beside a requirements.txt, a Pipfile.lock may have been left behind.
  const lock = tree.has("requirements.txt") ? undefined : parseJson(await tree.read("Pipfile.lock"));
  return Object.entries({ ...tableAt(lock, "develop"), ...tableAt(lock, "default") }).map(([name, entry]) => [
    name,
    stringsAt(entry, "version").map((version) => version.replace(/^=+/, "")),
  ]);
}

/** The versions that a lock file fixes. A package with several, for several platforms, is left to the installer. */
async function readPins(tree: Tree): Promise<string[]> {
  const versions = new Map<string, Set<string>>();
  for (const [name, found] of await readLock(tree))
    versions.set(canonical(name), new Set([...(versions.get(canonical(name)) ?? []), ...found]));
  return [...versions].flatMap(([name, all]) => (all.size === 1 ? `${name}==${[...all]}` : []));
}

/** The manifest's groups, and the lines of each requirements file under the group that the file's name suggests. */
async function readGroups(tree: Tree, manifest: Manifest): Promise<Manifest["groups"]> {
  const groups = { ...manifest.groups };
  for (const path of tree.paths) {
    const [isMatch, ...words] = path.match(REQUIREMENTS) ?? [];
    if (!isMatch) continue;
    const group = words.find(Boolean) ?? "base";
    groups[group] = [...(groups[group] ?? []), ...(await readRequirements(tree, path))];
  }
  return groups;
}

/** Returns a function that turns a requirement into installable lines. A project of the tree gives its requested extras. */
function createResolver(manifests: Map<string, Manifest>, projects: Manifest[], sources: Manifest["sources"]) {
  const findLocal = (target: string, source: string | undefined): Manifest | undefined => {
    const hasName = ({ name }: Manifest) => canonical(name ?? "") === canonical(target);
    const folder = posix.join(source ?? target, ".").replace(/\/$/, "");
    const local = manifests.get(folder) ?? projects.find((project) => project.name && hasName(project));
    // A package on the index may share its name with a folder.
    const isPackageName = !source && /^\w/.test(target) && !target.includes("/");
    return local && isPackageName && !hasName(local) ? undefined : local;
  };
  const expanded = new Set<string>();
  return function resolve(line: string): string[] {
    const [, target = "", extras = ""] = line.match(/^([\w./-]+)\s*(?:\[(.*?)\])?/) ?? [];
    const source = sources[canonical(target)];
    const local = findLocal(target, source);
    if (!local) return [source?.includes("://") ? `${target} @ ${source}` : (source ?? line)];
    if (expanded.has(line)) return [];
    expanded.add(line);
    return extras.split(",").flatMap((extra) => local.groups[canonical(extra.trim())]?.flatMap(resolve) ?? []);
  };
}

export async function readProjectRequirements(tree: Tree): Promise<Requirements> {
  const folders = new Set([".", ...foldersWith(tree, "pyproject.toml", "setup.py")]);
  const manifests = new Map(
    await Promise.all([...folders].map(async (folder) => [folder, await readManifest(tree, folder)] as const)),
  );
  const top = manifests.get(".") as Manifest;
  const projects = [...manifests.values()].filter((manifest) => manifest === top || manifest.name);
  const groups = await readGroups(tree, top);
  const linesOf = (pattern: RegExp) =>
    Object.entries(groups).flatMap(([name, lines]) => (pattern.test(name) ? lines : []));
  const tox = readSection((await tree.read("tox.ini")) ?? "", "testenv").deps ?? [];

  const resolve = createResolver(manifests, projects, top.sources);
  const forTests = linesOf(TEST_GROUP);
  const common = linesOf(/^(base|common)$/);
  const essential = [
    ...projects.flatMap(({ requires }) => requires),
    ...(common.length > 0 || top.requires.length > 0 ? common : linesOf(/^(main|prod(uction)?)$/)),
    ...forTests,
  ].flatMap(resolve);
  // If nothing is declared for tests alone, their needs are among the development tools.
  const optional = (
    forTests.length > 0 ? [] : [...linesOf(DEV_GROUP), ...tox.filter((line) => /^\w[^:{]*$/.test(line))]
  ).flatMap(resolve);
  const packages = (lines: string[]) => [...new Set(lines.filter((line) => !line.startsWith("-")))];
  const flags = [...new Set([...essential, ...optional].filter((line) => line.startsWith("-")))];
  const limits = flags.flatMap((line) => (line.startsWith(CONSTRAINT) ? line.slice(CONSTRAINT.length) : []));
  const limited = new Set(limits.map(packageOf));
  const pins = [...limits, ...(await readPins(tree)).filter((line) => !limited.has(packageOf(line)))];
  return {
    projects,
    essential: packages(essential),
    optional: packages(optional),
    pins: pins.filter((line) => !projects.some(({ name }) => canonical(name ?? "") === packageOf(line))),
    options: flags.filter((line) => !line.startsWith(CONSTRAINT)),
  };
}
