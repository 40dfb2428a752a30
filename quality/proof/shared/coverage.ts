import type { Examination, Run, TestResult } from "forge-agent";
import { describeRun } from "#kernel";
import type { Marker } from "#shared";
import type { MarkedCode } from "./marked-code.js";
import { needsTests } from "./needs-tests.js";
import { inFiles } from "./slow-tests.js";
import { runStubbed } from "./stubbed-run.js";
import { type HeadTests, isQuick, quickestOf, select } from "./test-batches.js";

/** Which markers the tests reach. */
export interface Coverage {
  /** The markers that no passing test reached. */
  missed: Marker[];
  /** The ids of the markers that the tests which fail on both sides reached. */
  reachedByFailing: string[];
  /** Why `missed` can't be relied on. */
  problem?: string;
  /** Failing tests ran along with passing ones, so some code may wrongly count as executed. */
  isMixed: boolean;
}

/** Says how a run of marked code differs from the clean run, if it does. */
function findDifference(run: Run, asked: TestResult[], { all }: HeadTests): string | undefined {
  if (run.state !== "ran") return `with markers in its code, the project ${describeRun(run)}`;
  const failedBefore = new Set(all.filter(({ status }) => status === "failed").map(({ id }) => id));
  const wanted = new Set(asked.map(({ id }) => id));
  const changed = run.tests.find(({ id, status }) =>
    status === "failed" ? !failedBefore.has(id) : status === "skipped" && wanted.has(id),
  );
  if (changed) return `${changed.id} doesn't pass with markers in the code, or without the other tests`;
  return run.tests.length === 0 ? "the runner ran no test on the marked code" : undefined;
}

/** Runs batches of passing tests on the marked code, and keeps track of what they have not reached. */
class Tracer {
  readonly coverage: Coverage;
  private readonly ran = new Set<string>();

  constructor(
    private readonly examination: Examination,
    private readonly code: MarkedCode,
    private readonly tests: HeadTests,
  ) {
    this.coverage = { missed: code.markers, reachedByFailing: [], isMixed: false };
  }

  get isDone(): boolean {
    return this.coverage.missed.length === 0 || this.coverage.problem !== undefined;
  }

  notYetRun(tests: TestResult[]): TestResult[] {
    return tests.filter(({ id }) => !this.ran.has(id));
  }

  /** Those of `tests` that can reach a file with a missed marker. */
  async reaching(tests: TestResult[]): Promise<TestResult[]> {
    const { toolchain, change, reading } = this.examination;
    const paths = [...new Set(this.coverage.missed.map(({ file }) => file))];
    const files = await toolchain.reach?.(change.head, paths, reading);
    return files ? inFiles(tests, [...files, undefined]) : tests;
  }

  async run(tests: TestResult[]): Promise<void> {
    const batch = this.notYetRun(tests);
    if (this.isDone || batch.length === 0) return;
    const { run, marks } = await this.examination.trace({ edits: this.code.edits, only: select(batch, this.tests) });
    this.coverage.problem = findDifference(run, batch, this.tests);
    for (const { id } of [...batch, ...run.tests.filter(({ status }) => status === "passed")]) this.ran.add(id);
    const missed = this.coverage.missed.filter(({ id }) => !marks.includes(id));
    this.coverage.isMixed ||= missed.length < this.coverage.missed.length && ranFailingTest(run, this.tests);
    this.coverage.missed = missed;
  }
}

const ranFailingTest = (run: Run, { failing }: HeadTests): boolean =>
  run.tests.some(
    ({ id, status, cause }) => status === "failed" && cause !== "load" && failing.some((old) => old.id === id),
  );

/** Up to its first marker, the run with stubs is a run of the real code. So it can answer for a change with one marker. */
async function isShownByStubbedRun(examination: Examination, code: MarkedCode, tests: HeadTests): Promise<boolean> {
  const stubbed = code.markers.length === 1 ? await runStubbed(examination, code, tests) : undefined;
  return stubbed?.run.state === "ran" && stubbed.marks.length === 1 && !ranFailingTest(stubbed.run, tests);
}

/** Runs as few tests as it takes: the new ones first, and then others only for the markers that are still missed. */
export async function measureCoverage(examination: Examination, code: MarkedCode, tests: HeadTests): Promise<Coverage> {
  if (await isShownByStubbedRun(examination, code, tests)) return { missed: [], reachedByFailing: [], isMixed: false };
  const tracer = new Tracer(examination, code, tests);
  const { coverage } = tracer;
  const affected = async () => (tracer.isDone ? [] : tracer.reaching(tracer.notYetRun(tests.passing)));

  await tracer.run(isQuick(tests.passing, tests) ? tests.passing : tests.fresh);
  await tracer.run(quickestOf(await affected(), tests));
  await tracer.run(await affected());

  // A test may reach the code in a way that no import shows, so all of them run before anything is held.
  const { kind } = examination.demands;
  const missedFunctions = () => coverage.missed.flatMap(({ starts }) => (starts && !starts.exemption ? starts : []));
  if (needsTests(kind) && missedFunctions().some(({ isNew, isSeam }) => isNew && !isSeam))
    await tracer.run(tests.passing);

  const failing = tracer.isDone || missedFunctions().length === 0 ? [] : await tracer.reaching(tests.failing);
  if (failing.length === 0) return coverage;
  const { marks } = await examination.trace({ edits: code.edits, only: select(failing, tests) });
  if (coverage.missed.some(({ id }) => marks.includes(id))) await tracer.run(tests.passing);
  return { ...coverage, reachedByFailing: marks };
}
