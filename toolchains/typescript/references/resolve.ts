import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Change, Tree } from "forge-agent";
import { foldersAbove, indexBy, parseJsonc, type ResolveModule, stringsAt, type Table, tableAt, valueAt } from "#kit";
import { dependenciesOf, type Manifest, stringsIn } from "../packages.js";

/** What an import may end in, and the sources that compile to it. */
const SOURCES_OF: Record<string, string[]> = {
  ".js": [".ts", ".tsx", ".jsx", ".d.ts"],
  ".jsx": [".tsx"],
  ".mjs": [".mts", ".d.mts"],
  ".cjs": [".cts", ".d.cts"],
};
/** An extension that an import may leave out, perhaps after a platform's name. */
const IMPLIED = /(\.(d|ios|android|native|web))?\.([cm]?[jt]sx?|json|node|vue|svelte|coffee)$/;

/** The targets that a table such as `paths` or `exports` gives a specifier. */
function targetsIn(table: Table, specifier: string): string[] {
  return Object.entries(table).flatMap(([pattern, targets]) => {
    const [start = "", end] = pattern.split("*");
    const matches = end === undefined ? specifier === start : specifier.startsWith(start) && specifier.endsWith(end);
    const middle = specifier.slice(start.length, specifier.length - (end?.length ?? 0));
    return matches ? stringsIn(targets).map((target) => target.replace("*", () => middle)) : [];
  });
}

function entriesOf(manifest: Manifest, subpath: string): string[] {
  if (!manifest.exports) return subpath === "." ? stringsIn([manifest.main ?? "index", manifest.module]) : [subpath];
  const hasSubpaths = Object.keys(tableAt(manifest.exports)).some((key) => key.startsWith("."));
  return targetsIn(hasSubpaths ? tableAt(manifest.exports) : { ".": manifest.exports }, subpath);
}

export function createResolver(tree: Tree, { base, head }: Change): ResolveModule {
  const byStem = indexBy(tree.paths, (path) => (IMPLIED.test(path) ? [path.replace(IMPLIED, "")] : []));
  const settings = new Map<string, Promise<Manifest>>();
  const read = (path: string) => {
    const known = settings.get(path) ?? tree.read(path).then((text) => tableAt(parseJsonc(text)));
    settings.set(path, known);
    return known;
  };
  const manifests = tree.paths.filter((path) => posix.basename(path) === "package.json");
  const above = (from: string, ...names: string[]) =>
    foldersAbove(from)
      .flatMap((folder) => names.map((name) => posix.join(folder, name)))
      .filter(tree.has);

  function filesAt(target: string): string[] | undefined {
    const extension = posix.extname(target);
    const sources = (SOURCES_OF[extension] ?? []).map((source) => target.slice(0, -extension.length) + source);
    const files = [...[target, ...sources].filter(tree.has), ...byStem(target)];
    if (files.length > 0) return files;
    return tree.has(posix.join(target, "package.json")) ? undefined : byStem(posix.join(target, "index"));
  }

  /** A target that a changed setting names may be build output, which no tree holds. */
  function filesNamedBy(setting: string, targets: string[]): string[] | undefined {
    const found = targets.map((target) => filesAt(posix.join(posix.dirname(setting), target, ".")));
    if (targets.length === 0 || found.includes(undefined)) return undefined;
    const files = found.flatMap((some) => some ?? []);
    return files.length > 0 || base.blobId(setting) === head.blobId(setting) ? files : undefined;
  }

  async function resolveAlias(specifier: string, from: string): Promise<string[] | undefined> {
    const [config] = above(from, "tsconfig.json", "jsconfig.json");
    if (!config) return undefined;
    const options = valueAt(await read(config), "compilerOptions");
    const [baseUrl] = stringsAt(options, "baseUrl");
    const mapped = targetsIn(tableAt(options, "paths"), specifier);
    const targets = mapped.length > 0 || !baseUrl ? mapped : [specifier];
    return filesNamedBy(
      config,
      targets.map((target) => posix.join(baseUrl ?? ".", target)),
    );
  }

  async function resolveBare(specifier: string, from: string): Promise<string[] | undefined> {
    const owners = above(from, "package.json");
    const [own] = owners;
    if (specifier.startsWith("#") && own)
      return filesNamedBy(own, targetsIn(tableAt(await read(own), "imports"), specifier));
    const name = specifier.match(/^(@[^/]*\/)?[^/]*/)?.[0] ?? "";
    const ranges = (await Promise.all(owners.map(read))).flatMap((manifest) => dependenciesOf(manifest)[name] ?? []);
    // With any other range, the package may come from a registry.
    if (isBuiltin(specifier) || ranges.some((range) => !/^(workspace:|\*$)/.test(range))) return undefined;
    for (const path of manifests) {
      const manifest = await read(path);
      if (manifest.name === name && (ranges.length > 0 || path === own))
        return filesNamedBy(path, entriesOf(manifest, `.${specifier.slice(name.length)}`));
    }
    return ranges.length > 0 ? undefined : resolveAlias(specifier, from);
  }

  return async (specifier, from) => {
    // A query or a loader decides what the module exports.
    if (/[?!]/.test(specifier)) return undefined;
    if (!/^\.\.?(\/|$)/.test(specifier)) return resolveBare(specifier, from);
    return filesAt(posix.join(posix.dirname(from), specifier, "."));
  };
}
