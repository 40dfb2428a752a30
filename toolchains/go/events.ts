import type { TestResult } from "forge-agent";
import { parseJson } from "forge-agent/kit";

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

export function readEvents(log: string): Events {
  const packages = new Map<string, PackageRun>();
  const builds = new Map<string, string>();
  const packageAt = (path: string): PackageRun =>
    packages.get(path) ??
    (packages.set(path, { path, tests: new Map(), output: "", finished: false }).get(path) as PackageRun);
  let plainText = "";
  for (const line of log.split("\n")) {
    const event = eventOf(line);
    const { Action = "", Package, ImportPath, FailedBuild, Test, Elapsed, Output = "" } = event ?? {};
    // Before Go 1.24 the compiler's errors, and the line that names the package, are plain text.
    const buildFailure = (event ? (Test ? "" : Output) : line).match(BUILD_FAILED)?.[1];
    if (buildFailure) Object.assign(packageAt(buildFailure), { status: "failed", buildFailure: "tests" });
    if (!event && line) plainText += `${line}\n`;
    if (ImportPath) builds.set(ImportPath, (builds.get(ImportPath) ?? "") + Output);
    if (!Package) continue;
    const run = packageAt(Package);
    if (!Test) {
      run.output += Output;
      run.status = STATUSES[Action] ?? run.status;
      run.finished ||= Output === "PASS\n" || Output === "FAIL\n";
      if (FailedBuild) run.output = `${builds.get(FailedBuild) ?? ""}${run.output}`;
      if (FailedBuild)
        run.buildFailure = /[ ]\[|\.test$/.test(FailedBuild) || run.output.includes("_test.go:") ? "tests" : "code";
      // The product's code is compiled again with its tests, and may fail there first.
      if (FailedBuild?.includes(" [") && /\.go:\d/.test(run.output) && !/_test\.go|^# \[/m.test(run.output))
        run.buildFailure = "code";
      continue;
    }
    const test = run.tests.get(Test) ?? { output: "" };
    run.tests.set(Test, test);
    if (!/^\s*(=== [A-Z]+ |--- (PASS|FAIL|SKIP): )/.test(Output)) test.output += Output;
    if (Action === "pause" || Action === "cont") test.paused = Action === "pause";
    test.seconds = Elapsed || undefined;
    // Under -count or -cpu a test runs several times, and one failure is a failure.
    if (test.status !== "failed") test.status = Action === "run" ? undefined : (STATUSES[Action] ?? test.status);
  }
  const runs = [...packages.values()];
  const messages = runs.flatMap(({ tests, output }) => [
    ...[...tests].flatMap(([name, test]) =>
      test.status === "passed" || test.status === "skipped" ? [] : `${name}:\n${test.output}`,
    ),
    output,
  ]);
  for (const run of runs) if (run.buildFailure && builds.size === 0) run.output = plainText + run.output;
  return { packages: runs, text: plainText + messages.join("") };
}

export type Outcome = Omit<TestResult, "id" | "file" | "line"> & { name?: string };

/**
 * A result for each test, and a nameless one for the package if it failed and no test did. If the process died and no
 * test failed, the tests that were running count as failed.
 */
export function outcomesOf({ tests, status, output, buildFailure }: PackageRun): Outcome[] {
  const panicked = [...tests.values()].some((test) => test.status === "failed" && /^panic: /m.test(test.output));
  const outcomes = [...tests].flatMap(([name, test]): Outcome[] => {
    const message = (test.status !== "passed" && test.output) || undefined;
    if (test.status) return [{ name, status: test.status, message, seconds: test.seconds }];
    if (test.paused || panicked) return [];
    return [{ name, status: "failed", message: `The test process ended during this test.\n${test.output}` }];
  });
  if ((status === "failed" || buildFailure) && outcomes.every((outcome) => outcome.status !== "failed"))
    outcomes.push({ status: "failed", cause: "load", message: output });
  return outcomes;
}
