import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import type { Tree, Workspace } from "forge-agent";
import { digest } from "#kernel";
import { readJsonFile } from "#kit";
import { moduleOf, modulesOf, roleOf } from "./layout.js";
import { artifactsOf } from "./pom.js";

/**
 * Maven decides by timestamps, and leaves the classes and resources of deleted sources in place. So a module's output
 * goes from one tree to the next only if all that it was made from is the same, byte for byte.
 */
const OUTPUTS = {
  main: ["classes", "generated-sources", "maven-status"],
  test: ["test-classes", "generated-test-sources"],
};

/** Each output folder, with a digest of what it is made from. */
export async function digestOutputs(tree: Tree): Promise<Record<string, string>> {
  const modules = modulesOf(tree);
  const poms = await tree.readAll(modules.map((module) => posix.join(module, "pom.xml")));
  const artifacts = new Map(modules.map((module, index) => [module, artifactsOf(poms[index] ?? "")]));
  const files = tree.paths.map((path) => ({ path, module: moduleOf(modules, path), role: roleOf(path) }));
  const outputs: Record<string, string> = {};
  for (const module of modules) {
    const needed = new Set([module]);
    for (const one of needed)
      for (const other of modules) {
        const { name = "" } = artifacts.get(other) ?? {};
        // A name made from a property may be any module's.
        if (artifacts.get(one)?.mentions.some((used) => used === name || `${used}${name}`.includes("$")))
          needed.add(other);
      }
    const inputs = files.filter((file) => needed.has(file.module) || file.module === "." || file.role === "runner");
    const keyOf = (kept: typeof files) => digest(kept.map(({ path }) => [path, tree.blobId(path)]));
    const keys = {
      main: keyOf(inputs.filter((file) => file.role !== "test" || file.module !== module)),
      test: keyOf(inputs),
    };
    for (const side of ["main", "test"] as const)
      for (const folder of OUTPUTS[side]) outputs[posix.join(module, "target", folder)] = keys[side];
  }
  return outputs;
}

async function move(paths: readonly string[], from: string, to: string): Promise<void> {
  for (const path of paths.filter((one) => existsSync(join(from, one)) && !existsSync(join(to, one)))) {
    await mkdir(dirname(join(to, path)), { recursive: true });
    await rename(join(from, path), join(to, path));
  }
}

/** Runs a Maven build on the output that is still true, and keeps what it made where it ended well. */
export async function withCachedClasses<T extends { complete: boolean }>(
  { dir, cache, tree, commands }: Workspace,
  build: () => Promise<T>,
): Promise<T> {
  const store = join(cache, "maven");
  const index = join(cache, "maven", "index.json");
  const outputs = Object.entries(await digestOutputs(tree)).map(
    ([path, key]) => [path, digest([key, commands])] as const,
  );
  const stored = (await readJsonFile<Record<string, string>>(index)) ?? {};
  await rm(index, { force: true });
  const paths = (kept: typeof outputs) => kept.map(([path]) => path);
  await move(paths(outputs.filter(([path, key]) => stored[path] === key)), store, dir);
  await rm(store, { recursive: true, force: true });
  const result = await build();
  if (!result.complete || tree.paths.some((path) => /(^|\/)target\/(test-)?classes\//.test(path))) return result;
  await mkdir(store, { recursive: true });
  await move(paths(outputs), dir, store);
  await writeFile(index, JSON.stringify(Object.fromEntries(outputs)));
  return result;
}
