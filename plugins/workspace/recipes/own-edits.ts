import { posix } from "node:path";
import { type Examination, type Finding, type Forge, finding, type Tree } from "forge-agent";
import { classify } from "./classify.js";
import { AS_CHANGED } from "./moved-files.js";
import { loadLanguages } from "./service.js";
import { splitStatements } from "./shell.js";

/** A recipe such as `make test` runs the head's scripts. So a change must not drop or alter a command that they ran. */
export async function findRecipeEdits(
  forge: Forge,
  { change, toolchain, overridden, recipe, whole }: Examination,
): Promise<Finding[]> {
  if (recipe?.endsWith(AS_CHANGED)) {
    const message =
      "The change removes a file that the project's recipe named, and alters the recipe. Check that it demands as much.";
    return whole ? [finding("test_command_changed", "review", message)] : [];
  }
  const languages = await loadLanguages(forge, toolchain);
  const script = [overridden.build, overridden.test].filter(Boolean).join("\n");
  const added = change.files.filter(({ before }) => before === null).map(({ path }) => posix.parse(path).name);
  // A new source file, or its object file, may follow others of its kind. The first of them may be the program to run.
  const mayJoin = (word: string, earlier: string[], old: string[]) => {
    const { name, ext } = posix.parse(word);
    const isOfItsKind = (other: string) => old.includes(other) && posix.extname(other) === ext;
    return ext !== "" && !old.includes(word) && added.includes(name) && earlier.some(isOfItsKind);
  };
  const keeps = (now: string[], old: string[]) =>
    now.filter((word, at) => !mayJoin(word, now.slice(0, at), old)).join(" ") === old.join(" ");
  const listAt = async (tree: Tree) =>
    (await classify(script, tree, languages)).scripts.flatMap(splitStatements).map((one) => one.split(/\s+/));
  const [before, after] = await Promise.all([listAt(change.base), listAt(change.head)]);
  const lost = before.find((old) => !after.some((now) => keeps(now, old)))?.join(" ");
  if (!lost) return [];
  const message = `The project's recipe ran \`${lost}\`, and no longer does. Check that it demands as much.`;
  const fix = "Keep that command as it was. List a new file after the existing ones of its kind.";
  return [finding("test_command_changed", "review", message, { fix })];
}
