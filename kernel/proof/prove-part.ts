import { allEnded } from "../process/deadline.js";
import type { Finding } from "../schema/receipt.js";
import { runAffected } from "./affected.js";
import { baselineFor, findFlaky, nothingShown } from "./baseline.js";
import { brokenFinding, type Comparison, compare, judgeExit, judgeRun, lostFinding } from "./compare.js";
import { examine } from "./examine.js";
import { judgeOriginals, judgeRewrites, runOriginalDocuments, runOriginals } from "./originals.js";
import { type Red, redToGreen, runOnBase } from "./red-to-green.js";
import type { Run } from "./suite.js";
import type { TestResult } from "./toolchain.js";
import { byId, changedPaths, finding, type Trial } from "./trial.js";
import { springTripwire } from "./tripwire.js";

export interface PartProof {
  findings: Finding[];
  tools: Record<string, string>;
  /** Absent where the tests gave no complete report. */
  tests?: TestResult[];
  /** How many were left to the proof of the epic's combined tree. */
  leftOut?: number;
  /** No test is broken, and the change holds code that tests can run. */
  isSound?: boolean;
  red: Red[];
  forgiven: string[];
  flaky: string[];
}

/** Proves one project: the kernel's own steps, and beside them those of plugins. */
export async function provePart(trial: Trial): Promise<PartProof> {
  const testing = judgeTests(trial, await trial.suite.tools(trial.change.head.id));
  const sound = testing.then(
    ({ isSound, tests }) => (isSound ? tests : undefined),
    () => undefined,
  );
  const [proof, further] = await allEnded([testing, examine(trial, sound)]);
  return { ...proof, findings: [...proof.findings, ...further] };
}

/** The steps that run the tests. The whole suite runs once; the rest take only the affected tests. */
async function judgeTests(trial: Trial, tools: Record<string, string>): Promise<PartProof> {
  const { suite, change } = trial;
  const findings: Finding[] = [];

  // The clean run, the baseline, the original tests and the new tests on the old code, side by side.
  const affected = trial.whole ? undefined : await runAffected(trial);
  const running = affected ? Promise.resolve(affected.head) : suite.run(change.head.id);
  const altered = await withNewCommand(trial);
  const [base, underOldCommand, underNewCommand, originals, onBase] = await allEnded([
    affected?.base ?? baselineFor(trial, tools, running),
    running,
    altered?.suite.run(change.head.id),
    runOriginals(trial),
    trial.whole ? runOnBase(altered ?? trial, suite.stored(change.base.id, tools).get()) : undefined,
  ]);
  const sources = changedPaths(trial, "code", "test");
  const faultOf = (run: Run) => judgeRun(base, run, sources);
  const runnerReplaced = underNewCommand && faultOf(underOldCommand) && !faultOf(underNewCommand);
  const head = runnerReplaced ? underNewCommand : underOldCommand;
  if (runnerReplaced)
    findings.push(
      finding(
        "test_command_changed",
        "review",
        "The base's test command no longer works, so only the change's own was run. Check that it demands as much.",
      ),
    );
  const unusable = faultOf(head) ?? (underNewCommand && faultOf(underNewCommand));
  if (unusable) return { findings: [unusable, ...findings], tools, red: [], forgiven: [], flaky: [] };

  // Test by test against the baseline.
  const comparison = await compareWithMoves(trial, base, head);
  const flaky = runnerReplaced ? { ids: [], findings: [] } : await findFlaky(trial, comparison);
  const comparisons = [
    comparison,
    ...(underNewCommand && !runnerReplaced ? [await compareWithMoves(trial, base, underNewCommand)] : []),
  ];
  for (const { broken, lost } of comparisons) {
    findings.push(...broken.filter(({ test }) => !flaky.ids.includes(test.id)).map(brokenFinding));
    findings.push(...lost.filter(({ test }) => !trial.allows(test.file)).map(lostFinding));
  }
  findings.push(...flaky.findings, ...(flaky.ids.length > 0 ? [] : judgeExit(base, head, comparison)));
  const silence = await nothingShown(trial, base, head);
  if (silence) findings.push(silence);
  else if (head.tests.length === 0) trial.notChecked.push({ what: "tests", why: "the project has none" });

  // The original tests against the new code, and then red to green.
  const restored = [originals, await runOriginalDocuments(trial, base)].filter((one) => one !== undefined);
  const judged = await allEnded(restored.map((one) => judgeOriginals(trial, one, base, head, comparison)));
  findings.push(...judged.flatMap((one) => one.findings), ...judgeRewrites(trial, base, head));
  const unmended = comparison.mended
    .filter(({ before }) => judged.some(({ failing }) => failing.has(before.id)))
    .map(({ now }) => now.id);
  const red = redToGreen(base, underNewCommand ?? head, comparisons.at(-1) ?? comparison, onBase).filter(
    ({ test }) => !unmended.includes(test.id),
  );

  // The tripwire adds nothing to a change that is already broken, or that holds no code.
  const holdsCode = changedPaths(trial, "code", "test", "runner", "lock").length > 0;
  const isSound = comparison.broken.length === 0 && !silence && holdsCode && head.tests.length > 0;
  if (isSound) {
    // The last of a file first: its copy comes after whatever the others did.
    const fresh = [...red.map(({ test }) => test).reverse(), ...comparison.added.toReversed()];
    findings.push(...(await springTripwire(altered ?? trial, { base, head, fresh })));
  }

  if (affected) trial.notChecked.push({ what: "tests that can't reach it", why: "the epic's own proof runs them" });
  else {
    if (silence) suite.stored(change.base.id, tools).drop();
    else if (base.state === "ran") suite.stored(change.base.id, tools).set(base);
    // This head is the likeliest next base.
    if (!underNewCommand && findings.every(({ severity }) => severity === "note") && flaky.ids.length === 0)
      suite.stored(change.head.id, tools).set(head);
  }

  const own = byId(head);
  const tests = [...head.tests, ...(underNewCommand?.tests ?? []).filter(({ id }) => !own.has(id))];
  const forgiven = comparison.forgiven.map(({ id }) => id);
  return { findings, tools, tests, leftOut: affected?.leftOut, isSound, red, forgiven, flaky: flaky.ids };
}

/** Where the change alters the test command, the new one is run too. */
async function withNewCommand(trial: Trial): Promise<Trial | undefined> {
  const { toolchain, commands, overridden } = trial.suite.part;
  const altered = { ...(await toolchain.commands(trial.change.head)), ...overridden };
  return altered.test && altered.test !== commands.test
    ? { ...trial, suite: trial.suite.withCommands(altered) }
    : undefined;
}

async function compareWithMoves({ suite, change, reading }: Trial, base: Run, head: Run): Promise<Comparison> {
  const plain = compare(base, head);
  const gone = plain.lost.filter(({ now }) => !now).map(({ test }) => test);
  if (gone.length === 0 || plain.added.length === 0) return plain;
  return compare(base, head, await suite.part.toolchain.successors?.(change, gone, plain.added, reading));
}
