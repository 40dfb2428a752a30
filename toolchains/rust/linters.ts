import { join, posix } from "node:path";
import type { Formatter, Linter, ProjectFiles, Tree, Workspace } from "forge-agent";
import { readText, runForEach, stringsAt, valueAt, writeText } from "#kit";
import { parseManifest } from "./project.js";

/** What rustup says of a component that the toolchain lacks. */
export const ABSENT = /no such command|is not installed/;

export async function usesClippy(tree: Tree): Promise<boolean> {
  const manifest = parseManifest(await tree.read("Cargo.toml"));
  const hasLints = valueAt(manifest, "lints", "clippy") ?? valueAt(manifest, "workspace", "lints", "clippy");
  return Boolean(hasLints) || ["clippy.toml", ".clippy.toml"].some(tree.has);
}

/** Both come with the toolchain that rust-toolchain.toml pins, so there is nothing to install. */
export async function linters({ tree }: ProjectFiles): Promise<Linter[]> {
  const rustfmt: Formatter = {
    name: "rustfmt",
    select: (paths) => paths.filter((path) => path.endsWith(".rs")),
    format: (workspace, paths) => runForEach(paths, (path) => formatFile(workspace, path)),
  };
  return (await usesClippy(tree)) ? [{ name: "clippy" }, rustfmt] : [rustfmt];
}

/** Through standard input, since rustfmt follows a named file into all its modules. */
async function formatFile(workspace: Workspace, path: string) {
  const input = await readText(workspace, path);
  const command = ["rustfmt", "--edition", await readEdition(workspace.tree, path)];
  const cwd = join(workspace.dir, posix.dirname(path));
  const ran = await workspace.run(command, { cwd, input, outputLimit: 20_000_000 });
  if (ran.exitCode === 0 && input && ran.stdout) await writeText(workspace, path, ran.stdout);
  return ran.exitCode !== 0 && ABSENT.test(ran.stderr) ? { ...ran, exitCode: 127 } : ran;
}

async function readEdition(tree: Tree, path: string): Promise<string> {
  let folder = posix.dirname(path);
  while (folder !== "." && !tree.has(`${folder}/Cargo.toml`)) folder = posix.dirname(folder);
  const [crate, top] = (await tree.readAll([posix.join(folder, "Cargo.toml"), "Cargo.toml"])).map(parseManifest);
  const [own] = stringsAt(crate, "package", "edition");
  const [inherited = "2021"] = stringsAt(top, "workspace", "package", "edition");
  // A package that names no edition has the first.
  return own ?? (crate?.package && !valueAt(crate, "package", "edition") ? "2015" : inherited);
}
