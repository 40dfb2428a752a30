import { posix } from "node:path";
import { type Examination, type Finding, type Forge, finding, type Tree } from "forge-agent";
import { classify } from "./classify.js";
import { loadLanguages } from "./service.js";
import { splitStatements } from "./shell.js";

/** A recipe such as `make test` runs the head's scripts. So a change must not drop or alter a command that they ran. */
export async function findRecipeEdits(
  forge: Forge,
  { change, toolchain, overridden }: Examination,
): Promise<Finding[]> {
  const languages = await loadLanguages(forge, toolchain);
  const script = [overridden.build, overridden.test].filter(Boolean).join("\n");
  // A new source file, or its object file, may join a command's arguments.
  const added = change.files.filter(({ before }) => before === null).map(({ path }) => posix.parse(path).name);
  const isNewFile = (word: string) => posix.extname(word) !== "" && added.includes(posix.parse(word).name);
  const normalize = (statement: string) =>
    statement
      .split(/\s+/)
      .filter((word) => !isNewFile(word))
      .join(" ");
  const listAt = async (tree: Tree) =>
    (await classify(script, tree, languages)).scripts.flatMap(splitStatements).map(normalize);
  const [before, after] = await Promise.all([listAt(change.base), listAt(change.head)]);
  const lost = before.find((command) => !after.includes(command));
  if (!lost) return [];
  const message = `The project's recipe ran \`${lost}\`, and no longer does. Check that it demands as much.`;
  return [finding("test_command_changed", "review", message)];
}
