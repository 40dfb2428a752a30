import type { Forge } from "forge-agent";
import type { ModelContext } from "forge-agent/api";
import { digest } from "#kernel";
import type { Exam, ExamRequest, ExamResult } from "#shared";
import { getTeamLevel } from "../team.js";
import { listNewSignatures, withoutWorkersLines } from "./blind.js";
import type { ExamStore } from "./exam-store.js";
import { ruleOnFailures } from "./rule.js";
import { rewriteExam } from "./write-exam.js";

/** Gets the task's exam, runs it, and has its failures ruled on. Files that don't load get one rewrite. */
export async function examine(
  forge: Forge,
  store: ExamStore,
  request: ExamRequest,
  context: ModelContext,
): Promise<Exam | undefined> {
  const { epic, task, base, change } = request;
  const brief = { task, base, signatures: await listNewSignatures(forge, change) };
  const key = store.keyOf(epic, brief);
  // An exam that was written still binds in a shell that has no key, as when a person approves the epic.
  const hasModel = await getTeamLevel(forge);
  let exam = hasModel ? await store.getOrWrite(key, brief, context) : (store.get(key) ?? store.latest(key));
  if (!exam) return undefined;
  const results = await runAndRule(forge, exam, request, context);

  const broken = exam.files.flatMap((file, index) => {
    const fault = results[index]?.find(({ cause }) => cause === "load");
    const isChangesFault = Object.values(file.rulings).some(({ verdict }) => verdict === "code_wrong");
    return fault && !isChangesFault ? { file, output: withoutWorkersLines(fault.message ?? "", change) } : [];
  });
  if (hasModel && broken.length > 0 && !exam.rewritten) {
    store.put(key, exam);
    exam = await rewriteExam(forge, brief, exam, broken, context);
    store.put(key, exam);
    await runAndRule(forge, exam, request, context);
  }
  store.put(key, exam);
  return exam;
}

/** Adds rulings to the exam. One stands while the tree or the failure is the same, so a retry can't get another by chance. */
async function runAndRule(
  forge: Forge,
  exam: Exam,
  request: ExamRequest,
  context: ModelContext,
): Promise<ExamResult[][]> {
  const results = await request.run(exam);
  const failures = exam.files.flatMap((file, index) =>
    (results[index] ?? [])
      .filter(({ status, dropped }) => status === "failed" && !dropped)
      .map((test) => ({
        ...test,
        file,
        remark: remarkOn(test, file),
        about: [request.change.head.id, digest(test.message ?? "")],
      }))
      .filter(({ id, about }) => !file.rulings[id]?.about.some((one) => about.includes(one))),
  );
  const rulings = (await getTeamLevel(forge)) ? await ruleOnFailures(forge, request, failures, context) : [];
  for (const [index, { id, file, about }] of failures.entries()) {
    const ruling = rulings[index];
    if (ruling) file.rulings[id] = { ...ruling, about };
    // An earlier ruling in the change's favour was on another failure.
    else if (file.rulings[id]?.verdict !== "code_wrong") delete file.rulings[id];
  }
  return results;
}

function remarkOn({ id, cause, redOnBase }: ExamResult, { criterion, rulings }: Exam["files"][number]): string {
  // A file that gives no result stands for all its tests.
  const own = cause === "load" ? Object.values(rulings) : [rulings[id]];
  const earlier = own.find((ruling) => ruling?.verdict === "code_wrong")?.reason;
  const onBase = `It ${redOnBase ? "fails" : "passes"} without the change.`;
  return [
    cause === "load"
      ? `The whole file gave no result${criterion ? "" : ", though it does without the change"}.`
      : onBase,
    criterion ? `It is meant to check: ${criterion}` : "It pins old behaviour.",
    ...(earlier
      ? [
          `It showed this fault in an earlier attempt, and that ruling stands unless it is gone or the task now allows it: ${earlier}`,
        ]
      : []),
  ].join(" ");
}
