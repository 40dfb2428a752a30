import { existsSync } from "node:fs";
import { readdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import {
  type ProcessResult,
  type Selection,
  StepFailed,
  type TestReport,
  Unavailable,
  type Workspace,
} from "forge-agent";
import { outermost } from "forge-agent/kit";
import { missingProgram, readOwnJUnit } from "#kit";
import { findBuildFolder } from "./build.js";
import { parseListing, readCalls, shimVariables, type TracedResult } from "./ctest.js";
import { googleCases, isGoogleTest } from "./frameworks.js";
import { THIRD_PARTY } from "./layout.js";
import { UNREGISTERED } from "./programs.js";
import { TestSources } from "./sources.js";

/** Where ctest finds tests: at the build's top, or else in each folder of the project's own that enables testing. */
export async function testFolders(build: string): Promise<string[]> {
  if (existsSync(join(build, "CTestTestfile.cmake"))) return [build];
  const files = await readdir(build, { recursive: true });
  const lists = files.filter((path) => basename(path) === "CTestTestfile.cmake" && !THIRD_PARTY.test(path));
  return outermost(lists.map(dirname).sort()).map((folder) => join(build, folder));
}

/** The arguments of ctest, and the filter of GoogleTest, that run what is asked for. */
async function selection(workspace: Workspace, folder: string, sources: TestSources, only?: Selection) {
  const list = ["ctest", "--test-dir", folder, "--show-only=json-v1"];
  const listing = only && parseListing((await workspace.run(list, { outputLimit: 1e8 })).stdout);
  const chosen = listing && sources.select(listing, only);
  if (!chosen) return { args: [] };
  const numbers = join(workspace.temp, "ctest-numbers");
  // ctest drops the file's last character.
  await writeFile(numbers, `0,0,0,${chosen.numbers.join()}\n`);
  return { args: ["-I", numbers], filter: chosen.filter };
}

export async function test(workspace: Workspace, only?: Selection): Promise<TestReport> {
  const own = workspace.overridden.test;
  const env = await shimVariables(workspace);
  let ran = own === undefined ? undefined : await workspace.run(own, { env, outputLimit: 20_000_000 });
  const folder = await findBuildFolder(workspace);
  const sources = await TestSources.read(workspace, folder);
  let report = ran && ((await readCalls(workspace)) ?? (await readOtherReport(workspace, ran)));
  // `make test` starts ctest by its full path, past the shim. Its log shows that, and the tests run again to be read.
  if (folder && !report && (!ran || existsSync(join(folder, "Testing/Temporary/LastTest.log")))) {
    const runs: ProcessResult[] = [];
    const isUnregistered = workspace.commands.test?.includes(UNREGISTERED);
    for (const top of isUnregistered ? [join(folder, UNREGISTERED)] : await testFolders(folder)) {
      const { args, filter } = await selection(workspace, top, sources, only);
      const variables = { ...env, ...(filter && { GTEST_FILTER: filter }) };
      runs.push(await workspace.run(["ctest", "--test-dir", top, "--output-on-failure", ...args], { env: variables }));
    }
    ran = runs.find(({ exitCode }) => exitCode !== 0) ?? runs[0];
    if (!ran) return { tests: [], complete: true, exitCode: 0, output: "The project doesn't call enable_testing()." };
    report = await readCalls(workspace);
  }
  if (!ran) throw new Unavailable("There is no configured CMake build here. Set project.commands.test.");
  if (!report && ran.exitCode === 127) throw missingProgram(own ?? "ctest", ran.output);
  // The command builds as well, and didn't get as far as the tests.
  if (!report && ran.exitCode !== 0 && !ran.timedOut && /\berror\b/i.test(ran.output)) throw new StepFailed(ran.output);
  return {
    ...ran,
    complete: report?.complete ?? false,
    tests: (report?.tests ?? []).map((one) => sources.locate(one)),
  };
}

/** Without ctest: JUnit XML in FORGE_REPORT_DIR, or what a GoogleTest program prints. */
async function readOtherReport(
  workspace: Workspace,
  ran: ProcessResult,
): Promise<{ tests: TracedResult[]; complete: boolean } | undefined> {
  const cases = await readOwnJUnit(workspace);
  const output = stripVTControlCharacters(ran.stdout);
  const tests = cases?.map(({ classname, name, status, message }) => ({
    id: classname && classname !== name ? `${classname}.${name}` : name,
    status,
    message,
  }));
  if (tests) return { tests, complete: true };
  return isGoogleTest(output) && !output.includes("Test project ")
    ? { tests: googleCases(output), complete: true }
    : undefined;
}
