// Which tests to run on marked code, and in which order, so that the fewest run.

import type { Examination, Selection, TestResult } from "forge-agent";
import type { Results } from "#kernel";
import { redTests } from "../red-to-green.js";
import { inFiles, slowerThan } from "./slow-tests.js";

/** A run that takes up to this share of the suite's time isn't worth splitting. */
const QUICK_SHARE = 0.1;
/** A test's own time leaves out that of loading its file, so files are counted too. */
const FEW_FILES = 4;

/** The tests of the head's clean run. */
export interface HeadTests {
  all: TestResult[];
  /** Flaky tests are among these, since they passed when they ran again. */
  passing: TestResult[];
  /** They fail with and without the change. */
  failing: TestResult[];
  /** The passing tests that the change adds, edits or fixes. */
  fresh: TestResult[];
}

async function findEditedTests({ change, toolchain, reading }: Examination, tests: TestResult[]) {
  const files = new Map(change.files.map((file) => [file.path, file]));
  const candidates = inFiles(tests, [...files.keys()]);
  if (candidates.length === 0 || !toolchain.locateTests) return candidates;
  const spans = await toolchain.locateTests(change, "head", candidates, reading);
  return candidates.filter(({ id }) => {
    const span = spans[id];
    const file = span && files.get(span.file);
    if (!span || !file?.after) return true;
    const [first = 0, last = 0] = [span.start, span.end].map((at) => file.after?.slice(0, at).split("\n").length);
    return file.changedLines.some((line) => first <= line && line <= last);
  });
}

export function headTests(examination: Examination, results: Results): Promise<HeadTests> {
  return examination.shared("head-tests", async () => {
    const { head, comparison } = results.ownCommand ?? results;
    const failing = new Set([...comparison.preexisting].map(({ id }) => id));
    const passing = head.tests.filter(({ id, status }) => status !== "skipped" && !failing.has(id));
    const red = (await redTests(examination)).map(({ test }) => test);
    const fresh = new Set([...red, ...comparison.added, ...(await findEditedTests(examination, passing))].map(idOf));
    return {
      all: head.tests,
      passing,
      failing: comparison.preexisting,
      fresh: passing.filter(({ id }) => fresh.has(id)),
    };
  });
}

const idOf = ({ id }: TestResult): string => id;
const countFiles = (tests: TestResult[]): number => new Set(tests.map(({ file }) => file)).size;

export const isQuick = (tests: TestResult[], { all }: HeadTests): boolean =>
  !slowerThan(QUICK_SHARE, all)(tests) && countFiles(tests) <= Math.max(FEW_FILES, QUICK_SHARE * countFiles(all));

/** As many of the fastest tests as make a quick run, and at least one. */
export function quickestOf(tests: TestResult[], head: HeadTests): TestResult[] {
  const sorted = tests.toSorted((a, b) => (a.seconds ?? 0) - (b.seconds ?? 0));
  let count = sorted.length;
  while (count > 1 && !isQuick(sorted.slice(0, count), head)) count = Math.floor(count / 2);
  return sorted.slice(0, count);
}

/** Selects tests by name if the others in their files are slow, or would run code that these don't. */
export function select(tests: TestResult[], { all }: HeadTests): Selection | undefined {
  if (tests.length === all.length) return undefined;
  const chosen = new Set(tests.map(idOf));
  const files = tests.map(({ file }) => file);
  const others = inFiles(all, files).filter(({ id }) => !chosen.has(id));
  return { tests, byName: others.some(({ status }) => status === "failed") || slowerThan(0, all)(others) };
}
