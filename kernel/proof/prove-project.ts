import type { Comparison, PartialRuns, Results, Run } from "../contracts/results.js";
import type { TestResult } from "../contracts/toolchain.js";
import { settleAll } from "../process/deadline.js";
import { type Finding, finding } from "../schema/receipt.js";
import { findFlaky, findNoEvidence, resolveBaseline } from "./baseline.js";
import { brokenFinding, compare, judgeExit, judgeRun } from "./compare.js";
import type { ProofContext } from "./context.js";
import { createExamination, examine } from "./examine.js";
import { byId, changedPaths } from "./results.js";
import { findSetupFaults } from "./setup-faults.js";
import type { Suite } from "./suite.js";

export interface ProjectProof {
  findings: Finding[];
  tools: Record<string, string>;
  /** Absent where the tests gave no complete report. */
  tests?: TestResult[];
  /** How many tests were skipped here, because the epic's own proof runs them. */
  leftOut: number;
  testsAtBase: number;
  preexisting: string[];
  flaky: string[];
}

interface Runs {
  base: Run;
  head: Run;
  /** The head under its own test command, where the change alters it. */
  underOwnCommand?: Run;
}

interface Judged {
  findings: Finding[];
  flaky: string[];
  /** Absent where the head's run can't be compared with the base's. */
  results?: Results;
}

/** Proves one project. It compares the clean run with the baseline, and runs the `examine` taps at the same time. */
export async function proveProject(context: ProofContext): Promise<ProjectProof> {
  const { suite, change, whole } = context;
  const tools = await suite.tools(change.head.id);
  const ownCommand = await suiteUnderOwnCommand(context);

  const partial = whole ? undefined : await runAffectedTests(context, tools);
  const running = runBothSides(context, tools, ownCommand, partial);
  const judging = running.then((runs) => judge(context, runs));
  const results = judging.then(
    (judged) => judged.results,
    () => undefined,
  );
  const [{ base }, judged, further] = await settleAll([
    running,
    judging,
    examine(context, createExamination(context, { tools, ownCommand, results })),
  ]);
  const findings = [...judged.findings, ...further];

  if (partial) context.notChecked.push({ what: "tests that can't reach it", why: "the epic's own proof runs them" });
  else if (judged.results) storeBaselines(context, tools, { ...judged, findings }, judged.results);
  const leftOut = partial?.leftOut ?? 0;
  return {
    findings,
    tools,
    tests: judged.results && testsOf(judged.results),
    leftOut,
    testsAtBase: base.tests.length + leftOut,
    preexisting: judged.results?.comparison.preexisting.map(({ id }) => id) ?? [],
    flaky: judged.flaky,
  };
}

/** Lets the `affected-tests` service run only some tests. Resolves to undefined if the whole suite must run. */
async function runAffectedTests(
  context: ProofContext,
  tools: Record<string, string>,
): Promise<PartialRuns | undefined> {
  const runSome = await context.host.useIfProvided("affected-tests");
  return runSome?.(createExamination(context, { tools, results: Promise.resolve(undefined) }));
}

/** Returns a suite under the head's test command, if the change alters that command. */
async function suiteUnderOwnCommand({ suite, change }: ProofContext): Promise<Suite | undefined> {
  const { toolchain, commands, overridden } = suite.project;
  const own = { ...(await toolchain.commands?.(change.head)), ...overridden };
  return own.test && own.test !== commands.test ? suite.withCommands(own) : undefined;
}

async function runBothSides(
  context: ProofContext,
  tools: Record<string, string>,
  ownCommand?: Suite,
  partial?: PartialRuns,
): Promise<Runs> {
  const tree = context.change.head.id;
  const headRun = partial ? Promise.resolve(partial.head) : context.suite.run(tree);
  const [base, head, underOwnCommand] = await settleAll([
    partial?.base ?? resolveBaseline(context, tools, headRun),
    headRun,
    ownCommand?.run(tree),
  ]);
  return { base, head, underOwnCommand };
}

