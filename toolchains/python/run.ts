import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  type ProcessResult,
  type Selection,
  StepFailed,
  type TestReport,
  type TestResult,
  Unavailable,
  type Workspace,
} from "forge-agent";
import { missingProgram, readJsonFile, readJUnitResults } from "#kit";
import { roleOf } from "./layout.js";
import { testCommands } from "./shell-commands.js";

/** What the recorders in runtime/ write. */
interface Recording {
  complete: boolean;
  foreignModules: string[];
  tests: (TestResult & { load?: boolean; error?: string; raisedIn?: string })[];
}

const NO_TESTS = 5;
const MISSING_NAME =
  /^(NameError|ImportError|ModuleNotFoundError|AttributeError(?!: 'NoneType')|TypeError: .*(unexpected keyword argument|positional arguments? but))/;

function resultOf(
  { load, error = "", raisedIn = "", ...result }: Recording["tests"][number],
  { root, temp }: Workspace,
): TestResult {
  // The same error from within the product is a fault of the product.
  const isMissing = MISSING_NAME.test(error) && (raisedIn.startsWith("../") || roleOf(raisedIn) !== "code");
  const id = result.id
    .replaceAll(`${root}/`, "")
    .replaceAll(temp, "$TMPDIR")
    .replace(/ at 0x[\da-f]+/g, "");
  return {
    ...result,
    id,
    cause: result.status !== "failed" ? undefined : load ? "load" : isMissing ? "missing_name" : undefined,
  };
}

async function readRecordings(folder: string): Promise<Recording[]> {
  const names = (await readdir(folder)).filter((name) => /^\d+-\d+\.json$/.test(name)).sort();
  const cutShort: Recording = { complete: false, foreignModules: [], tests: [] };
  return Promise.all(names.map(async (name) => (await readJsonFile<Recording>(join(folder, name))) ?? cutShort));
}

/** Runs the test command as it stands. Selection and results go through the recorders, which any pytest or unittest loads. */
export async function test(workspace: Workspace, only?: Selection): Promise<TestReport> {
  const request = join(workspace.temp, "python-run.json");
  const wanted = only && {
    files: [...(only.files ?? []), ...(only.tests ?? []).flatMap(({ id, file }) => (id === file ? file : []))],
    tests: (only.tests ?? []).map(({ id }) => id.replace(/\[.*| #\d+$/s, "")),
  };
  await writeFile(request, JSON.stringify({ dir: workspace.dir, reports: workspace.reports, only: wanted }));
  const env = { FORGE_PYTHON_RUN: request, PYTEST_PLUGINS: "forge_pytest" };
  const runs: ProcessResult[] = [];
  for (const command of testCommands(workspace)) runs.push(await workspace.run(command, { env }));
  if (runs.length === 0) return { tests: [], complete: true, exitCode: 0, output: "" };

  const output = runs.map((ran) => ran.output).join("");
  const timedOut = runs.some((ran) => ran.timedOut);
  const recordings = await readRecordings(workspace.reports);
  const failed = runs.find(({ exitCode }) => exitCode !== 0 && (exitCode !== NO_TESTS || recordings.length === 0));
  const exitCode = failed ? failed.exitCode : 0;
  if (recordings.length === 0) {
    if (exitCode === 127) throw missingProgram(testCommands(workspace).join("; "), output);
    // A conftest.py or a Django app that can't be imported is Python's failed build.
    if (exitCode && /^(E +)?(ImportError|ModuleNotFoundError|SyntaxError)\b/m.test(output))
      throw new StepFailed(output);
    const tests = workspace.overridden.test ? await readJUnitResults(workspace) : undefined;
    return { tests: tests ?? [], complete: tests !== undefined, exitCode, timedOut, output };
  }
  const [foreign] = recordings.flatMap(({ foreignModules }) => foreignModules);
  if (foreign)
    throw new Unavailable(
      `The tests imported ${foreign}, which is not in the tree under test. Remove what puts that folder on Python's path.`,
    );
  const tests = recordings.flatMap((recording) => recording.tests.map((one) => resultOf(one, workspace)));
  const complete = recordings.length >= runs.length && recordings.every((recording) => recording.complete);
  return { tests, complete, exitCode, timedOut, output };
}
