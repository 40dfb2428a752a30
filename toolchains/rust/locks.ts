import { posix } from "node:path";
import type { Tree } from "forge-agent";
import picomatch from "picomatch";
import {
  isOutsideRange,
  type LockFormat,
  listAt,
  parseToml,
  readToml,
  stringsAt,
  type Table,
  tableAt,
  valueAt,
} from "#kit";

const SECTIONS = ["dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies"];

interface Locked {
  name: string;
  version: string;
  source?: string;
  /** Each is a name, followed by a version if the lock has several. */
  dependencies?: string[];
}

/** The manifests of the root package and of the members that the workspace lists. */
function memberManifests(tree: Tree, root: Table): string[] {
  const patterns = stringsAt(root, "workspace", "members").map((folder) => posix.join(folder, "Cargo.toml"));
  const excluded = stringsAt(root, "workspace", "exclude").map((folder) => posix.join(folder, "**"));
  const isMember = picomatch(patterns, { ignore: excluded });
  const members = tree.paths.filter((path) => isMember(path));
  return [...new Set(["Cargo.toml", ...members])];
}

/** A crate's dependencies of every kind and for every target. The lock has them all, optional ones included. */
function dependenciesOf(manifest: Table, root: Table): { name: string; range: string }[] {
  const holders = [manifest, ...Object.values(tableAt(manifest, "target"))];
  const entries = holders.flatMap((holder) => SECTIONS.flatMap((section) => Object.entries(tableAt(holder, section))));
  return entries.map(([key, own]) => {
    const entry = valueAt(own, "workspace") ? valueAt(root, "workspace", "dependencies", key) : own;
    const range = typeof entry === "string" ? entry : (stringsAt(entry, "version")[0] ?? "*");
    return { name: stringsAt(entry, "package")[0] ?? key, range };
  });
}

function compareCrate(path: string, manifest: Table, root: Table, packages: Locked[]): string[] {
  const name = valueAt(manifest, "package", "name");
  if (!name) return [];
  const inherits = valueAt(manifest, "package", "version", "workspace");
  const version = valueAt(inherits ? root.workspace : manifest, "package", "version") ?? "0.0.0";
  const crate = packages.find((one) => one.name === name && one.version === version && !one.source);
  if (!crate) return [`${path} is ${name} ${version}, which is not locked`];

  const locked = (crate.dependencies ?? []).flatMap((entry) => {
    const [name, version] = entry.split(" ");
    return packages.filter((one) => one.name === name && (!version || one.version === version));
  });
  const wanted = dependenciesOf(manifest, root);
  const missing = wanted.filter(({ name, range }) =>
    locked.every((one) => one.name !== name || isOutsideRange(one.version, range, "^")),
  );
  const unused = locked.filter((one) => !wanted.some(({ name }) => name === one.name));
  return [
    ...missing.map(({ name, range }) => `${path} asks for ${name} ${range}, which is not locked`),
    ...unused.map(({ name }) => `${name} is locked, but ${path} doesn't ask for it`),
  ];
}

async function mismatches(text: string, tree: Tree): Promise<string[]> {
  const packages = listAt(parseToml(text), "package") as Locked[];
  const root = await readToml(tree, "Cargo.toml");
  const compare = async (path: string) => compareCrate(path, await readToml(tree, path), root, packages);
  return (await Promise.all(memberManifests(tree, root).map(compare))).flat();
}

export default [
  { name: "Cargo.lock", manifests: ["Cargo.toml"], command: "cargo update --workspace", mismatches },
] satisfies LockFormat[];
