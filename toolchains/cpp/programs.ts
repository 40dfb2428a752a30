import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { Tree } from "forge-agent";
import { isCMake, isCompiled, roleOf, THIRD_PARTY } from "./layout.js";

/** In the build folder: where Forge registers the test programs of a project that doesn't use ctest. */
export const UNREGISTERED = "forge-programs";
const USES_CTEST = /^[^#\n]*(enable_testing|include\s*\(\s*CTest|add_test\s*\(|_discover_tests)/im;

/** A target as CMake's file API describes it. */
interface Target {
  name: string;
  type: string;
  artifacts?: { path: string }[];
  sources?: { path: string }[];
}

export interface Program {
  target: string;
  path: string;
  /** The test files that it is compiled from. */
  tests: string[];
}

/** The executables of a configured build folder. */
export async function readPrograms(tree: Tree, folder: string): Promise<Program[]> {
  const replies = join(folder, ".cmake/api/v1/reply");
  const programs: Program[] = [];
  for (const file of (await readdir(replies).catch(() => [])).filter((one) => one.startsWith("target-"))) {
    const {
      name,
      type,
      artifacts = [],
      sources = [],
    }: Target = JSON.parse(await readFile(join(replies, file), "utf8"));
    const tests = sources.map(({ path }) => path).filter((path) => tree.has(path) && isTestSource(path));
    if (type === "EXECUTABLE")
      programs.push(...artifacts.map(({ path }) => ({ target: name, path: resolve(folder, path), tests })));
  }
  return programs;
}

const isTestSource = (path: string) => roleOf(path) === "test" && isCompiled(path) && !THIRD_PARTY.test(path);

/** Whether the project has tests, and its authors start the programs by hand. */
export async function hasUnregisteredTests(tree: Tree): Promise<boolean> {
  const scripts = tree.paths.filter((path) => isCMake(path) && !THIRD_PARTY.test(path));
  return tree.paths.some(isTestSource) && !(await tree.readAll(scripts)).some((text) => USES_CTEST.test(text ?? ""));
}

/** Writes a list for ctest, so that such programs are run and read like any others. */
export async function registerPrograms(tree: Tree, folder: string): Promise<void> {
  const literal = (text: string) => `"${text.replace(/[\\"$]/g, "\\$&")}"`;
  const lines = (await readPrograms(tree, folder))
    .filter(({ tests }) => tests.length > 0)
    .flatMap(({ target, path }) => [
      `add_test(${literal(target)} ${literal(path)})\n`,
      `set_tests_properties(${literal(target)} PROPERTIES WORKING_DIRECTORY ${literal(dirname(path))})\n`,
    ]);
  await mkdir(join(folder, UNREGISTERED), { recursive: true });
  await writeFile(join(folder, UNREGISTERED, "CTestTestfile.cmake"), lines.join(""));
}

/** The test programs that ctest starts, if the default target may leave some out, as it does for `make check`. */
export async function listTargetsToBuild(tree: Tree, folder: string): Promise<string[]> {
  const scripts = await tree.readAll(tree.paths.filter(isCMake));
  if (!scripts.some((text) => text?.includes("EXCLUDE_FROM_ALL"))) return [];
  const files = await readdir(folder, { recursive: true });
  const lists = files.filter((path) => basename(path) === "CTestTestfile.cmake");
  const text = (await Promise.all(lists.map((path) => readFile(join(folder, path), "utf8")))).join("\n");
  // A program whose cases are discovered is named only by the script that includes them.
  const isStarted = ({ target, path }: Program) =>
    [`"${path}"`, `/${target}[1]_include`, `/${target}_include`].some((name) => text.includes(name));
  const programs = await readPrograms(tree, folder);
  return programs.filter((program) => program.tests.length > 0 && isStarted(program)).map(({ target }) => target);
}
