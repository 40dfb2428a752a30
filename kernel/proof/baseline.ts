import type { Comparison, Run } from "../contracts/results.js";
import type { TestResult } from "../contracts/toolchain.js";
import type { Change } from "../git/change.js";
import { relativeTo } from "../git/tree.js";
import { settleAll } from "../process/deadline.js";
import { type Finding, finding } from "../schema/receipt.js";
import type { ProofContext } from "./context.js";
import { aboutTest, byId, changedPaths } from "./results.js";
import type { Suite } from "./suite.js";

/**
 * Returns the base's test results. A stored run is used if there is one. Where the head disagrees with it, the tests
 * in doubt are run on the base again.
 */
export async function resolveBaseline(
  { suite, change }: Pick<ProofContext, "suite" | "change">,
  tools: Record<string, string>,
  headRun: Promise<Run>,
): Promise<Run> {
  const tree = change.base.id;
  const stored = suite.stored(tree, tools).get();
  const [base, head] = await settleAll([stored ?? runWithRetry(suite, tree), headRun]);
  // The machine may be why the head gave no report, and only a new run of the base can show that.
  if (head.state !== "ran") return stored ? runWithRetry(suite, tree) : base;
  if (base.state !== "ran") return base;

  const doubtful = stored ? findPossiblyStale(base, head, change) : findPossiblyFlaky(base, head);
  if (doubtful.length === 0) return base;
  const alone = byId(await suite.run(tree, { tests: doubtful }, 2));
  if (doubtful.every(({ id, status }) => alone.get(id)?.status === status)) return base;

  // Running alone may be what changed the result, so the whole suite decides.
  const whole = await suite.run(tree, undefined, 3);
  if (whole.state !== "ran") return base;
  if (stored) return whole;
  // A test that passed in either of the two new runs counts as passing.
  const first = byId(base);
  const tests = whole.tests.map(
    (test): TestResult => (first.get(test.id)?.status === "passed" ? { ...test, status: "passed" } : test),
  );
  return { ...whole, tests };
}

/** Tries once more after anything but a complete run or a failed build. */
async function runWithRetry(suite: Suite, tree: string): Promise<Run> {
  const first = await suite.run(tree);
  return first.state === "ran" || first.state === "build_failed" ? first : suite.run(tree, undefined, 1);
}

/** A stored result may date from when a service was up, or down. */
function findPossiblyStale(stored: Run, head: Run, change: Change): TestResult[] {
  const onHead = byId(head);
  const changed = new Set(change.files.map(({ path }) => path));
  return stored.tests.filter(({ id, status, file = "" }) => {
    const now = onHead.get(id)?.status;
    if (status === "passed") return now !== undefined && now !== "passed";
    return status === "failed" || now !== "skipped" || changed.has(file);
  });
}

/** A failure that went away may be a flake, and no fix. */
function findPossiblyFlaky(base: Run, head: Run): TestResult[] {
  const onHead = byId(head);
  return base.tests.filter(({ id, status }) => status === "failed" && onHead.get(id)?.status === "passed");
}

/**
 * Reruns the broken tests, first alone and then in the whole suite. Those that pass both times are removed from
 * `comparison.broken`.
 */
export async function findFlaky(
  { suite, change }: Pick<ProofContext, "suite" | "change">,
  comparison: Comparison,
): Promise<{ ids: string[]; findings: Finding[]; rerun?: Run }> {
  let flaky = comparison.broken;
  let rerun: Run | undefined;
  for (const round of [1, 2]) {
    if (flaky.length === 0) break;
    const only = round === 1 ? { tests: flaky.map(({ test }) => test) } : undefined;
    rerun = await suite.run(change.head.id, only, round);
    const again = byId(rerun);
    flaky = flaky.filter(({ test }) => again.get(test.id)?.status === "passed");
  }
  comparison.broken = comparison.broken.filter((broken) => !flaky.includes(broken));
  return {
    ids: flaky.map(({ test }) => test.id),
    findings: flaky.map(flakyFinding),
    rerun: flaky.length > 0 ? rerun : undefined,
  };
}

function flakyFinding({ test, isNew }: Comparison["broken"][number]): Finding {
  const what = isNew
    ? `The new test ${test.id} failed, then passed twice.`
    : `${test.id} failed, then passed twice, so it counts as no proof.`;
  return finding("flaky", isNew ? "review" : "note", `${what} Make the test deterministic.`, aboutTest(test));
}

/** Returns a finding if the changed code never builds, or if every old test that reaches the changed code fails or is skipped on both sides. */
export async function findNoEvidence(context: ProofContext, base: Run, head: Run): Promise<Finding | undefined> {
  const paths = changedPaths(context.change, context.suite.project.toolchain, "code");
  const now = byId(head);
  const neverPasses = ({ id, status }: Run["tests"][number]) =>
    status !== "passed" && (now.get(id)?.status ?? "passed") !== "passed";
  if (paths.length === 0 || !base.tests.some(neverPasses)) return undefined;
  const unbuilt = head.tests.find(
    ({ unbuilt }) => unbuilt !== undefined && paths.some((path) => relativeTo(unbuilt, path) !== undefined),
  );
  if (unbuilt && byId(base).get(unbuilt.id)?.status === "failed") {
    const message = `${unbuilt.unbuilt} doesn't build here, with or without the change, so nothing was shown about the change to it.`;
    return finding("nothing_shown", "unknown", message, aboutTest(unbuilt));
  }
  const files = await context.suite.project.toolchain.reach?.(context.change.head, paths, context.reading);
  const reaching = base.tests.filter(
    ({ file, unbuilt }) => unbuilt === undefined && (!files || file === undefined || files.includes(file)),
  );
  const [first] = reaching;
  if (!first || !reaching.every(neverPasses)) return undefined;
  const message = `Every old test that reaches this change (${reaching.length}, such as ${first.id}) fails or is skipped, with or without it, so nothing was shown. Start what they need, or set project.services. If the change is meant to make them pass, name one in must_pass.`;
  return finding("nothing_shown", "unknown", message, aboutTest(now.get(first.id) ?? first));
}
