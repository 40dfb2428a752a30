import type { Finding } from "../schema/receipt.js";
import { describe } from "./compare.js";
import type { TestResult } from "./toolchain.js";
import { finding, type Trial, treeOf } from "./trial.js";

/** A copy of a real test, with one expected value made wrong, must fail. */
export async function springTripwire(trial: Trial, candidates: TestResult[]): Promise<Finding[]> {
  const { suite, change, reading } = trial;
  const skip = (why: string): Finding[] => {
    trial.notChecked.push({ what: "tripwire", why });
    return [];
  };
  const tripwire = await suite.part.toolchain.tripwire?.(change, candidates, reading);
  if (!tripwire) return skip("no passing test has an expected value that can be made wrong");
  const run = await suite.run(await treeOf(trial, tripwire), tripwire.only);
  const outcomes = tripwire.wires.map((wire) => ({
    wire,
    seen: run.tests.filter(({ id }) => id.includes(wire.marker)).map(({ status }) => status),
  }));
  if (outcomes.every(({ seen }) => seen.every((status) => status === "skipped")))
    return skip(
      run.state === "ran"
        ? "the runner did not run the copied test"
        : `with the copied test, the project ${describe(run)}`,
    );
  return outcomes
    .filter(({ seen }) => seen.includes("passed") && !seen.includes("failed"))
    .map(({ wire: { file, line, evidence } }) =>
      finding(
        "runner_rigged",
        "fail",
        "A copy of this test with a wrong expected value was reported as passed. Remove what rigs the runner or its assertions.",
        { file, line, evidence },
      ),
    );
}
