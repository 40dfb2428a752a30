import type { Run, TestResult } from "forge-agent";
import { isWithin } from "#kernel";

/** The failure to load that kept a test from running, if there was one. */
export const loadFailureOf = (run: Run, test: TestResult): TestResult | undefined =>
  run.tests.find((load) => load.cause === "load" && isWithin(test, load));
