import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { parseJson } from "#kit";

export const DEPENDENCY_FIELDS = [
  "dependencies",
  "devDependencies",
  "optionalDependencies",
  "peerDependencies",
] as const;

export type Manifest = Partial<Record<(typeof DEPENDENCY_FIELDS)[number], Record<string, string>>> & {
  name?: string;
  scripts?: Record<string, string>;
  workspaces?: string[] | { packages?: string[] };
  packageManager?: string;
  [field: string]: unknown;
};

export interface Package {
  folder: string;
  manifest: Manifest;
}

/** Undefined for a file that is absent, or is not a JSON object. */
export function parseManifest(text: string | null): Manifest | undefined {
  const parsed = parseJson(text);
  return typeof parsed === "object" && parsed !== null && !Array.isArray(parsed) ? (parsed as Manifest) : undefined;
}

export const dependenciesOf = (manifest: Manifest): Record<string, string> =>
  Object.assign({}, ...DEPENDENCY_FIELDS.map((field) => manifest[field]));

/** The project's own package, then the members of its workspace. */
export async function readPackages(tree: Tree): Promise<[Package, ...Package[]]> {
  const manifest = parseManifest(await tree.read("package.json")) ?? {};
  const patterns = await memberPatterns(tree, manifest);
  if (patterns.length === 0) return [{ folder: ".", manifest }];
  const { default: picomatch } = await import("picomatch");
  const globs = (negated: boolean) =>
    patterns
      .filter((pattern) => pattern.startsWith("!") === negated)
      .map((pattern) => posix.join(pattern.slice(Number(negated)), "package.json"));
  const isMember = picomatch(globs(false), { ignore: [...globs(true), "**/node_modules/**", "package.json"] });
  const files = tree.paths.filter((path) => path.endsWith("/package.json") && isMember(path));
  const members = (await tree.readAll(files)).map((text, index) => ({
    folder: posix.dirname(files[index] ?? ""),
    manifest: parseManifest(text) ?? {},
  }));
  return [{ folder: ".", manifest }, ...members];
}

async function memberPatterns(tree: Tree, { workspaces }: Manifest): Promise<string[]> {
  let listed: unknown = Array.isArray(workspaces) ? workspaces : workspaces?.packages;
  if (tree.has("pnpm-workspace.yaml")) {
    const { parseDocument } = await import("yaml");
    listed = parseDocument((await tree.read("pnpm-workspace.yaml")) ?? "").toJS()?.packages;
  }
  return Array.isArray(listed) ? listed.filter((pattern) => typeof pattern === "string") : [];
}

export type Installer = "npm" | "pnpm" | "yarn" | "bun";

export function installerOf(tree: Tree, manifest: Manifest): Installer {
  const declared = `${manifest.packageManager}`.match(/^(npm|pnpm|yarn|bun)@/)?.[1];
  if (declared) return declared as Installer;
  if (tree.has("pnpm-lock.yaml") || tree.has("pnpm-workspace.yaml")) return "pnpm";
  if (tree.has("package-lock.json")) return "npm";
  return tree.has("yarn.lock") ? "yarn" : tree.has("bun.lock") || tree.has("bun.lockb") ? "bun" : "npm";
}

/** Every string in a manifest's value, however deeply it is nested. */
export const stringsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
