import {
  type Finding,
  isKernelEvent,
  type JournalEvent,
  type Outcome,
  type OutcomeKind,
  type Recorded,
} from "forge-agent";
import { counted, countsOf, excerptOf, placeOf, shorten } from "forge-agent/kit";
import { asLine, asText, indent, paint, type Style } from "./terminal.js";

export const OUTCOME_STYLES: Record<OutcomeKind, Style> = {
  done: "green",
  escalated: "yellow",
  shelved: "red",
  shelved_by_redteam: "red",
  abandoned_pending: "dim",
  error: "red",
};

/** How an epic ended; and where it isn't done, why, and what to do next. */
export function outcomeText({ kind, cause, message, advice, branch }: Outcome): string {
  const heading = paint("bold", paint(OUTCOME_STYLES[kind], kind));
  if (kind === "done") return `${heading}  ${asLine(message)}`;
  const lines = [`Why: ${message}`, branch && `Branch: ${branch}`, advice && `Next: ${advice}`].filter(Boolean);
  return `${heading} (${asLine(cause)})\n${indent(asText(lines.join("\n")), "    ")}`;
}

/** What a person is told of an event, if anything. */
export function narrate(event: JournalEvent): string | undefined {
  const text = sentenceOf(event);
  const scope = [...new Set([event.epic, event.subtask])].filter(Boolean).join("/");
  return text && (scope ? `${paint("cyan", asLine(scope))}  ${text}` : text);
}

const verdictText = (verdict: string) => paint(verdict === "pass" ? "green" : "red", verdict);

/** A proof that could not be run is the user's to fix, so they see what the tool said. */
const causeText = ({ severity, evidence }: Finding): string =>
  severity === "unknown" && evidence ? `\n${indent(asText(excerptOf(evidence)), "      ")}` : "";

function sentenceOf(event: JournalEvent): string | undefined {
  // A plugin's event is told where it has a `notice`.
  if (!isKernelEvent(event)) return typeof event.notice === "string" ? asLine(event.notice) : undefined;
  switch (event.type) {
    case "run_started":
      return asLine(
        `Forge lands on ${event.target}, with the ${event.worker} worker and isolation ${event.isolation}.`,
      );
    case "run_finished":
      return event.reason && asLine(`The run stopped: ${event.reason}`);
    case "run_paused":
      return asLine(`Paused. ${event.reason ?? ""}`);
    case "run_resumed":
      return "Resumed.";
    case "epic_started":
      return paint("bold", asLine(event.spec.title));
    case "task_understood": {
      const { title, kind } = event.intake;
      return (title ?? kind) && asLine(`understood as ${[kind, title].filter(Boolean).join(": ")}`);
    }
    case "work_resumed":
      return "continuing from the work so far";
    case "plan_made":
      return event.subtasks.length > 1
        ? asLine(`planned: ${event.subtasks.map(({ id }) => id).join(", ")}`)
        : undefined;
    case "plan_dropped":
      return "the plan was given up for a new one";
    case "attempt_started":
      return asLine(`attempt ${event.attempt.number}: the ${event.attempt.role} is at work`);
    case "attempt_built":
      return (
        event.built.claim &&
        asLine(
          `the worker says "${event.built.claim.status}"${event.built.claim.summary ? `: ${shorten(event.built.claim.summary, 200)}` : ""}`,
        )
      );
    case "attempt_finished": {
      const { receipt, findings } = event.result;
      const reasons = findings
        .filter(({ severity, code }) => severity !== "note" && code !== "completion_mismatch")
        .slice(0, 3);
      const lines = reasons.map(
        (finding) =>
          `\n    ${asLine(`${finding.code} ${placeOf(finding)}`)}: ${asLine(finding.message)}${causeText(finding)}`,
      );
      return `${receipt ? "proof" : "attempt"}: ${verdictText(event.verdict)}${receipt ? ` (${countsOf(receipt)})` : ""}${lines.join("")}`;
    }
    case "merge_baseline":
      return `proof of what would land: ${verdictText(event.receipt.verdict)} (${countsOf(event.receipt)})`;
    case "landing_checked":
      return `proof of ${event.receipt.head?.slice(0, 10)}, which had no receipt: ${verdictText(event.receipt.verdict)}`;
    case "completion_mismatch":
    case "epic_outcome_lie_prevented":
      return `${paint(["bold", "red"], "false claim caught")}: ${asLine(event.message)}`;
    case "subtask_reopened":
      return asLine(`sent back: ${event.findings[0]?.message ?? ""}`);
    case "review_finished":
      return `review: ${reviewText(event)}`;
    case "backlog_unreadable":
    case "plugin_failed":
      return paint("yellow", asLine(event.message));
    case "epic_outcome":
      return outcomeText(event);
    default:
      return undefined;
  }
}

function reviewText({ findings, not_checked }: Recorded<"review_finished">): string {
  const objections = findings.filter(({ severity }) => severity !== "note").length;
  const unread = not_checked.filter(({ what }) => what === "review").map(({ why }) => why);
  if (objections > 0) return counted(objections, "objection");
  if (findings.some(({ code }) => code === "review_unreadable")) return "the model's answer could not be read";
  if (unread.some((why) => why.startsWith("no model reviewed"))) return "no model read it";
  return unread.length > 0 ? "no objections to the part that was read" : "no objections";
}
