import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { parse as parseYaml } from "yaml";
import { foldersAbove, isOutsideRange, type LockFormat, parseJsonc, type Table, tableAt, valueAt } from "#kit";
import { DEPENDENCY_FIELDS, type Package, readPackages } from "./packages.js";

const INSTALLED = ["devDependencies", "dependencies", "optionalDependencies"];

/** The entries of several dependency fields. For a name that is in two, the later field wins. */
const rangesIn = (holder: unknown, fields: readonly string[] = INSTALLED): Record<string, string> =>
  Object.assign({}, ...fields.map((field) => tableAt(holder, field)));

const manifestOf = ({ folder }: Package) => posix.join(folder, "package.json");

const notLocked = (one: Package, name: string, range: string) =>
  `${manifestOf(one)} asks for ${name}@${range}, which is not locked`;

/** The names whose range an override may replace. */
function overriddenIn(...tables: unknown[]): (name: string) => boolean {
  const text = JSON.stringify(tables);
  return (name) => ['"', "/", ">"].some((before) => ['"', "@"].some((after) => text.includes(before + name + after)));
}

/** For a lock that copies each range, and so must change with any of them. */
function compareRanges(one: Package, locked: Record<string, string>, isExempt: (name: string) => boolean): string[] {
  const wanted = rangesIn(one.manifest);
  const declared = rangesIn(one.manifest, DEPENDENCY_FIELDS);
  const isLocked = (name: string) => INSTALLED.some((field) => valueAt(one.manifest, field, name) === locked[name]);
  const missing = Object.entries(wanted).filter(([name]) => !isExempt(name) && !(name in locked && isLocked(name)));
  const unused = Object.keys(locked).filter((name) => !(name in declared));
  return [
    ...missing.map(([name, range]) => notLocked(one, name, range)),
    ...unused.map((name) => `${name} is locked, but ${manifestOf(one)} doesn't ask for it`),
  ];
}

/** `npm ci` accepts a range that the locked version still meets, and packages that nothing asks for. */
async function npm(text: string, tree: Tree): Promise<string[]> {
  const lock: Table = JSON.parse(text.trim());
  const packages = await readPackages(tree);
  const isOverridden = overriddenIn(packages[0].manifest.overrides);
  const entryOf = (folder: string, name: string) =>
    lock.packages
      ? [folder, ...foldersAbove(folder)]
          .map((from) => valueAt(lock, "packages", posix.join(from, "node_modules", name)))
          .find(Boolean)
      : valueAt(lock, "dependencies", name);
  return packages.flatMap((one) => {
    if (lock.packages && one.folder !== "." && !valueAt(lock, "packages", one.folder))
      return `the workspace ${one.folder} is not locked`;
    return Object.entries(rangesIn(one.manifest)).flatMap(([name, range]) => {
      const entry = entryOf(one.folder, name);
      // An optional package that can't be fetched is left out of the lock, but its range is recorded.
      const recorded = valueAt(lock, "packages", one.folder === "." ? "" : one.folder, "optionalDependencies", name);
      if (!entry) return recorded === range ? [] : notLocked(one, name, range);
      const isOutside = isOutsideRange(`${valueAt(entry, "version")}`, range.replace(/^npm:.+@/, ""));
      return isOutside && !isOverridden(name) ? notLocked(one, name, range) : [];
    });
  });
}

async function pnpm(text: string, tree: Tree): Promise<string[] | undefined> {
  // Hooks may rewrite any manifest.
  if (tree.has(".pnpmfile.cjs") || tree.has(".pnpmfile.mjs")) return undefined;
  // The project's document is the last. Its list of packages is long, and isn't needed.
  const document = text.split(/^---\r?$/m).findLast((part) => part.trim()) ?? "";
  const lock: Table = parseYaml(document.split(/^packages:/m)[0] ?? "", { schema: "failsafe" });
  const isOverridden = overriddenIn(lock.overrides);
  const skipsLinks = valueAt(lock, "settings", "excludeLinksFromLockfile") === "true";
  const inPackages = (await readPackages(tree)).flatMap((one) => {
    const importer = valueAt(lock.importers ?? { ".": lock }, one.folder);
    const specifiers = Object.entries(rangesIn(importer)).map(([name, entry]) => [
      name,
      valueAt(entry, "specifier") ?? valueAt(importer, "specifiers", name),
    ]);
    const isLink = (name: string) => rangesIn(one.manifest)[name]?.startsWith("link:") === true;
    return compareRanges(
      one,
      Object.fromEntries(specifiers),
      (name) => isOverridden(name) || (skipsLinks && isLink(name)),
    );
  });
  const settings: unknown = parseYaml((await tree.read("pnpm-workspace.yaml")) ?? "", { schema: "failsafe" });
  return [...inPackages, ...compareCatalogs(lock, settings)];
}

