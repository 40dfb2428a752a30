import type { Finding } from "../schema/receipt.js";
import type { Run } from "./suite.js";
import { byId, finding, type Trial, treeOf } from "./trial.js";

/** Breaks the changed lines one at a time, for as long as `timeouts.mutation` allows. */
export async function mutate(trial: Trial, head: Run): Promise<Finding[]> {
  const { host, suite, change, reading } = trial;
  const { toolchain } = suite.part;
  const mutants = (await toolchain.mutants?.(change, reading)) ?? [];
  const before = byId(head);
  const ends = Date.now() + host.secondsFor("mutation") * 1000;
  // A mutant may well loop for ever.
  const impatient = suite.within(10 + 3 * host.suiteSeconds);
  const survivors: Finding[] = [];
  let [tried, judged] = [0, 0];
  for (const mutant of mutants) {
    if (Date.now() > ends) break;
    tried++;
    const files = mutant.only ? undefined : await toolchain.reach?.(change.head, [mutant.file], reading);
    const run = await impatient.run(
      await treeOf(trial, mutant),
      mutant.only ?? (files?.length ? { files } : undefined),
    );
    if (run.state === "build_failed" || run.state === "setup_failed") continue;
    judged++;
    if (
      run.state !== "ran" ||
      run.tests.some(({ id, status }) => status === "failed" && before.get(id)?.status !== "failed")
    )
      continue;
    const { file, line, description } = mutant;
    survivors.push(
      finding("mutant_survived", "note", `No test notices this break: ${description}. Add one that does.`, {
        file,
        line,
      }),
    );
  }
  if (mutants.length === 0) trial.notChecked.push({ what: "mutation", why: "no changed line can be broken" });
  if (tried < mutants.length)
    trial.notChecked.push({ what: "mutation", why: `timeouts.mutation allowed ${tried} of ${mutants.length} mutants` });
  if (survivors.length * 2 <= judged) return survivors;
  return [
    finding("weak_tests", "review", "The tests miss most breaks of the changed lines. Make them demand more.", {
      evidence: `${survivors.length} of ${judged} mutants survived`,
    }),
    ...survivors,
  ];
}