/** Decides which of the head's runs can be used, and has them compared with the base's. */
async function judge(context: ProofContext, runs: Runs): Promise<Judged> {
  const { base, head, underOwnCommand } = runs;
  const sources = changedPaths(context.change, context.suite.project.toolchain, "code", "test");
  const fault = judgeRun(base, head, sources);
  const ownFault = underOwnCommand && judgeRun(base, underOwnCommand, sources);

  if (fault && underOwnCommand && !ownFault) {
    const judged = await compareRuns(context, { base, head: underOwnCommand }, { rerun: false });
    const message =
      "The base's test command no longer works, so only the change's own was run. Check that it demands as much.";
    return { ...judged, findings: [finding("test_command_changed", "review", message), ...judged.findings] };
  }
  const unusable = fault ?? ownFault;
  return unusable ? { findings: [unusable], flaky: [] } : compareRuns(context, runs, { rerun: true });
}

/** Compares the runs test by test. With `rerun`, a failing test is run again to see whether it is flaky. */
async function compareRuns(context: ProofContext, runs: Runs, { rerun }: { rerun: boolean }): Promise<Judged> {
  const { base, head, underOwnCommand } = runs;
  const comparison = await compareWithMoves(context, base, head);
  const flaky = rerun ? await findFlaky(context, comparison) : { ids: [], findings: [], rerun: undefined };
  const ownCommand = underOwnCommand && {
    head: underOwnCommand,
    comparison: await compareWithMoves(context, base, underOwnCommand),
  };
  const changedCode = changedPaths(context.change, context.suite.project.toolchain, "code");
  const setupFaults = findSetupFaults(comparison, changedCode);
  const broken = [...comparison.broken, ...(ownCommand?.comparison.broken ?? [])];
  const findings = [
    ...broken.filter(({ test }) => !flaky.ids.includes(test.id)).map(brokenFinding),
    ...flaky.findings,
    ...setupFaults,
    // A flaky failure explains any exit code, so that is read from the run in which the test passed.
    ...(flaky.rerun ? judgeRerun(base, flaky.rerun, comparison) : judgeExit(base, head, comparison)),
  ];

  const noEvidence = await findNoEvidence(context, base, head);
  if (noEvidence) findings.push(noEvidence);

  const code = changedPaths(context.change, context.suite.project.toolchain, "code", "test", "runner", "lock");
  const isSound = comparison.broken.length === 0 && !noEvidence && code.length > 0 && head.tests.length > 0;
  return { findings, flaky: flaky.ids, results: { base, head, comparison, ownCommand, isSound } };
}

function judgeRerun(base: Run, rerun: Run, comparison: Comparison): Finding[] {
  const fault = judgeRun(base, rerun, []);
  return fault ? [fault] : judgeExit(base, rerun, comparison);
}

async function compareWithMoves({ suite, change, reading }: ProofContext, base: Run, head: Run): Promise<Comparison> {
  const plain = compare(base, head);
  const gone = plain.lost.filter(({ now }) => !now).map(({ test }) => test);
  if (gone.length === 0 || plain.added.length === 0) return plain;
  return compare(base, head, await suite.project.toolchain.successors?.(change, gone, plain.added, reading));
}

/**
 * Caches the base's run, and a passing head's run as the next baseline. A run that showed nothing is dropped, since a
 * service may have been down.
 */
function storeBaselines(
  { suite, change }: ProofContext,
  tools: Record<string, string>,
  { findings, flaky }: Judged,
  { base, head, ownCommand }: Results,
): void {
  const stored = suite.stored(change.base.id, tools);
  if (findings.some(({ code }) => code === "nothing_shown")) stored.drop();
  else if (base.state === "ran") stored.set(base);
  const passes = findings.every(({ severity }) => severity === "note") && flaky.length === 0;
  if (passes && !ownCommand) suite.stored(change.head.id, tools).set(head);
}

function testsOf({ head, ownCommand }: Results): TestResult[] {
  const known = byId(head);
  return [...head.tests, ...(ownCommand?.head.tests ?? []).filter(({ id }) => !known.has(id))];
}
