import {
  type Examination,
  type FindingInput,
  type Mutant,
  type Plugin,
  type TestResult,
  withDeadline,
} from "forge-agent";

type Fate = "unbuilt" | "killed" | "survived";

export default {
  name: "proof-mutation",
  apiVersion: 1,
  description: "Where it is asked for, breaks the changed lines one at a time, and sees whether the tests notice.",
  required: true,
  apply(forge) {
    forge.hooks.examine.tapPromise("proof-mutation", async (examination, { signal }) => {
      const { demands, toolchain, change, reading } = examination;
      const passed = demands.mutate && (await examination.passed());
      if (!passed) return undefined;
      const mutants = (await toolchain.mutants?.(change, reading)) ?? [];
      if (mutants.length === 0) return { not_checked: [{ what: "mutation", why: "no changed line can be broken" }] };

      const fates: Fate[] = [];
      await withDeadline(forge.secondsFor("mutation"), signal, async (deadline) => {
        for (const mutant of mutants) if (!deadline.aborted) fates.push(await fateOf(examination, mutant, passed));
      });
      const why = `timeouts.mutation allowed ${fates.length} of ${mutants.length} mutants`;
      const survivors = mutants.filter((_, index) => fates[index] === "survived");
      return {
        findings: judge(survivors, fates.filter((fate) => fate !== "unbuilt").length),
        not_checked: fates.length < mutants.length ? [{ what: "mutation", why }] : [],
      };
    });
  },
} satisfies Plugin;

async function fateOf(
  { toolchain, change, reading, test }: Examination,
  mutant: Mutant,
  { tests, suiteSeconds }: { tests: TestResult[]; suiteSeconds: number },
): Promise<Fate> {
  const files = mutant.only ? undefined : await toolchain.reach?.(change.head, [mutant.file], reading);
  // A mutant may well loop for ever.
  const run = await test({ ...mutant, only: files?.length ? { files } : mutant.only }, 10 + 3 * suiteSeconds);
  if (run.state === "build_failed" || run.state === "setup_failed") return "unbuilt";
  const failedBefore = new Set(tests.filter(({ status }) => status === "failed").map(({ id }) => id));
  const isNoticed = run.tests.some(({ id, status }) => status === "failed" && !failedBefore.has(id));
  return run.state !== "ran" || isNoticed ? "killed" : "survived";
}

function judge(survivors: Mutant[], built: number): FindingInput[] {
  const notes = survivors.map(
    ({ file, line, description }): FindingInput => ({
      check: "proof",
      code: "mutant_survived",
      severity: "note",
      message: `No test notices this break: ${description}. Add one that does.`,
      file,
      line,
    }),
  );
  if (survivors.length * 2 <= built) return notes;
  const message = "The tests miss most breaks of the changed lines. Make them demand more.";
  const evidence = `${survivors.length} of ${built} mutants survived`;
  return [{ check: "proof", code: "weak_tests", severity: "review", message, evidence }, ...notes];
}
