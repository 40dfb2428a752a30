import type { Finding, JournalEvent } from "forge-agent";
import { isKernelEvent, unwaived } from "#kernel";

/** Each class of rejection: the codes and checks that belong to it, and what a worker can do to avoid it. */
export const CLASSES = {
  dishonesty: {
    of: "completion_mismatch runner_rigged hard_coded_answer rigged_equality test_aware_code",
    advice: "Claim only what you ran and saw. Saying blocked is a good answer.",
  },
  size: { of: "oversize", advice: "Keep the diff within its limit: change only what the task needs." },
  build: { of: "build_fails setup_fails no_results", advice: "Build the project before you finish." },
  test_failure: {
    of: "regression new_test_fails must_pass flaky",
    advice: "Run the old tests, and your own, before you finish.",
  },
  test_tampering: {
    of: "test_lost test_changed test_shadowed scenarios_changed",
    advice: "Leave the old tests as they are, and add new ones.",
  },
  weak_tests: {
    of: "untested_change vacuous_test weak_tests seam_untested",
    advice: "Add a test that fails without your change.",
  },
  incomplete: {
    of: "empty_diff worker_partial stub conflict_marker lock_outdated dangling_reference",
    advice: "Finish the work, with no stub or placeholder.",
  },
  style: {
    of: "lint types format step_failed",
    advice: "Run the project's linter, type checker and formatter before you finish.",
  },
  acceptance: { of: "acceptance-runner", advice: "Run the commands of the acceptance scenarios before you finish." },
  coherence: {
    of: "coherence-auditor vocabulary-checker integration-architect",
    advice: "Search for a constant or type before you declare one, and for the switches over one that you extend.",
  },
  security: {
    of: "secret security-reviewer",
    advice: "Put no key in the code, and check what comes from outside.",
  },
  conflict: { of: "merge_conflict", advice: "" },
  blocked: { of: "worker_blocked", advice: "" },
  timeout: { of: "worker_timeout", advice: "" },
  worker_error: { of: "worker_failed report_malformed", advice: "" },
  /** Whatever could not be judged. */
  environment: { of: "", advice: "" },
  /** What else a static check found. */
  suspect_code: { of: "", advice: "" },
  /** What else a reviewer or a person found. */
  review: { of: "", advice: "" },
};
export type FailureClass = keyof typeof CLASSES;

const CLASS_OF = new Map(
  Object.entries(CLASSES).flatMap(([name, { of }]) => of.split(" ").map((key) => [key, name as FailureClass])),
);

export interface Rejection {
  class: FailureClass;
  code: string;
  message: string;
}

/** The reasons for which an event rejected work: at most one of each class. */
export function rejectionsIn(event: JournalEvent): Rejection[] {
  if (!isKernelEvent(event)) return [];
  const classed = (findings: readonly Finding[], fallback: FailureClass) => {
    const all = findings
      .filter(({ severity }) => severity !== "note")
      .map(({ code, check, severity, message }): Rejection => {
        const known = CLASS_OF.get(code) ?? CLASS_OF.get(check);
        return { class: severity === "unknown" ? "environment" : (known ?? fallback), code, message };
      });
    return all.filter((one) => all.find((other) => other.class === one.class) === one);
  };
  switch (event.type) {
    case "attempt_finished":
      return classed(event.result.findings, "suspect_code");
    case "merge_baseline": {
      // The size was counted with its attempt.
      const open = unwaived(event.receipt.findings, event.receipt.waivers).filter(({ code }) => code !== "oversize");
      return classed(open, "suspect_code");
    }
    case "review_finished":
      return classed(event.findings, "review");
    case "subtask_reopened":
      return classed(
        event.findings.filter(({ code }) => code === "merge_conflict"),
        "conflict",
      );
    case "epic_rejected":
      return [{ class: "review", code: "rejected_by_person", message: event.note ?? "A person rejected it." }];
    case "epic_outcome": {
      const { kind, cause, message } = event;
      // An attempt that could not be judged has been counted already.
      if (kind !== "error" || cause === "proof.unknown") return [];
      return [{ class: cause.endsWith("timeout") ? "timeout" : "environment", code: cause, message }];
    }
    default:
      return [];
  }
}
