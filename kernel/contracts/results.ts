import type { TestResult } from "./toolchain.js";

/** The result of testing one project in one tree. Only the state `ran` has a complete report. */
export interface Run {
  part: string;
  state: "ran" | "setup_failed" | "build_failed" | "crashed" | "hung";
  tests: TestResult[];
  exitCode: number | null;
  failedBesides?: boolean;
  output: string;
  /** The project's tracked files that a whole run changed. */
  rewrote?: string[];
}

/** A run of marked code. */
export interface Trace {
  run: Run;
  /** The ids of the markers that ran. */
  marks: string[];
}

/** How the tests of the head differ from those of the base. */
export interface Comparison {
  /** Failing on the head, and not preexisting. */
  broken: { test: TestResult; isNew: boolean }[];
  /** Ran at the base, and is now absent or skipped. */
  lost: { test: TestResult; now?: TestResult }[];
  preexisting: TestResult[];
  /** Failed at the base and passes on the head, each under its id at the base and on the head. */
  fixed: { before: TestResult; now: TestResult }[];
  added: TestResult[];
  /** The new id of each test that only moved, by its old one. */
  successors: Record<string, string>;
}

/** The clean run of a change, compared with the baseline. */
export interface Results {
  base: Run;
  head: Run;
  comparison: Comparison;
  /** The same under the head's own test command, where the change alters it. */
  ownCommand?: { head: Run; comparison: Comparison };
  /** No test is broken, and the change holds code that tests can run. */
  isSound: boolean;
}

/** Runs of both sides that hold only the tests which can reach a change. */
export interface PartialRuns {
  base: Run;
  head: Run;
  /** How many other tests the base has. */
  leftOut: number;
}
