import type { Selection, Tree } from "forge-agent";
import type { DeclaredTest } from "./declared-tests.js";
import { type Module, packageOf } from "./project.js";

/** Package folder to the names of the tests to run in it. */
export type SelectedTests = Map<string, Set<string>>;

/** The test function that an id belongs to. */
const functionOf = (id: string): string | undefined => id.match(/\.((?:Test|Fuzz|Example)[^./\s]*)(?:\/|$| #)/)?.[1];

/**
 * The tests to run in each package, or undefined for the whole suite. A file with no tests selects all of its
 * package's.
 */
export async function selectTests(
  { files = [], tests = [] }: Selection,
  tree: Tree,
  modules: Module[],
  declared: (folder: string) => Promise<DeclaredTest[]>,
): Promise<SelectedTests | undefined> {
  const selected: SelectedTests = new Map();
  for (const { file, id } of [...files.map((file) => ({ file, id: "" })), ...tests]) {
    if (file === undefined) return undefined;
    const folder = packageOf(tree, modules, file)?.folder;
    if (folder === undefined) continue;
    const inPackage = await declared(folder);
    // Data or helpers that lie beside no test may serve any.
    if (inPackage.length === 0 && !file.endsWith("_test.go")) return undefined;
    const named = functionOf(id);
    const own = inPackage.filter((test) => test.file === file);
    for (const name of named ? [named] : (own.length > 0 ? own : inPackage).map((test) => test.name))
      selected.set(folder, (selected.get(folder) ?? new Set<string>()).add(name));
  }
  return selected;
}
