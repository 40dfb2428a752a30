import type { Finding, JournalEvent, Recorded } from "forge-agent";
import type { Outcome, OutcomeKind } from "#kernel";
import { isKernelEvent } from "#kernel";
import { counted, excerptEvidence, formatLocation, formatTestCounts, shorten } from "#shared";
import { colorize, indent, type Style, sanitizeLine, sanitizeText } from "./terminal.js";

export const OUTCOME_STYLES: Record<OutcomeKind, Style> = {
  done: "green",
  escalated: "yellow",
  shelved: "red",
  shelved_by_redteam: "red",
  abandoned_pending: "dim",
  error: "red",
};

/** Formats an epic's outcome. Unless it is `done`, this includes the reason and the next step. */
export function formatOutcome({ kind, cause, message, advice, branch, question }: Outcome): string {
  const heading = colorize("bold", colorize(OUTCOME_STYLES[kind], kind));
  if (kind === "done") return `${heading}  ${sanitizeLine(message)}`;
  const lines = [
    `${question ? "Question" : "Why"}: ${message}`,
    branch && `Branch: ${branch}`,
    advice && `Next: ${advice}`,
  ].filter(Boolean);
  return `${heading} (${sanitizeLine(cause)})\n${indent(sanitizeText(lines.join("\n")), "    ")}`;
}

/** Formats an event for the user. Returns undefined for events that aren't shown. */
export function formatEvent(event: JournalEvent): string | undefined {
  const text = describeEvent(event);
  const scope = [...new Set([event.epic, event.subtask])].filter(Boolean).join("/");
  return text && (scope ? `${colorize("cyan", sanitizeLine(scope))}  ${text}` : text);
}

const formatVerdict = (verdict: string) => colorize(verdict === "pass" ? "green" : "red", verdict);

/** Only the user can fix a proof that could not run, so show them the tool's output. */
const formatToolOutput = ({ severity, evidence }: Finding): string =>
  severity === "unknown" && evidence ? `\n${indent(sanitizeText(excerptEvidence(evidence)), "      ")}` : "";

function describeEvent(event: JournalEvent): string | undefined {
  // A plugin's event is shown only if it has a `notice`.
  if (!isKernelEvent(event)) return typeof event.notice === "string" ? sanitizeLine(event.notice) : undefined;
  switch (event.type) {
    case "run_started":
      return sanitizeLine(
        `Run started. Target branch: ${event.target}. Worker: ${event.worker}. Isolation: ${event.isolation}.`,
      );
    case "run_finished":
      return event.reason && sanitizeLine(`The run stopped: ${event.reason}`);
    case "run_paused":
      return sanitizeLine(`Paused. ${event.reason ?? ""}`);
    case "run_resumed":
      return "Resumed.";
    case "epic_started":
      return colorize("bold", sanitizeLine(event.spec.title));
    case "task_understood": {
      const { title, kind } = event.intake;
      return (title ?? kind) && sanitizeLine(`understood as ${[kind, title].filter(Boolean).join(": ")}`);
    }
    case "epic_answered":
      return sanitizeLine(`answered: ${event.answer}`);
    case "epic_told":
      return sanitizeLine(`note: ${event.note}`);
    case "epic_cancelled":
      return "cancelled";
    case "work_resumed":
      return "continuing from the work so far";
    case "plan_made":
      return event.subtasks.length > 1
        ? sanitizeLine(`planned: ${event.subtasks.map(({ id }) => id).join(", ")}`)
        : undefined;
    case "plan_dropped":
      return "discarded the plan, and planning again";
    case "attempt_started":
      return sanitizeLine(`attempt ${event.attempt.number}: the ${event.attempt.role} started`);
    case "attempt_built":
      return describeClaim(event);
    case "attempt_finished":
      return describeAttempt(event);
    case "merge_baseline":
      return `proof of what would land: ${formatVerdict(event.receipt.verdict)} (${formatTestCounts(event.receipt)})`;
    case "landing_checked":
      return `proof of ${event.receipt.head?.slice(0, 10)}, which had no receipt: ${formatVerdict(event.receipt.verdict)}`;
    case "completion_mismatch":
    case "epic_outcome_lie_prevented":
      return `${colorize(["bold", "red"], "false claim caught")}: ${sanitizeLine(event.message)}`;
    case "subtask_reopened":
      return sanitizeLine(`sent back: ${event.findings[0]?.message ?? ""}`);
    case "review_finished":
      return `review: ${describeReview(event)}`;
    case "backlog_unreadable":
    case "plugin_failed":
      return colorize("yellow", sanitizeLine(event.message));
    case "epic_outcome":
      return formatOutcome(event);
    default:
      return undefined;
  }
}

function describeClaim({ built: { claim } }: Recorded<"attempt_built">): string | undefined {
  if (!claim) return undefined;
  const summary = claim.summary ? `: ${shorten(claim.summary, 200)}` : "";
  return sanitizeLine(`the worker says "${claim.status}"${summary}`);
}

function describeAttempt({ verdict, result: { receipt, findings } }: Recorded<"attempt_finished">): string {
  const heading = receipt
    ? `proof: ${formatVerdict(verdict)} (${formatTestCounts(receipt)})`
    : `attempt: ${formatVerdict(verdict)}`;
  // A false claim has an event of its own.
  const reasons = findings.filter(({ severity, code }) => severity !== "note" && code !== "completion_mismatch");
  return [heading, ...reasons.slice(0, 3).map(formatReason)].join("\n    ");
}

function formatReason(finding: Finding): string {
  const label = sanitizeLine(`${finding.code} ${formatLocation(finding)}`);
  return `${label}: ${sanitizeLine(finding.message)}${formatToolOutput(finding)}`;
}

function describeReview({ findings, not_checked }: Recorded<"review_finished">): string {
  const objections = findings.filter(({ severity }) => severity !== "note").length;
  const unread = not_checked.filter(({ what }) => what === "review").map(({ why }) => why);
  if (objections > 0) return counted(objections, "objection");
  if (findings.some(({ code }) => code === "review_unreadable")) return "the model's answer could not be read";
  if (unread.some((why) => why.startsWith("no model reviewed"))) return "no model reviewed it";
  return unread.length > 0 ? "no objections to the part that was read" : "no objections";
}
