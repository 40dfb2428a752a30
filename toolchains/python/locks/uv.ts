import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { listAt, parseToml, readToml, stringsAt, type Table, tableAt, valueAt } from "#kit";
import { canonical } from "../manifest.js";

interface Requirement {
  name: string;
  extras: string[];
  specifier: string;
}

/** One spelling for equal versions: `1.0.0` and `1`, or `1.0-beta.1` and `1.0b1`. */
const canonicalVersion = (version: string): string =>
  version
    .toLowerCase()
    .replace(/(\.0+)+(?![.\d]*[1-9*])/, "")
    .replace(/[-_.]?(a|b|rc|post|dev)(?:lpha|eta)?[-_.]?(\d*)/g, (_, kind, number) => `${kind}${Number(number)}`)
    .replace(/\b(?:v|0+)(?=\d)/g, "");

function parseRequirement(line: string): Requirement {
  const [, name = "", extras = "", specifier = ""] = line.match(/^\s*([\w.-]+)\s*(?:\[(.*?)\])?([^;@]*)/) ?? [];
  return { name, extras: extras.match(/[\w.-]+/g) ?? [], specifier };
}

function spell({ name, extras, specifier }: Requirement): string {
  const bounds = specifier.match(/[^\s,()]+(\s+[\dv][^\s,()]*)?/g) ?? [];
  const versions = bounds.map((bound) => canonicalVersion(bound.replace(/\s/g, "")));
  const extra = extras.length > 0 ? `[${extras.map(canonical).sort()}]` : "";
  return `${canonical(name)}${extra}${[...new Set(versions)].sort()}`;
}

/** The lines of every list in a table of extras or groups. */
const linesIn = (table: Table): string[] => Object.keys(table).flatMap((name) => stringsAt(table, name));

function comparePackage(locked: unknown, manifest: Table, path: string, sourced: string[]): string[] {
  const project = tableAt(manifest, "project");
  if (stringsAt(project, "dynamic").some((field) => field.endsWith("dependencies"))) return [];
  // A package from a path or a repository is locked with no specifier.
  const spellAll = (all: Requirement[]) =>
    new Set(all.map((one) => spell(sourced.includes(canonical(one.name)) ? { ...one, specifier: "" } : one)));
  const lines = [
    ...stringsAt(project, "dependencies"),
    ...linesIn(tableAt(project, "optional-dependencies")),
    ...linesIn(tableAt(manifest, "dependency-groups")),
    ...stringsAt(manifest, "tool", "uv", "dev-dependencies"),
  ];
  const wanted = spellAll(lines.map(parseRequirement));
  const entries = [
    ...listAt(locked, "metadata", "requires-dist"),
    ...Object.values(tableAt(locked, "metadata", "requires-dev")).flat(),
  ];
  const recorded = spellAll(
    entries.map((entry) => ({
      name: `${valueAt(entry, "name")}`,
      extras: stringsAt(entry, "extras"),
      specifier: stringsAt(entry, "specifier").join(),
    })),
  );
  const [version] = stringsAt(project, "version");
  const [lockedVersion] = stringsAt(locked, "version");
  const hasOtherVersion = version && lockedVersion && canonicalVersion(version) !== canonicalVersion(lockedVersion);
  return [
    ...(hasOtherVersion ? [`${path} has the version ${version}, but ${lockedVersion} is locked`] : []),
    ...[...wanted].filter((one) => !recorded.has(one)).map((one) => `${path} asks for ${one}, which is not locked`),
    ...[...recorded].filter((one) => !wanted.has(one)).map((one) => `${one} is locked, but ${path} doesn't ask for it`),
  ];
}

/** uv copies the version and the requirements of each local package, and `--locked` refuses any difference. */
export async function uv(text: string, tree: Tree): Promise<string[]> {
  const sourcesOf = (manifest: Table) => Object.keys(tableAt(manifest, "tool", "uv", "sources")).map(canonical);
  const inherited = sourcesOf(await readToml(tree, "pyproject.toml"));
  const mismatches: string[] = [];
  for (const locked of listAt(parseToml(text), "package")) {
    const [folder] = ["editable", "virtual"].flatMap((kind) => stringsAt(locked, "source", kind));
    const path = posix.join(folder ?? "", "pyproject.toml");
    const manifest = folder && tree.has(path) ? await readToml(tree, path) : {};
    if (manifest.project)
      mismatches.push(...comparePackage(locked, manifest, path, [...inherited, ...sourcesOf(manifest)]));
  }
  return mismatches;
}
