import { type Finding, UsageError } from "forge-agent";
import type { Session } from "#internal";
import { formatLocation, formatTestCounts, listReceiptFacts } from "#shared";
import { colorize, type Style, sanitizeLine, sanitizeText } from "../cli/terminal.js";
import { findMergeBase, readEscapedDiff, readEvidence } from "../evidence.js";
import { type EpicSummary, readEpicStatus } from "../overview.js";
import { wrapText } from "./wrap.js";

const DIFF_LINES = 5000;
const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

interface StyledLine {
  text: string;
  style?: Style;
}

/** What a person reads before they approve `commit`, or answer `question`. */
export interface Review {
  epic: string;
  commit?: string;
  question?: string;
  passages: StyledLine[];
}

export async function readReview(
  session: Session,
  { id: epic, title, commit, question }: EpicSummary,
): Promise<Review> {
  const heading: StyledLine = { text: sanitizeLine(`${epic}  ${title}`), style: "bold" };
  const passages = commit ? await describeWork(session, epic, commit) : [{ text: sanitizeText(question ?? "") }];
  return { epic, commit, question, passages: [heading, ...passages] };
}

async function describeWork(session: Session, epic: string, commit: string): Promise<StyledLine[]> {
  const { outcome, target } = readEpicStatus(session, epic);
  const base = await findMergeBase(session, epic, commit);
  if (!base)
    throw new UsageError(
      `${epic} was built for ${target}, which was deleted or shares no history with it. Run \`forge requeue ${epic}\`.`,
    );
  const diff = (await readEscapedDiff(session, base, commit)).split("\n");
  const { receipt, findings } = readEvidence(session, epic);
  const facts = receipt
    ? [["Tests", formatTestCounts(receipt)], ...listReceiptFacts(receipt)].map((fact) => fact.join(": "))
    : [];
  const more = `… and ${diff.length - DIFF_LINES} more lines: git diff ${base.slice(0, 10)} ${commit.slice(0, 10)}`;
  return [
    ...[outcome?.message ?? "", ...facts].map((text) => ({ text: sanitizeLine(text) })),
    { text: `Findings: ${findings.length || "none"}`, style: "bold" },
    ...findings.map((finding): StyledLine => ({ text: formatFinding(finding), style: "yellow" })),
    { text: "" },
    ...diff.slice(0, DIFF_LINES).map((text) => ({ text, style: DIFF_STYLES[text.charAt(0)] })),
    ...(diff.length > DIFF_LINES ? [{ text: more }] : []),
  ];
}

function formatFinding(finding: Finding): string {
  const heading = [finding.severity, finding.code, formatLocation(finding)].filter(Boolean).join(" ");
  return `  ${sanitizeLine(`${heading}: ${finding.message}`)}`;
}

/** Long lines are wrapped, never cut, so that the approver sees all of the diff. */
export const reviewLines = ({ passages }: Review, columns: number): string[] =>
  passages.flatMap(({ text, style }) => wrapText(text, columns).map((line) => (style ? colorize(style, line) : line)));
