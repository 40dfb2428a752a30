import type { Conclusion, Forge, TestResult } from "forge-agent";
import { type Exam, type ExamResult, runTestFiles, type TestFileRun } from "#shared";

/** A few tests that take this much longer than several whole suites are taken to hang. */
const HANG_SECONDS = 180;
const HANG_SUITES = 3;
const RERUNS = 2;

type ExamFile = Exam["files"][number];

const FAULTS = {
  hangs: "it hangs",
  no_tests: "the runner finds no test in it",
  not_loaded: "it doesn't build or load on the base",
};

const passesIn = (run: TestFileRun | undefined, id: string): boolean =>
  run?.tests.some((test) => test.id === id && test.status === "passed") ?? false;

/** Runs an exam on the head and on the base, and returns the results of each file. It asks no model. */
export async function runExam(forge: Forge, { files }: Exam, conclusion: Conclusion): Promise<ExamResult[][]> {
  const known = conclusion.tests ?? [];
  const suiteSeconds = known.reduce((sum, { seconds = 0 }) => sum + seconds, 0);
  const seconds = Math.min(forge.secondsFor("test"), Math.ceil(HANG_SECONDS + HANG_SUITES * suiteSeconds));
  const run = async (some: ExamFile[], side: "base" | "head", round = 0) => {
    const runs = await runTestFiles(some, (texts) => conclusion.testWith(texts, { side, round, seconds }), known);
    return new Map(some.map((file, index) => [file, runs[index]]));
  };

  const onHead = await run(files, "head");
  // Apart, since a test of new behaviour may not even build on the base.
  const pins = files.filter(({ criterion }) => criterion === undefined);
  const others = files.filter((file) => !pins.includes(file) && onHead.get(file)?.fault?.kind !== "hangs");
  const onBase = new Map([...(await run(pins, "base")), ...(await run(others, "base"))]);
  const results = files.map((file) => compare(file, onHead.get(file), onBase.get(file)));

  const isOpen = ({ status, dropped, cause }: ExamResult) => status === "failed" && !dropped && cause !== "load";
  for (let round = 1; round <= RERUNS; round++) {
    const failing = files.filter((_, index) => results[index]?.some(isOpen));
    for (const [file, rerun] of await run(failing, "head", round))
      for (const test of results[files.indexOf(file)] ?? [])
        if (isOpen(test) && passesIn(rerun, test.id)) test.dropped = "it is flaky";
  }
  return results;
}

function compare({ path, criterion }: ExamFile, head?: TestFileRun, base?: TestFileRun): ExamResult[] {
  const isPin = criterion === undefined;
  const fault = head?.fault ?? (isPin ? base?.fault : undefined);
  if (fault) {
    // The change may lack a name that the task asks for, or have broken what a pin uses. The arbiter tells which.
    const mayBlameChange = isPin ? !base?.fault : fault.kind === "not_loaded";
    const dropped = mayBlameChange ? undefined : FAULTS[fault.kind];
    const cause = fault.kind === "hangs" && dropped ? undefined : "load";
    const message = fault.kind === "hangs" ? `It was still running at the time limit.\n${fault.output}` : fault.output;
    return [{ id: path, status: "failed", message, cause, redOnBase: false, dropped }];
  }
  return (head?.tests ?? []).map((test: TestResult) => {
    const redOnBase = !passesIn(base, test.id);
    if (test.status === "skipped") return { ...test, redOnBase, dropped: "it is skipped" };
    return { ...test, redOnBase, dropped: isPin && redOnBase ? "it fails on the base" : undefined };
  });
}
