import { existsSync } from "node:fs";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { extname, join, posix, relative } from "node:path";
import { Epic, type Repository } from "forge-agent";
import { quote } from "forge-agent/kit";
import { idFrom } from "#shared";
import { languageOf } from "#syntax";
import { commitFolder, ignore } from "../../eval/task-repository.js";
import type { Exercise } from "./find.js";
import { unskip } from "./unskip.js";

/** Reference solutions, and the write-ups and hints that give them away. */
const WITHHELD = [".meta", ".approaches", ".articles", ".docs", ".git"];
/** Exercises come with no .gitignore. */
const BUILD_OUTPUT = ["node_modules", "target", "build", ".gradle", "__pycache__", ".pytest_cache"];
const LOCK_FILES = ["Cargo.lock", "package-lock.json"];

/** Where the exercise lies in its repository. The C++ track's CMake files take their names from the folder's. */
export const exerciseFolder = ({ language, name }: Exercise): string => (language === "cpp" ? name : ".");

export const solutionPaths = (exercise: Exercise): string[] =>
  exercise.files.solution.map((path) => posix.join(exerciseFolder(exercise), path));

/** Commits the exercise as a student gets it, with all of its tests on. No other version enters the repository. */
export async function commitExercise(exercise: Exercise, repository: Repository): Promise<string> {
  const { folder, files } = exercise;
  const to = join(repository.root, exerciseFolder(exercise));
  const left = new Set([...WITHHELD, ...BUILD_OUTPUT, ...files.example, ...files.exemplar]);
  const filter = (path: string) => !left.has(relative(folder, path));
  for (const name of await readdir(folder))
    await cp(join(folder, name), join(to, name), { recursive: true, verbatimSymlinks: true, filter });
  const absent = files.test.find((path) => !existsSync(join(folder, path)));
  if (absent)
    throw new Error(`.meta/config.json lists the test file ${absent}, which doesn't exist. Fix the exercise.`);
  // Some exercises have more test files than they list.
  const kinds = files.test.map((path) => extname(path));
  const alike = (await readdir(to, { recursive: true })).filter((path) => kinds.includes(extname(path)));
  for (const path of new Set([
    ...files.test,
    ...alike.filter((one) => languageOf(one) && !files.solution.includes(one)),
  ])) {
    const bytes = await readFile(join(folder, path));
    const text = bytes.toString();
    const turnedOn = unskip(path, text);
    // The copy may be read-only, or a link that leads back to the original.
    await rm(join(to, path), { force: true });
    await writeFile(join(to, path), turnedOn === text ? bytes : turnedOn);
  }
  await ignore(repository, [...BUILD_OUTPUT, ...LOCK_FILES]);
  return commitFolder(repository, `Add the exercise ${exercise.name}`);
}

/** The `project` section of the exercise's config. */
export function exerciseConfig(exercise: Exercise): object {
  const { name, folder, toolchain } = exercise;
  // The C++ track registers nothing with ctest, and runs its Catch program as a step of the default build.
  const commands = existsSync(join(folder, "test/catch.hpp"))
    ? {
        build: `cmake --build "$FORGE_BUILD_DIR" --target ${quote(name)}`,
        test: `"$FORGE_BUILD_DIR"/${quote(name)} --reporter junit --out "$FORGE_REPORT_DIR/catch.xml"`,
      }
    : {};
  return { parts: [{ path: exerciseFolder(exercise), language: toolchain, commands }] };
}

export function exerciseEpic(exercise: Exercise, demands: Pick<Epic, "kind" | "must_pass">): Epic {
  const { name, instructions } = exercise;
  const files = solutionPaths(exercise).join(", ");
  const rules = `Write the whole solution in ${files}. Only that is kept: it is judged by the exercise's tests as they stand now.`;
  return Epic.parse({
    id: idFrom(name, []),
    title: `Solve ${name}`,
    ...demands,
    description: `${instructions}\n\n${rules}`,
  });
}
