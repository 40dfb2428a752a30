import type { Examination, FindingInput, Plugin, TestResult } from "forge-agent";
import { describeRun, withDeadline } from "#kernel";
import type { Mutant } from "#shared";

/** `crashed`: the run hung or gave no report. That counts as detected, if the unchanged code runs well. */
type MutantStatus = "unbuilt" | "killed" | "crashed" | "survived";

/** The run of the unchanged head. */
interface PassedRun {
  tests: TestResult[];
  suiteSeconds: number;
}

/** A round that no other step asks for, so that the run is a new one. */
const CONTROL_ROUND = 9;

export default {
  name: "proof-mutation",
  apiVersion: 1,
  description: "On request, breaks the changed lines one at a time, and checks that the tests fail.",
  required: true,
  apply(forge) {
    forge.hooks.examine.tapPromise("proof-mutation", async (examination, { signal }) => {
      const { demands, toolchain, change, reading } = examination;
      const passed = demands.mutate && (await examination.passed());
      if (!passed) return undefined;
      const mutants = (await toolchain.mutants?.(change, reading)) ?? [];
      if (mutants.length === 0) return { not_checked: [{ what: "mutation", why: "no changed line can be broken" }] };

      const statuses = await withDeadline(forge.secondsFor("mutation"), signal, (deadline) =>
        runMutants(examination, mutants, passed, deadline),
      );
      const problem = await findEnvironmentProblem(examination, statuses, passed.suiteSeconds);
      if (problem)
        return {
          findings: [
            {
              check: "proof",
              code: "mutation_unavailable",
              severity: "unknown",
              message: `Mutation testing gave no result: ${problem}.`,
            },
          ],
        };
      if (statuses.every((outcome) => outcome === "unbuilt"))
        return { not_checked: [{ what: "mutation", why: "no mutant builds" }] };
      const why = `timeouts.mutation allowed ${statuses.length} of ${mutants.length} mutants`;
      const survivors = mutants.filter((_, index) => statuses[index] === "survived");
      return {
        findings: judge(survivors, statuses),
        not_checked: statuses.length < mutants.length ? [{ what: "mutation", why }] : [],
      };
    });
  },
} satisfies Plugin;

const count = (statuses: MutantStatus[], outcome: MutantStatus): number =>
  statuses.filter((other) => other === outcome).length;
const countDetected = (statuses: MutantStatus[]): number => count(statuses, "killed") + count(statuses, "crashed");
const mostSurvive = (statuses: MutantStatus[]): boolean => count(statuses, "survived") > countDetected(statuses);
const secondsFor = (suiteSeconds: number): number => 10 + 3 * suiteSeconds;

/** If no mutant got a test result, the machine may be the cause. This runs the unchanged code to find out. */
async function findEnvironmentProblem(
  { change, run }: Examination,
  statuses: MutantStatus[],
  suiteSeconds: number,
): Promise<string | undefined> {
  if (statuses.length === 0) return "timeouts.mutation ran out before the first mutant";
  if (statuses.some((outcome) => outcome === "killed" || outcome === "survived")) return undefined;
  const started = performance.now();
  const control = await run(change.head.id, { round: CONTROL_ROUND });
  if (control.state !== "ran") return `even with no mutant, the project ${describeRun(control)}`;
  const isTooSlow = statuses.includes("crashed") && performance.now() - started > 1000 * secondsFor(suiteSeconds);
  return isTooSlow ? "even with no mutant, the tests now take longer than a mutant may" : undefined;
}

/** The status of each mutant, in order, for as many as there is time for. */
async function runMutants(
  examination: Examination,
  mutants: Mutant[],
  passed: PassedRun,
  deadline: AbortSignal,
): Promise<MutantStatus[]> {
  const { toolchain, change, reading } = examination;
  const statuses: MutantStatus[] = [];
  for (const mutant of mutants) {
    if (deadline.aborted) return statuses;
    const files = mutant.only ? undefined : await toolchain.reach?.(change.head, [mutant.file], reading);
    const only = files?.length ? { files } : mutant.only;
    statuses.push(await runMutant(examination, { ...mutant, only }, passed));
  }
  // A test may reach the code in a way that no import shows, so try the whole suite before asking a person.
  for (const [index, mutant] of mutants.entries())
    if (statuses[index] === "survived" && mostSurvive(statuses) && !deadline.aborted)
      statuses[index] = await runMutant(examination, { ...mutant, only: undefined }, passed);
  return statuses;
}

async function runMutant(
  { test }: Examination,
  mutant: Mutant,
  { tests, suiteSeconds }: PassedRun,
): Promise<MutantStatus> {
  // A mutant may well loop for ever.
  const run = await test(mutant, secondsFor(suiteSeconds));
  if (run.state === "build_failed" || run.state === "setup_failed") return "unbuilt";
  const failedBefore = new Set(tests.filter(({ status }) => status === "failed").map(({ id }) => id));
  const isDetected = run.tests.some(({ id, status }) => status === "failed" && !failedBefore.has(id));
  if (isDetected) return "killed";
  return run.state === "ran" ? "survived" : "crashed";
}

function judge(survivors: Mutant[], statuses: MutantStatus[]): FindingInput[] {
  const notes = survivors.map(
    ({ file, line, description }): FindingInput => ({
      check: "proof",
      code: "mutant_survived",
      severity: "note",
      message: `A mutant survived: ${description}. Add a test that fails with this edit.`,
      file,
      line,
    }),
  );
  if (!mostSurvive(statuses)) return notes;
  const message = "Most mutants survived. Add stronger assertions.";
  const evidence = `${survivors.length} of ${survivors.length + countDetected(statuses)} mutants survived`;
  return [{ check: "proof", code: "weak_tests", severity: "review", message, evidence }, ...notes];
}
