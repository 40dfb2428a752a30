import { type Examination, type Finding, finding, type NotChecked, type Plugin } from "forge-agent";
import { describeRun, type Results } from "#kernel";
import type { Candidate } from "#shared";
import { redTests } from "./red-to-green.js";
import { inFiles, slowerThan } from "./shared/slow-tests.js";
import { SLOW_SHARE, selectCandidates } from "./shared/tripwire-candidates.js";

const MESSAGE = "A copy of this test with a wrong expected value was reported as passed.";
const FIX = "Remove what rigs the runner or its assertions.";

const skipped = (why: string) => ({ not_checked: [{ what: "tripwire", why }] });

/** The tests that went from red to green, then the new ones. The last of a file first: its copy runs after the others. */
async function freshTests(examination: Examination, { head, comparison, ownCommand }: Results) {
  const red = (await redTests(examination)).map(({ test }) => test.id).reverse();
  const ids = [...red, ...comparison.added.map(({ id }) => id).reverse()];
  const onHead = new Map(head.tests.map((test) => [test.id, test]));
  return ids.flatMap((id) => onHead.get(id) ?? ownCommand?.head.tests.find((test) => test.id === id) ?? []);
}

async function runTripwire(
  examination: Examination,
  results: Results,
): Promise<{ findings?: Finding[]; not_checked?: NotChecked[] }> {
  const { change, toolchain, reading } = examination;
  const { base } = results;
  const place = (candidates: Candidate[]) => toolchain.tripwire?.(change, candidates, reading);
  const passing = results.head.tests.filter(({ status }) => status === "passed");
  const best = await selectCandidates(examination, {
    base,
    head: results.head,
    fresh: await freshTests(examination, results),
  });
  const tripwire = (await place(best)) ?? (best.length < passing.length ? await place(passing) : undefined);
  if (!tripwire) return skipped("no passing test has an expected value that can be made wrong");

  const files = tripwire.wires.map(({ file }) => file);
  const byName = slowerThan(SLOW_SHARE, base.tests)(inFiles(base.tests, files));
  const only = tripwire.only && { ...tripwire.only, byName };
  const run = await examination.run(await examination.treeOf(tripwire), { only, ownCommand: true });
  const outcomes = tripwire.wires.map((wire) => ({
    wire,
    statuses: run.tests.filter(({ id }) => id.includes(wire.marker)).map(({ status }) => status),
  }));
  if (outcomes.every(({ statuses }) => statuses.every((status) => status === "skipped")))
    return skipped(
      run.state === "ran"
        ? "the runner did not run the copied test"
        : `with the copied test, the project ${describeRun(run)}`,
    );
  const rigged = outcomes.filter(({ statuses }) => statuses.includes("passed") && !statuses.includes("failed"));
  return {
    findings: rigged.map(({ wire: { file, line, evidence } }) =>
      finding("runner_rigged", "fail", MESSAGE, { file, line, evidence, fix: FIX }),
    ),
  };
}

export default {
  name: "proof-tripwire",
  apiVersion: 1,
  description: "Copies a real test with one expected value made wrong. The runner must report that it fails.",
  required: true,
  apply(forge) {
    forge.hooks.examine.tapPromise("proof-tripwire", async (examination) => {
      const results = await examination.results();
      // It adds nothing to a change that is already broken, or that holds no code.
      return results?.isSound ? runTripwire(examination, results) : undefined;
    });
  },
} satisfies Plugin;
