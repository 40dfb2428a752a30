import {
  describeRun,
  type Examination,
  type FindingInput,
  type Mutant,
  type Plugin,
  type TestResult,
  withDeadline,
} from "forge-agent";

/** `crashed`: the run hung or gave no report, which counts as noticed where the unchanged code runs well. */
type Fate = "unbuilt" | "killed" | "crashed" | "survived";

/** A round that no other step asks for, so that the run is a new one. */
const CONTROL_ROUND = 9;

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
        for (const mutant of mutants) {
          if (deadline.aborted) return;
          const files = mutant.only ? undefined : await toolchain.reach?.(change.head, [mutant.file], reading);
          fates.push(await fateOf(examination, { ...mutant, only: files?.length ? { files } : mutant.only }, passed));
        }
        // A test may reach the code in a way that no import shows. Before a person is called, the whole suite gets its turn.
        for (const [index, mutant] of mutants.entries())
          if (fates[index] === "survived" && mostSurvive(fates) && !deadline.aborted)
            fates[index] = await fateOf(examination, { ...mutant, only: undefined }, passed);
      });
      const fault = await whyUnjudged(examination, fates, passed.suiteSeconds);
      if (fault)
        return {
          findings: [
            {
              check: "proof",
              code: "mutation_unavailable",
              severity: "unknown",
              message: `The mutation step judged nothing: ${fault}.`,
            },
          ],
        };
      if (fates.every((fate) => fate === "unbuilt"))
        return { not_checked: [{ what: "mutation", why: "no mutant builds" }] };
      const why = `timeouts.mutation allowed ${fates.length} of ${mutants.length} mutants`;
      const survivors = mutants.filter((_, index) => fates[index] === "survived");
      return {
        findings: judge(survivors, fates),
        not_checked: fates.length < mutants.length ? [{ what: "mutation", why }] : [],
      };
    });
  },
} satisfies Plugin;

const count = (fates: Fate[], fate: Fate): number => fates.filter((other) => other === fate).length;
const noticed = (fates: Fate[]): number => count(fates, "killed") + count(fates, "crashed");
const mostSurvive = (fates: Fate[]): boolean => count(fates, "survived") > noticed(fates);
const secondsFor = (suiteSeconds: number): number => 10 + 3 * suiteSeconds;

/** Where no test failed or passed on any mutant, the cause may be the machine. A run of the code as it is tells. */
async function whyUnjudged(
  { change, run }: Examination,
  fates: Fate[],
  suiteSeconds: number,
): Promise<string | undefined> {
  if (fates.length === 0) return "timeouts.mutation ran out before the first mutant";
  if (fates.some((fate) => fate === "killed" || fate === "survived")) return undefined;
  const started = performance.now();
  const control = await run(change.head.id, { round: CONTROL_ROUND });
  if (control.state !== "ran") return `even with no mutant, the project ${describeRun(control)}`;
  const isTooSlow = fates.includes("crashed") && performance.now() - started > 1000 * secondsFor(suiteSeconds);
  return isTooSlow ? "even with no mutant, the tests now take longer than a mutant may" : undefined;
}

async function fateOf(
  { test }: Examination,
  mutant: Mutant,
  { tests, suiteSeconds }: { tests: TestResult[]; suiteSeconds: number },
): Promise<Fate> {
  // A mutant may well loop for ever.
  const run = await test(mutant, secondsFor(suiteSeconds));
  if (run.state === "build_failed" || run.state === "setup_failed") return "unbuilt";
  const failedBefore = new Set(tests.filter(({ status }) => status === "failed").map(({ id }) => id));
  const isNoticed = run.tests.some(({ id, status }) => status === "failed" && !failedBefore.has(id));
  if (isNoticed) return "killed";
  return run.state === "ran" ? "survived" : "crashed";
}

function judge(survivors: Mutant[], fates: Fate[]): FindingInput[] {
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
  if (!mostSurvive(fates)) return notes;
  const message = "Most mutants survived. Add stronger assertions.";
  const evidence = `${survivors.length} of ${survivors.length + noticed(fates)} mutants survived`;
  return [{ check: "proof", code: "weak_tests", severity: "review", message, evidence }, ...notes];
}
