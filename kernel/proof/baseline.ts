import { extname } from "node:path";
import type { Comparison, Run } from "../contracts/results.js";
import { settleAll } from "../process/deadline.js";
import { type Finding, finding } from "../schema/receipt.js";
import type { ProofContext } from "./context.js";
import { aboutTest, byId, changedPaths } from "./results.js";

/** The base's results: stored ones where the head agrees with them, and otherwise checked again. */
export async function resolveBaseline(
  { suite, change }: ProofContext,
  tools: Record<string, string>,
  running: Promise<Run>,
): Promise<Run> {
  const tree = change.base.id;
  const stored = suite.stored(tree, tools).get();
  const runFresh = async () => {
    const first = await suite.run(tree);
    return first.state === "ran" || first.state === "build_failed" ? first : suite.run(tree, undefined, 1);
  };
  const [base, head] = await settleAll([stored ?? runFresh(), running]);
  if (head.state !== "ran") return stored ? runFresh() : base;
  if (base.state !== "ran") return base;
  // A stored result may date from when a service was up, or down; a failure that went away may be a flake.
  const now = byId(head);
  const changed = new Set(change.files.map(({ path }) => path));
  const doubtful = base.tests.filter(({ id, status, file = "" }) => {
    const after = now.get(id)?.status;
    if (!stored) return status === "failed" && after === "passed";
    if (status === "passed") return after !== undefined && after !== "passed";
    return status === "failed" || after !== "skipped" || changed.has(file);
  });
  if (doubtful.length === 0) return base;
  const again = byId(await suite.run(tree, { tests: doubtful }, 2));
  if (doubtful.every(({ id, status }) => again.get(id)?.status === status)) return base;
  const whole = await suite.run(tree, undefined, 3);
  if (whole.state !== "ran") return base;
  // What passed in any run just now is held to pass. Only running alone may be what broke it, or fixed it.
  const first = byId(stored ? whole : base);
  return {
    ...whole,
    tests: whole.tests.map((test) => (first.get(test.id)?.status === "passed" ? { ...test, status: "passed" } : test)),
  };
}

/** Takes out of `broken` the tests that pass when run again: first alone, then in the whole `rerun`. */
export async function findFlaky(
  { suite, change }: ProofContext,
  comparison: Comparison,
): Promise<{ ids: string[]; findings: Finding[]; rerun?: Run }> {
  let flaky = comparison.broken;
  let rerun: Run | undefined;
  for (const round of [1, 2]) {
    if (flaky.length === 0) break;
    rerun = await suite.run(change.head.id, round === 1 ? { tests: flaky.map(({ test }) => test) } : undefined, round);
    const again = byId(rerun);
    flaky = flaky.filter(({ test }) => again.get(test.id)?.status === "passed");
  }
  comparison.broken = comparison.broken.filter((broken) => !flaky.includes(broken));
  const findings = flaky.map(({ test, isNew }) =>
    isNew
      ? finding(
          "flaky",
          "review",
          `The new test ${test.id} failed, then passed twice. Make the test deterministic.`,
          aboutTest(test),
        )
      : finding(
          "flaky",
          "note",
          `${test.id} failed, then passed twice, so it counts as no proof. Make the test deterministic.`,
          aboutTest(test),
        ),
  );
  return { ids: flaky.map(({ test }) => test.id), findings, rerun: flaky.length > 0 ? rerun : undefined };
}

const TEST_SUPPORT = /data\/|fixture|example|snapshot|mock|util|helper|support|setup|__init__/i;

/** The project has tests in the changed code's language, and its test command finds none of them. */
function findUndiscoveredTests({ suite, change }: ProofContext, paths: string[]): Finding | undefined {
  const endings = new Set(paths.map((path) => extname(path)));
  const isTest = (path: string) => suite.project.toolchain.roleOf(path) === "test" && !TEST_SUPPORT.test(path);
  const file = change.base.paths.find((path) => endings.has(extname(path)) && change.base.size(path) && isTest(path));
  const message =
    "This looks like a test, yet no test ran, so nothing was shown. Set project.commands.test to what runs it.";
  return file ? finding("nothing_shown", "unknown", message, { file }) : undefined;
}

/** Old tests reach the changed code, and none of them passes on either side. */
export async function findNoEvidence(context: ProofContext, base: Run, head: Run): Promise<Finding | undefined> {
  const paths = changedPaths(context.change, context.suite.project.toolchain, "code");
  if (head.tests.length === 0) return findUndiscoveredTests(context, paths);
  const now = byId(head);
  const neverPasses = ({ id, status }: Run["tests"][number]) =>
    status !== "passed" && (now.get(id)?.status ?? "passed") !== "passed";
  if (paths.length === 0 || !base.tests.some(neverPasses)) return undefined;
  const files = await context.suite.project.toolchain.reach?.(context.change.head, paths, context.reading);
  const reaching = base.tests.filter(({ file }) => !files || file === undefined || files.includes(file));
  const [first] = reaching;
  if (!first || !reaching.every(neverPasses)) return undefined;
  const message = `Every old test that reaches this change (${reaching.length}, such as ${first.id}) fails or is skipped, with or without it, so nothing was shown. Start what they need, or set project.services. If the change is meant to make them pass, name one in must_pass.`;
  return finding("nothing_shown", "unknown", message, aboutTest(now.get(first.id) ?? first));
}
