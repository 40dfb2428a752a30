import { type Finding, finding, type NotChecked } from "forge-agent";
import type { Criterion, Kind } from "#kernel";
import type { Exam, ExamResult, TestRuling } from "#shared";
import { needsTests } from "./needs-tests.js";

const PINS = "Behaviour that the task doesn't change stays as it was.";

type Graded = Criterion["tests"][number] & { ruling?: TestRuling; output?: string };

/** Turns an exam's results and rulings into the receipt's criteria, and at most one finding for each. */
export function gradeExam(
  exam: Exam,
  results: ExamResult[][],
  kind: Kind | null,
): { criteria: Criterion[]; findings: Finding[]; not_checked: NotChecked[] } {
  const hasPins = exam.files.some(({ criterion }) => criterion === undefined);
  const groups = [...exam.criteria, ...(hasPins ? [undefined] : [])].map((text) => ({
    text,
    tests: exam.files.flatMap((file, index) => (file.criterion === text ? gradeFile(file, results[index] ?? []) : [])),
  }));
  const criteria = groups.map(({ text = PINS, tests }) => toCriterion(text, tests));
  const findings = groups.flatMap(({ text, tests }) => findingFor(text, tests) ?? []);
  const not_checked = criteria
    .filter(({ result }) => result === "not_checked")
    .map(({ text }) => ({ what: text, why: "the examiner gave no usable test of it" }));

  const counted = groups.flatMap(({ tests }) => tests).filter(({ result }) => result !== "dropped");
  // Tests that the base passes too can't show that a feature or a fix was made.
  const showsChange = counted.some(({ result, red_on_base }) => red_on_base || result === "failed");
  if (needsTests(kind) ? !showsChange : counted.length === 0) {
    findings.push(finding("exam_unusable", "note", "The examiner gave no usable test of the task."));
    not_checked.unshift({ what: "the task", why: "the examiner gave no usable test" });
  }
  return { criteria, findings, not_checked };
}

function gradeFile({ path, criterion, rulings }: Exam["files"][number], results: ExamResult[]): Graded[] {
  const graded = results.map((result) => gradeTest(result, criterion === undefined, rulings[result.id]));
  // A test that showed a fault must be seen to pass. To make it hang, vanish or be skipped is no repair.
  const isOutdated = graded.some(({ id, ruling }) => id === path && ruling?.verdict === "test_wrong");
  const unrepaired = Object.entries(rulings).filter(([id, { verdict, about }]) => {
    // A ruling from an earlier exam lapses if the task has since made its whole file wrong.
    if (isOutdated && about.length === 0) return false;
    const isLoaded = id === path && results.every((result) => result.id !== path);
    const isJudged = graded.some((test) => test.id === id && (test.result !== "dropped" || test.ruling));
    return verdict === "code_wrong" && !isLoaded && !isJudged;
  });
  return [
    ...graded.filter(({ id }) => !unrepaired.some(([other]) => other === id)),
    ...unrepaired.map(([id, ruling]): Graded => ({ id, result: "failed", ruling })),
  ];
}

function gradeTest(
  { id, status, cause, message, redOnBase, dropped }: ExamResult,
  isPin: boolean,
  ruling?: TestRuling,
): Graded {
  if (dropped) return { id, result: "dropped", why: dropped };
  const red_on_base = redOnBase || undefined;
  if (status === "passed") return { id, result: "passed", red_on_base };
  if (cause === "load" && !isPin && ruling?.verdict !== "code_wrong")
    return { id, result: "dropped", why: "it doesn't build or load", ruling };
  if (ruling?.verdict === "test_wrong") return { id, result: "dropped", why: `ruled wrong: ${ruling.reason}`, ruling };
  return { id, result: "failed", red_on_base, ruling, output: message };
}

function toCriterion(text: string, graded: Graded[]): Criterion {
  const tests = graded.map(({ id, result, why, red_on_base }) => ({ id, result, why, red_on_base }));
  const result = (["failed", "passed"] as const).find((one) => tests.some((test) => test.result === one));
  return { text, result: result ?? "not_checked", tests };
}

/** A worker gets the criterion and the arbiter's one example. The tests and their output stay hidden. */
function findingFor(criterion: string | undefined, tests: Graded[]): Finding | undefined {
  const failed = tests.filter(({ result }) => result === "failed");
  const first = failed.find(({ ruling }) => ruling?.verdict === "code_wrong") ?? failed[0];
  if (!first) return undefined;
  const { id: test, ruling, output: evidence } = first;
  if (ruling?.verdict === "task_unclear")
    return finding("task_unclear", "review", `The task leaves this open: ${ruling.reason}`, {
      test,
      needs_person: true,
      question: ruling.reason,
    });
  const what = criterion ? `doesn't meet "${criterion}"` : "alters behaviour that the task leaves alone";
  if (!ruling) {
    const message = `A held-out test says that the change ${what}. No arbiter ruled on whether the test is right.`;
    return finding("held_out_fails", "review", message, { test, evidence, needs_person: true });
  }
  const fix = "Fix the cause and not only this example: other hidden tests judge the next attempt.";
  return finding("held_out_fails", "review", `The change ${what}. For example: ${ruling.reason}`, { test, fix });
}
