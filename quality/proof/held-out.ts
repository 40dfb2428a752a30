import { resolve } from "node:path";
import { type Conclusion, type Forge, finding, type Plugin, type TapContext, UsageError } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { changedCode, type Exam, type HeldOut, loadHeldOut, readHeldOutFolder, storeHeldOut } from "#shared";
import { gradeExam } from "./shared/grade-exam.js";
import { runExam } from "./shared/run-exam.js";
import { requireHidden, runUsersTests } from "./shared/users-tests.js";

const MISSING = finding(
  "held_out_missing",
  "unknown",
  "The receipt names held-out tests that this clone lacks. Fetch refs/notes/forge from where it landed.",
);

/** The held-out tests that exist before this proof: a receipt's, or the user's folder. */
async function readGiven(forge: Forge, { demands, task }: Conclusion): Promise<HeldOut | undefined> {
  if (demands.held_out) return loadHeldOut(forge.repository, demands.held_out);
  return { own: task?.held_out ? await readHeldOutFolder(forge, resolve(forge.home, task.held_out)) : undefined };
}

/** Resolves to the examiner's tests, or to the reason why there are none. */
async function askExaminer(forge: Forge, conclusion: Conclusion, context: TapContext): Promise<Exam | string> {
  const { epic, task, base, change } = conclusion;
  if (!task) return "no task was given to examine the change against";
  if (!forge.has("examiner")) return "the examiner is disabled";
  const request = { epic, task, base, change, run: (exam: Exam) => runExam(forge, exam, conclusion) };
  return (await (await forge.use("examiner")).examine(request, context)) ?? "there is no model to examine it";
}

async function runHeldOutTests(forge: Forge, conclusion: Conclusion, context: TapContext) {
  const given = await readGiven(forge, conclusion);
  if (!given) return { findings: [MISSING] };
  const { own } = given;
  const users = own ? await runUsersTests(own, conclusion) : { findings: [], criteria: [] };

  let exam: Exam | string | undefined;
  if (changedCode(forge, conclusion.change).length > 0) {
    const findings = [...conclusion.findings(), ...users.findings];
    const isRefused = findings.some(({ severity }) => severity === "fail" || severity === "unknown");
    exam = isRefused
      ? "the change is refused already"
      : (given.exam ?? (await askExaminer(forge, conclusion, context)));
  }
  if (typeof exam !== "object") {
    const not_checked = exam ? [{ what: "the task", why: exam }] : [];
    return { ...users, not_checked, held_out: own && (await storeHeldOut(forge.repository, { own })) };
  }

  const graded = gradeExam(exam, await runExam(forge, exam, conclusion), conclusion.demands.kind);
  return {
    findings: [...users.findings, ...graded.findings],
    criteria: [...users.criteria, ...graded.criteria],
    not_checked: graded.not_checked,
    held_out: await storeHeldOut(forge.repository, { own, exam }),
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
    forge.hooks.conclude.tapPromise({ name, stage: STAGE.conclude.heldOut }, async (conclusion, context) => {
      if (!conclusion.whole) return undefined;
      try {
        return await runHeldOutTests(forge, conclusion, context);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        return { findings: [finding("proof_unavailable", "unknown", error.message)] };
      }
    });
  },
} satisfies Plugin;
