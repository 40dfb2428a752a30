import type { Finding } from "../schema/receipt.js";
import { candidatesOf, type Seen, SLOW_SHARE } from "./candidates.js";
import { describe } from "./compare.js";
import { inFiles, slowerThan } from "./pace.js";
import type { Candidate } from "./toolchain.js";
import { finding, type Trial, treeOf } from "./trial.js";

/** A copy of a real test, with one expected value made wrong, must fail. */
export async function springTripwire(trial: Trial, seen: Seen): Promise<Finding[]> {
  const { suite, change, reading } = trial;
  const skip = (why: string): Finding[] => {
    trial.notChecked.push({ what: "tripwire", why });
    return [];
  };
  const place = (candidates: Candidate[]) => suite.part.toolchain.tripwire?.(change, candidates, reading);
  const [best, all] = [await candidatesOf(trial, seen), seen.head.tests.filter(({ status }) => status === "passed")];
  const tripwire = (await place(best)) ?? (best.length < all.length ? await place(all) : undefined);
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
