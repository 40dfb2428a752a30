import { posix, relative } from "node:path";
import type { Tree, Workspace } from "forge-agent";
import { lineOf, parse, runStep, type SgNode } from "forge-agent/kit";
import type { Table } from "#kit";
import { parseManifest } from "./project.js";

/** A crate that Cargo builds: a library, a program, an integration test, an example or a benchmark. */
export interface Target {
  /** What its tests' ids start with: `calc`, `calc/bin/cli`, `calc/test/api`. */
  id: string;
  package: string;
  name: string;
  kind: string;
  root: string;
  /** `cargo test` runs it. */
  tested: boolean;
  hasDoctests: boolean;
  /** False if it has a `main` of its own in place of Rust's test harness. */
  harness: boolean;
}

interface Metadata {
  workspace_root: string;
  packages: {
    name: string;
    manifest_path: string;
    targets: { name: string; kind: string[]; src_path: string; test: boolean; doctest: boolean }[];
  }[];
}

const KINDS = ["bin", "test", "example", "bench", "custom-build"];

export async function readTargets(workspace: Workspace): Promise<{ targets: Target[]; top: string }> {
  const command = ["cargo", "metadata", "--no-deps", "--format-version=1"];
  const metadata: Metadata = JSON.parse((await runStep(workspace, command, { outputLimit: 100_000_000 })).stdout);
  const manifests = await workspace.tree.readAll(
    metadata.packages.map((one) => relative(workspace.dir, one.manifest_path)),
  );
  const tables = manifests.map(parseManifest);
  const targets = metadata.packages.flatMap((owner, index) =>
    owner.targets.map(({ name, kind: kinds, src_path, test, doctest }): Target => {
      const kind = KINDS.find((known) => kinds.includes(known)) ?? "lib";
      const entry = ([tables[index]?.[kind] ?? []].flat() as Table[]).find(
        (table) => kind === "lib" || table.name === name,
      );
      return {
        id: kind === "lib" ? owner.name : `${owner.name}/${kind}/${name}`,
        package: owner.name,
        name,
        kind,
        root: relative(workspace.dir, src_path),
        tested: test,
        hasDoctests: doctest,
        harness: entry?.harness !== false,
      };
    }),
  );
  return { targets, top: metadata.workspace_root };
}

/** The modules and functions of one file, each under its path within it. */
interface Outline {
  functions: [path: string, line: number][];
  modules: { path: string[]; at?: string }[];
}

const outlines = new Map<string, Outline>();
const MAX_REMEMBERED = 20_000;

function outlineOf(
  scope: SgNode | null | undefined,
  within: string[] = [],
  outline: Outline = { functions: [], modules: [] },
): Outline {
  let at: string | undefined;
  for (const item of scope?.children() ?? []) {
    const path = () => [...within, item.field("name")?.text() ?? ""];
    if (item.is("function_item")) outline.functions.push([path().join("::"), lineOf(item)]);
    else if (item.is("mod_item") && item.field("body")) outlineOf(item.field("body"), path(), outline);
    else if (item.is("mod_item")) outline.modules.push({ path: path(), at });
    const attribute = item.is("attribute_item") ? item.find({ rule: { kind: "attribute" } }) : undefined;
    if (attribute?.child(0)?.text() === "path") at = attribute.field("value")?.text().slice(1, -1);
    else if (!attribute && !item.is("line_comment")) at = undefined;
  }
  return outline;
}

export interface Crate {
  files: Set<string>;
  /** Where a test is. One that a macro made is placed in its nearest module's file. */
  placeOf(test: string): { file: string; line?: number };
}

/** Follows `mod` items from a crate's root. The harness names no files, so their places come from the source. */
export async function readCrate(tree: Tree, root: string): Promise<Crate> {
  const places = new Map<string, { file: string; line?: number }>();
  const files = new Set<string>();
  if (outlines.size > MAX_REMEMBERED) outlines.clear();
  for (let level = [{ file: root, prefix: [] as string[], ownsFolder: true }]; level.length > 0; ) {
    const unread = level.map(({ file }) => file).filter((file) => !outlines.has(tree.blobId(file) ?? ""));
    for (const [index, text] of (unread.length > 0 ? await tree.readAll(unread) : []).entries())
      outlines.set(tree.blobId(unread[index] ?? "") ?? "", outlineOf(parse("any.rs", text ?? "")));
    for (const { file } of level) files.add(file);
    level = level.flatMap(({ file, prefix, ownsFolder }) => {
      const outline = outlines.get(tree.blobId(file) ?? "");
      places.set(prefix.join("::"), { file });
      for (const [path, line] of outline?.functions ?? []) places.set([...prefix, path].join("::"), { file, line });
      const folder = ownsFolder ? posix.dirname(file) : file.slice(0, -".rs".length);
      return (outline?.modules ?? []).flatMap(({ path, at }) => {
        const stem = posix.join(folder, ...path.map((name) => name.replace(/^r#/, "")));
        const candidates = at
          ? [posix.join(path.length > 1 ? posix.dirname(stem) : posix.dirname(file), at)]
          : [`${stem}.rs`, `${stem}/mod.rs`];
        const found = candidates.find((candidate) => tree.has(candidate) && !files.has(candidate));
        return found ? [{ file: found, prefix: [...prefix, ...path], ownsFolder: found !== `${stem}.rs` }] : [];
      });
    });
  }
  const placeOf: Crate["placeOf"] = (test) => places.get(test) ?? placeOf(test.split("::").slice(0, -1).join("::"));
  return { files, placeOf };
}