function compareCatalogs(lock: Table, settings: unknown): string[] {
  const catalogs = { default: valueAt(settings, "catalog"), ...tableAt(settings, "catalogs") };
  return Object.keys(tableAt(lock, "catalogs")).flatMap((catalog) =>
    Object.entries(tableAt(lock, "catalogs", catalog))
      .filter(([name, entry]) => valueAt(entry, "specifier") !== valueAt(catalogs, catalog, name))
      .map(([name]) => `the catalog's range for ${name} is not the locked one`),
  );
}

/** Every version of Yarn heads an entry with the `name@range` patterns that lead to it. */
async function yarn(text: string, tree: Tree): Promise<string[]> {
  const headings = text.match(/^[^\s#].*(?=:\r?$)/gm) ?? [];
  const patterns = new Set(headings.flatMap((heading) => heading.replaceAll('"', "").split(", ")));
  const packages = await readPackages(tree);
  const members = packages.map(({ manifest }) => manifest.name);
  const isOverridden = overriddenIn(packages[0].manifest.resolutions);
  // Paths, patches and URLs are rewritten in the lock.
  const isPlain = (range: string) => !/[:/]/.test(range.replace(/^npm:/, "")) && range !== "";
  const isLocked = ({ manifest }: Package, name: string) =>
    INSTALLED.map((field) => valueAt(manifest, field, name)).some(
      (range) => patterns.has(`${name}@${range}`) || patterns.has(`${name}@npm:${range}`),
    );
  return packages.flatMap((one) =>
    Object.entries(rangesIn(one.manifest))
      .filter(([name, range]) => isPlain(range) && !members.includes(name) && !isOverridden(name))
      .flatMap(([name, range]) => (isLocked(one, name) ? [] : notLocked(one, name, range))),
  );
}

/** Bun accepts what npm does. */
async function bun(text: string, tree: Tree): Promise<string[] | undefined> {
  const lock = parseJsonc(text);
  if (!valueAt(lock, "workspaces")) return undefined;
  const isOverridden = overriddenIn(valueAt(lock, "overrides"));
  return (await readPackages(tree)).flatMap((one) => {
    const recorded = rangesIn(valueAt(lock, "workspaces", one.folder === "." ? "" : one.folder));
    const isMet = (name: string, range: string) => {
      const entry = valueAt(lock, "packages", `${one.manifest.name}/${name}`) ?? valueAt(lock, "packages", name);
      return entry !== undefined && !isOutsideRange(`${valueAt(entry, "0")}`.replace(/.*@/, ""), range);
    };
    return Object.entries(rangesIn(one.manifest))
      .filter(([name, range]) => recorded[name] !== range && !isOverridden(name) && !isMet(name, range))
      .map(([name, range]) => notLocked(one, name, range));
  });
}

const manifests = ["package.json", "pnpm-workspace.yaml"];

export default [
  { name: "package-lock.json", manifests, command: "npm install --package-lock-only", mismatches: npm },
  { name: "npm-shrinkwrap.json", manifests, command: "npm install --package-lock-only", mismatches: npm },
  { name: "pnpm-lock.yaml", manifests, command: "pnpm install --lockfile-only", mismatches: pnpm },
  { name: "yarn.lock", manifests, command: "yarn install", mismatches: yarn },
  { name: "bun.lock", manifests, command: "bun install --lockfile-only", mismatches: bun },
] satisfies LockFormat[];
