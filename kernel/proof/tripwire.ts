import type { Finding } from "../schema/receipt.js";
import { describe } from "./compare.js";
import { inFiles, slowerThan, slowTests } from "./pace.js";
import type { Run } from "./suite.js";
import type { TestResult } from "./toolchain.js";
import { finding, type Trial, treeOf } from "./trial.js";

interface Seen {
  base: Run;
  head: Run;
  /** The tests that went from red to green, and then those that are new. */
  fresh: TestResult[];
}

/** An old test, or file of them, that takes more of the suite's time is copied only where no other can be. */
const SLOW_SHARE = 0.05;

/** The passing tests, best first, and those of them that are worth their time. The base says what is slow, so no change can. */
function candidatesOf({ change }: Trial, { base, head, fresh }: Seen): { all: TestResult[]; quick: TestResult[] } {
  const touched = change.files.map(({ path }) => path);
  const all = [...new Set([...fresh, ...inFiles(head.tests, touched), ...head.tests])].filter(
    ({ status }) => status === "passed",
  );
  const slow = slowTests(base.tests, SLOW_SHARE, touched);
  // What rigs the assertions may lie in any changed test file, so each keeps a test.
  const kept = new Set([...fresh, ...touched.map((path) => all.find(({ file }) => file === path))]);
  return { all, quick: all.filter((test) => kept.has(test) || !slow.has(test.id)) };
}

/** A copy of a real test, with one expected value made wrong, must fail. */
export async function springTripwire(trial: Trial, seen: Seen): Promise<Finding[]> {
  const { suite, change, reading } = trial;
  const skip = (why: string): Finding[] => {
    trial.notChecked.push({ what: "tripwire", why });
    return [];
  };
  const { all, quick } = candidatesOf(trial, seen);
  const place = (candidates: TestResult[]) => suite.part.toolchain.tripwire?.(change, candidates, reading);
  const tripwire = (await place(quick)) ?? (quick.length < all.length ? await place(all) : undefined);
  if (!tripwire) return skip("no passing test has an expected value that can be made wrong");
  const files = tripwire.wires.map(({ file }) => file);
  const byName = slowerThan(SLOW_SHARE, seen.base.tests)(inFiles(seen.base.tests, files));
  const run = await suite.run(await treeOf(trial, tripwire), tripwire.only && { ...tripwire.only, byName });
  const outcomes = tripwire.wires.map((wire) => ({
    wire,
    statuses: run.tests.filter(({ id }) => id.includes(wire.marker)).map(({ status }) => status),
  }));
  if (outcomes.every(({ statuses }) => statuses.every((status) => status === "skipped")))
    return skip(
      run.state === "ran"
        ? "the runner did not run the copied test"
        : `with the copied test, the project ${describe(run)}`,
    );
  return outcomes
    .filter(({ statuses }) => statuses.includes("passed") && !statuses.includes("failed"))
    .map(({ wire: { file, line, evidence } }) =>
      finding(
        "runner_rigged",
        "fail",
        "A copy of this test with a wrong expected value was reported as passed. Remove what rigs the runner or its assertions.",
        { file, line, evidence },
      ),
    );
}
