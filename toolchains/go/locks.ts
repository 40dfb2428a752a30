import { posix } from "node:path";
import type { Tree } from "forge-agent";
import type { LockFormat } from "#kit";
import { directives } from "./project.js";

const wordsOf = (directive: string) => directive.replaceAll('"', "").split(/\s+/);

/** Every required module needs the checksum of its go.mod. Lines that nothing needs do no harm. */
async function mismatches(lock: string, tree: Tree, top: Tree): Promise<string[]> {
  const named = (...names: string[]) => top.paths.filter((path) => names.includes(posix.basename(path)));
  const workspaces = await top.readAll(named("go.work"));
  // In a workspace, the modules share their checksums, and stand in for each other.
  const isShared = workspaces.length > 0;
  const sums = [lock, ...(isShared ? await top.readAll(named("go.sum", "go.work.sum")) : [])].join("\n");
  const members = isShared ? await top.readAll(named("go.mod")) : [];
  const manifest = await tree.read("go.mod");
  const replaced = [
    ...[manifest, ...workspaces, ...members].flatMap((text) => directives(text, "replace")),
    ...members.flatMap((text) => directives(text, "module")),
  ].map((directive) => wordsOf(directive)[0]);
  return directives(manifest, "require")
    .map(wordsOf)
    .filter(([path, version]) => !replaced.includes(path) && !sums.includes(`${path} ${version}/go.mod `))
    .map(([path, version]) => `go.mod requires ${path} ${version}, which has no checksum`);
}

export default [{ name: "go.sum", manifests: ["go.mod"], command: "go mod tidy", mismatches }] satisfies LockFormat[];
