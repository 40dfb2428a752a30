import { type Finding, type Session, UsageError } from "forge-agent";
import { countsOf, factsOf, placeOf } from "forge-agent/kit";
import { asLine, paint, type Style } from "../cli/terminal.js";
import { baseOf, evidenceOf, readableDiff } from "../evidence.js";
import { statusOf } from "../overview.js";
import { fold } from "./fold.js";

const DIFF_LINES = 5000;
const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

interface Passage {
  text: string;
  style?: Style;
}

/** What a person reads before they approve `commit`. */
export interface Review {
  epic: string;
  commit: string;
  passages: Passage[];
}

export async function reviewOf(session: Session, epic: string, commit: string): Promise<Review> {
  const { spec, outcome, target } = statusOf(session, epic);
  const base = await baseOf(session, epic, commit);
  if (!base) throw new UsageError(`${epic} was built for ${target}, which is gone or unrelated. Requeue it.`);
  const diff = (await readableDiff(session, base, commit)).split("\n");
  const { receipt, findings } = evidenceOf(session, epic);
  const facts = receipt ? [["Tests", countsOf(receipt)], ...factsOf(receipt)].map((fact) => fact.join(": ")) : [];
  const more = `… and ${diff.length - DIFF_LINES} more lines: git diff ${base.slice(0, 10)} ${commit.slice(0, 10)}`;
  const passages: Passage[] = [
    { text: asLine(`${epic}  ${spec.title}`), style: "bold" },
    ...[outcome?.message ?? "", ...facts].map((text) => ({ text: asLine(text) })),
    { text: `Findings: ${findings.length || "none"}`, style: "bold" },
    ...findings.map((finding): Passage => ({ text: findingText(finding), style: "yellow" })),
    { text: "" },
    ...diff.slice(0, DIFF_LINES).map((text) => ({ text, style: DIFF_STYLES[text.charAt(0)] })),
    ...(diff.length > DIFF_LINES ? [{ text: more }] : []),
  ];
  return { epic, commit, passages };
}

function findingText(finding: Finding): string {
  const heading = [finding.severity, finding.code, placeOf(finding)].filter(Boolean).join(" ");
  return `  ${asLine(`${heading}: ${finding.message}`)}`;
}

/** Long lines are folded, never cut: nobody should approve what ran off the edge. */
export const reviewLines = ({ passages }: Review, columns: number): string[] =>
  passages.flatMap(({ text, style }) => fold(text, columns).map((line) => (style ? paint(style, line) : line)));
