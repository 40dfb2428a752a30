import { resolve } from "node:path";
import {
  type Conclusion,
  type Finding,
  type Forge,
  finding,
  type Plugin,
  type TapContext,
  UsageError,
} from "forge-agent";
import { STAGE } from "forge-agent/api";
import type { Criterion, Kind } from "#kernel";
import { changedCode, type Exam, type HeldOut, loadHeldOut, readHeldOutFolder, someOf, storeHeldOut } from "#shared";
import { gradeExam } from "./shared/grade-exam.js";
import { runExam } from "./shared/run-exam.js";
import { requireHidden, runUsersTests } from "./shared/users-tests.js";

const CHANGES_CODE = "changes-code";
const MISSING = finding(
  "held_out_missing",
  "unknown",
  "The receipt names held-out tests that this clone lacks. Fetch refs/notes/forge from where it landed.",
);

/** The held-out tests that exist before this proof: a receipt's, and the user's folder if those include none of theirs. */
async function readGiven(forge: Forge, { demands, task }: Conclusion): Promise<HeldOut | undefined> {
  const stored = demands.held_out ? await loadHeldOut(forge.repository, demands.held_out) : {};
  if (!stored || stored.own || !task?.held_out) return stored;
  return { ...stored, own: await readHeldOutFolder(forge, resolve(forge.home, task.held_out)) };
}

/** Resolves to the examiner's tests, or to the reason why there are none. */
async function askExaminer(forge: Forge, conclusion: Conclusion, context: TapContext): Promise<Exam | string> {
  const { epic, task, base, change } = conclusion;
  if (!task) return "no task was given to examine the change against";
  // An epic that is proven again gets its task only for the user's folder, and without the notes that were added to it.
  if (epic && conclusion.demands.held_out) return "no exam was written when the change was built";
  if (!forge.has("examiner")) return "the examiner is disabled";
  const request = { epic, task, base, change, run: (exam: Exam) => runExam(forge, exam, conclusion) };
  return (await (await forge.use("examiner")).examine(request, context)) ?? "there is no model to examine it";
}

/** In a chore, a file in another language than its project's, such as a Dockerfile, isn't product code. */
const isHousekeeping = (kind: Kind | null): boolean => kind === "chore" || kind === "docs" || kind === "test";

function changesProduct(forge: Forge, { change, demands, shared }: Conclusion): boolean {
  if (isHousekeeping(demands.kind)) return shared<boolean>(CHANGES_CODE).includes(true);
  return changedCode(forge, change).length > 0;
}

/** Resolves to the exam to run, or to the reason why there is none. */
async function chooseExam(
  forge: Forge,
  conclusion: Conclusion,
  given: HeldOut,
  findings: Finding[],
  context: TapContext,
) {
  if (!changesProduct(forge, conclusion)) return conclusion.task && "the change alters no product code";
  const hasTask = given.exam ?? conclusion.task;
  if (hasTask && findings.some(({ severity }) => severity === "fail" || severity === "unknown"))
    return "the change is refused already";
  return given.exam ?? askExaminer(forge, conclusion, context);
}

function findLostTests({ passed = [] }: HeldOut, criteria: Criterion[]): Finding[] {
  const judged = criteria.flatMap(({ tests }) => tests).filter(({ result }) => result !== "dropped");
  const lost = passed.filter((id) => !judged.some((test) => test.id === id));
  const message = `These held-out tests passed when the receipt was made, and now give no result: ${someOf(lost, 3)}.`;
  return lost.length > 0 ? [finding("held_out_missing", "unknown", message)] : [];
}

async function runHeldOutTests(forge: Forge, conclusion: Conclusion, context: TapContext) {
  const given = await readGiven(forge, conclusion);
  if (!given) return { findings: [MISSING] };
  const { own } = given;
  const users = own
    ? await runUsersTests(own, conclusion, forge.roleOf)
    : { findings: [], criteria: [], not_checked: [] };

  const exam = await chooseExam(forge, conclusion, given, [...conclusion.findings(), ...users.findings], context);
  if (typeof exam !== "object") {
    const not_checked = [...users.not_checked, ...(exam ? [{ what: "the task", why: exam }] : [])];
    return { ...users, not_checked, held_out: own && (await storeHeldOut(forge.repository, { own })) };
  }

  const graded = gradeExam(exam, await runExam(forge, exam, conclusion), conclusion.demands.kind);
  const passed = graded.criteria.flatMap(({ tests }) =>
    tests.flatMap(({ id, result }) => (result === "passed" ? id : [])),
  );
  return {
    findings: [...users.findings, ...graded.findings, ...findLostTests(given, graded.criteria)],
    criteria: [...users.criteria, ...graded.criteria],
    not_checked: [...users.not_checked, ...graded.not_checked],
    held_out: await storeHeldOut(forge.repository, { own, exam, passed: given.passed ?? passed }),
  };
}

export default {
  name: "proof-held-out",
  apiVersion: 1,
  description: "Runs the tests that no worker can read: the user's own, and the examiner's.",
  required: true,
  apply(forge) {
    const name = "proof-held-out";
    forge.hooks.plan.tapPromise({ name, stage: STAGE.first }, async ({ epic, base, oversize }, { signal }) => {
      if (epic.held_out && !oversize) await requireHidden(forge, resolve(forge.home, epic.held_out), base, signal);
    });
    forge.hooks.examine.tap(name, ({ whole, demands, toolchain, change, shared }) => {
      if (whole && isHousekeeping(demands.kind)) shared(CHANGES_CODE, () => changedCode(toolchain, change).length > 0);
      return undefined;
    });
    forge.hooks.conclude.tapPromise({ name, stage: STAGE.conclude.heldOut }, async (conclusion, context) => {
      if (!conclusion.whole) return undefined;
      try {
        const answer = await runHeldOutTests(forge, conclusion, context);
        // In an epic, findings go to a worker, and a runner's output quotes the tests.
        const findings = answer.findings.map((one) => ({
          ...one,
          check: name,
          evidence: conclusion.epic ? undefined : one.evidence,
        }));
        return { ...answer, findings };
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        return { findings: [finding("proof_unavailable", "unknown", error.message)] };
      }
    });
  },
} satisfies Plugin;
