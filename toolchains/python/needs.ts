import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { foldersWith } from "forge-agent/kit";
import { readSection } from "./ini.js";
import { canonical, type Manifest, readManifest } from "./manifest.js";
import { listAt, readToml, stringsAt } from "./toml.js";

/** All that a project's tests need installed. */
export interface Needs {
  /** The project, and those in its tree that it uses. They are imported from the worktree, never installed elsewhere. */
  projects: Manifest[];
  essential: string[];
  /** Development tools, which the tests may do without. */
  optional: string[];
  /** The lock file's versions, by name. */
  pins: Record<string, string>;
  /** Lines of requirements files that set up the installer. */
  options: string[];
}

const TEST_GROUP = /^(unit-?)?test(s|ing)?$/;
const DEV_GROUP = /^dev(el|elop|elopment)?$/;
const REQUIREMENTS = /^(?:(tests?)\/)?(?:(\w+)[-_])?requirements(?:[-_./](\w+))?\.txt$/;

async function readRequirements(tree: Tree, path: string, seen = new Set<string>()): Promise<string[]> {
  if (seen.has(path)) return [];
  seen.add(path);
  const text = ((await tree.read(path)) ?? "").replace(/\\\r?\n/g, " ").replace(/(^|\s)#.*|\s--hash[= ]\S+/gm, "");
  const lines: string[] = [];
  for (const line of text.split("\n").map((raw) => raw.trim())) {
    const [, flag, file = ""] = line.match(/^(-r|--requirement|-c|--constraint)[\s=]*(.+)/) ?? [];
    const named = posix.join(posix.dirname(path), file);
    if (flag === "-r" || flag === "--requirement") lines.push(...(await readRequirements(tree, named, seen)));
    else if (line && !flag && line !== "--require-hashes") lines.push(line.replace(/^(-e|--editable)[\s=]+/, ""));
  }
  return lines;
}

/** The versions that a lock file fixes. A package with several, for several platforms, is left to the installer. */
async function readPins(tree: Tree): Promise<Needs["pins"]> {
  const file = ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"].find(tree.has);
  const lock = file ? await readToml(tree, file) : {};
  const versions = new Map<string, string[]>();
  for (const entry of [...listAt(lock, "package"), ...listAt(lock, "packages")]) {
    const name = canonical(stringsAt(entry, "name").join());
    versions.set(name, [...new Set([...(versions.get(name) ?? []), ...stringsAt(entry, "version")])]);
  }
  return Object.fromEntries(
    [...versions].flatMap(([name, all]) => (all.length === 1 ? [[name, all[0] as string]] : [])),
  );
}

export async function readNeeds(tree: Tree): Promise<Needs> {
  const folders = new Set([".", ...foldersWith(tree, "pyproject.toml", "setup.py")]);
  const manifests = new Map(
    await Promise.all([...folders].map(async (folder) => [folder, await readManifest(tree, folder)] as const)),
  );
  const top = manifests.get(".") as Manifest;
  const projects = [...manifests.values()].filter((manifest) => manifest === top || manifest.name);
  const groups = { ...top.groups };
  const extend = (group: string, lines: string[]) => {
    groups[group] = [...(groups[group] ?? []), ...lines];
  };
  for (const path of tree.paths) {
    const [isMatch, ...words] = path.match(REQUIREMENTS) ?? [];
    if (isMatch) extend(words.find(Boolean) ?? "base", await readRequirements(tree, path));
  }
  const linesOf = (pattern: RegExp) =>
    Object.entries(groups).flatMap(([name, lines]) => (pattern.test(name) ? lines : []));
  const tox = readSection((await tree.read("tox.ini")) ?? "", "testenv").deps ?? [];

  const expanded = new Set<string>();
  /** A project of the tree stands for the extras that are asked of it. */
  const resolve = (line: string): string[] => {
    const [, target = "", extras = ""] = line.match(/^([\w./-]+)\s*(?:\[(.*?)\])?/) ?? [];
    const source = top.sources[canonical(target)];
    const local =
      manifests.get(posix.join(source ?? target, ".").replace(/\/$/, "")) ??
      projects.find(({ name }) => name && canonical(name) === canonical(target));
    if (
      !local ||
      (!source && /^\w/.test(target) && canonical(local.name ?? "") !== canonical(target) && !target.includes("/"))
    )
      return [source?.includes("://") ? `${target} @ ${source}` : (source ?? line)];
    if (expanded.has(line)) return [];
    expanded.add(line);
    return extras.split(",").flatMap((extra) => local.groups[canonical(extra.trim())]?.flatMap(resolve) ?? []);
  };
  const forTests = linesOf(TEST_GROUP);
  const essential = [
    ...projects.flatMap(({ requires }) => requires),
    ...linesOf(/^(base|common)$/),
    ...forTests,
  ].flatMap(resolve);
  // Where nothing is declared for tests alone, their needs are among the development tools.
  const optional = (
    forTests.length > 0 ? [] : [...linesOf(DEV_GROUP), ...tox.filter((line) => /^\w[^:{]*$/.test(line))]
  ).flatMap(resolve);
  const packages = (lines: string[]) => [...new Set(lines.filter((line) => !line.startsWith("-")))];
  const pins = Object.entries(await readPins(tree));
  return {
    projects,
    essential: packages(essential),
    optional: packages(optional),
    pins: Object.fromEntries(pins.filter(([pinned]) => !projects.some(({ name }) => canonical(name ?? "") === pinned))),
    options: [...new Set([...essential, ...optional].filter((line) => line.startsWith("-")))],
  };
}
