import type { TestResult } from "forge-agent";
import { parseJson } from "#kit";

/** One line of `go test -json`. */
interface Event {
  Action?: string;
  Package?: string;
  ImportPath?: string;
  FailedBuild?: string;
  Test?: string;
  Output?: string;
  Elapsed?: number;
}

export interface GoTest {
  /** Absent if the process ended before the test did. */
  status?: TestResult["status"];
  /** It is waiting for its turn among the parallel tests. */
  paused?: boolean;
  seconds?: number;
  output: string;
}

/** What one test binary reported. */
export interface PackageRun {
  path: string;
  status?: TestResult["status"];
  tests: Map<string, GoTest>;
  output: string;
  /** Its `testing` package printed the last word, PASS or FAIL. A panic or an exit comes before that. */
  finished: boolean;
  /** What didn't compile: the product's code, or only tests. */
  buildFailure?: "code" | "tests";
}

export interface Events {
  packages: PackageRun[];
  /** What a person would have seen, without the tests that passed. */
  text: string;
}

const STATUSES: Record<string, TestResult["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };
const BUILD_FAILED = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/;

const eventOf = (line: string) => (line.startsWith("{") ? (parseJson(line) as Event | undefined) : undefined);

/** The package that a line says failed to build. Before Go 1.24 such a line is plain text. */
function packageThatFailedToBuild(line: string, event: Event | undefined): string | undefined {
  if (event?.Test) return undefined;
  return (event ? (event.Output ?? "") : line).match(BUILD_FAILED)?.[1];
}

function whatFailedToBuild(failedBuild: string, output: string): "code" | "tests" {
  // The product's code is compiled again with its tests, and may fail there first.
  if (failedBuild.includes(" [") && /\.go:\d/.test(output) && !/_test\.go|^# \[/m.test(output)) return "code";
  return /[ ]\[|\.test$/.test(failedBuild) || output.includes("_test.go:") ? "tests" : "code";
}

function applyPackageEvent(run: PackageRun, event: Event, buildOutputs: ReadonlyMap<string, string>): void {
  const { Action = "", FailedBuild, Output = "" } = event;
  run.output += Output;
  run.status = STATUSES[Action] ?? run.status;
  run.finished ||= Output === "PASS\n" || Output === "FAIL\n";
  if (!FailedBuild) return;
  run.output = `${buildOutputs.get(FailedBuild) ?? ""}${run.output}`;
  run.buildFailure = whatFailedToBuild(FailedBuild, run.output);
}

function applyTestEvent(run: PackageRun, name: string, { Action = "", Elapsed, Output = "" }: Event): void {
  const test = run.tests.get(name) ?? { output: "" };
  run.tests.set(name, test);
  if (!/^\s*(=== [A-Z]+ |--- (PASS|FAIL|SKIP): )/.test(Output)) test.output += Output;
  if (Action === "pause" || Action === "cont") test.paused = Action === "pause";
  test.seconds = Elapsed || undefined;
  // Under -count or -cpu a test runs several times, and any failure counts.
  if (test.status !== "failed") test.status = Action === "run" ? undefined : (STATUSES[Action] ?? test.status);
}

/** A package's output, and that of its tests which neither passed nor were skipped. */
function failureText({ tests, output }: PackageRun): string {
  const unsuccessful = [...tests].filter(([, { status }]) => status !== "passed" && status !== "skipped");
  return unsuccessful.map(([name, test]) => `${name}:\n${test.output}`).join("") + output;
}

export function readEvents(log: string): Events {
  const packages = new Map<string, PackageRun>();
  const packageAt = (path: string): PackageRun => {
    const run = packages.get(path) ?? { path, tests: new Map(), output: "", finished: false };
    packages.set(path, run);
    return run;
  };
  const buildOutputs = new Map<string, string>();
  let plainText = "";
  for (const line of log.split("\n")) {
    const event = eventOf(line);
    const broken = packageThatFailedToBuild(line, event);
    if (broken) Object.assign(packageAt(broken), { status: "failed", buildFailure: "tests" });
    if (!event) {
      if (line) plainText += `${line}\n`;
      continue;
    }
    const { Package, ImportPath, Test, Output = "" } = event;
    if (ImportPath) buildOutputs.set(ImportPath, (buildOutputs.get(ImportPath) ?? "") + Output);
    if (Package && Test) applyTestEvent(packageAt(Package), Test, event);
    else if (Package) applyPackageEvent(packageAt(Package), event, buildOutputs);
  }
  const runs = [...packages.values()];
  const text = plainText + runs.map(failureText).join("");
  // Before Go 1.24 the compiler's errors are plain text too.
  for (const run of runs) if (run.buildFailure && buildOutputs.size === 0) run.output = plainText + run.output;
  return { packages: runs, text };
}

export type Outcome = Omit<TestResult, "id" | "file" | "line"> & { name?: string };

/**
 * A result for each test, and a nameless one for the package if it failed and no test did. If the process died and no
 * test failed, the tests that were running count as failed.
 */
export function outcomesOf({ tests, status, output, finished, buildFailure }: PackageRun): Outcome[] {
  const panicked = [...tests.values()].some((test) => test.status === "failed" && /^panic: /m.test(test.output));
  const outcomes = [...tests].flatMap(([name, test]): Outcome[] => {
    const message = (test.status !== "passed" && test.output) || undefined;
    if (test.status) return [{ name, status: test.status, message, seconds: test.seconds }];
    // A benchmark that succeeds gets no status.
    if (test.paused || panicked || (finished && name.startsWith("Benchmark"))) return [];
    return [{ name, status: "failed", message: `The test process ended during this test.\n${test.output}` }];
  });
  if ((status === "failed" || buildFailure) && outcomes.every((outcome) => outcome.status !== "failed"))
    outcomes.push({ status: "failed", cause: "load", message: output });
  return outcomes;
}
