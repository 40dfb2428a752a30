import { posix } from "node:path";
import type { Run } from "../contracts/results.js";
import type { Role, TestResult, Toolchain } from "../contracts/toolchain.js";
import type { Change } from "../git/change.js";
import type { Finding } from "../schema/receipt.js";

/** Returns a run's test results by their ids. */
export const byId = (run: Run): Map<string, TestResult> => new Map(run.tests.map((test) => [test.id, test]));

/** The fields of a finding that point at a test. */
export const aboutTest = ({ id, file, line, message }: TestResult): Partial<Finding> => ({
  test: id,
  file,
  line,
  evidence: message,
});

/** The changed files that have one of these roles. */
export const changedPaths = ({ files }: Change, toolchain: Toolchain, ...roles: Role[]): string[] =>
  files.map(({ path }) => path).filter((path) => roles.includes(toolchain.roleOf(path)));

/** Whether the runner's exit code matches its report. */
export const exitCodeAgrees = (run: Run): boolean =>
  (run.exitCode === 0) === run.tests.every(({ status }) => status !== "failed");

const STATES: Record<Run["state"], string> = {
  ran: "ran",
  setup_failed: "can't be set up",
  build_failed: "doesn't build",
  crashed: "ends its test run with no complete report",
  hung: "runs out of time in its tests",
};

/** Completes "The project …". */
export const describeRun = (run: Run): string => STATES[run.state];

/** Whether the output reports an error in a file. Compilers write the place as `file:12`, `file(12` or `file:[12`. */
export const blames = ({ output }: Pick<Run, "output">, path: string): boolean =>
  output
    .split(posix.basename(path))
    .slice(1)
    .some((rest) => /^[:(]\[?\d/.test(rest));

/** Whether a test belongs to the file or package that `load` stands for. */
export const isWithin = (test: TestResult, load: TestResult): boolean =>
  (load.file !== undefined && test.file === load.file) ||
  (test.id.startsWith(load.id) && /^[\s:.#>]/.test(test.id.slice(load.id.length)));

/** A test's id, or any text, as a receipt gives it for one of several projects. */
export const inProject = (project: string, text: string): string => (project === "." ? text : `${project}: ${text}`);
