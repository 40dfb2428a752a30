import { EPICS_VIEW, type Finding, isEvent, type Session } from "forge-agent";
import { countsOf, factsOf, placeOf } from "forge-agent/kit";
import { asLine, asText, paint, type Style } from "../cli/terminal.js";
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
  const { repository, journal } = session.forge;
  const { spec, outcome, target = await session.target() } = session.forge.view(EPICS_VIEW).get(epic) ?? {};
  const base = await repository.git(["merge-base", `refs/heads/${target}`, commit]);
  // `asText` drops an escape sequence whole, and with it any code that stands inside.
  const diff = asText((await repository.diff(base, commit)).replaceAll("\x1b", "␛").replaceAll("\x9b", "␛[")).split(
    "\n",
  );
  let facts: string[] = [];
  let noted: Finding[] = [];
  for (const event of journal.events({ epic })) {
    if (isEvent(event, "epic_started")) [facts, noted] = [[], []];
    if (isEvent(event, "review_finished")) noted = [...noted, ...event.findings];
    if (!isEvent(event, "merge_baseline")) continue;
    facts = [`Tests: ${countsOf(event.receipt)}`, ...factsOf(event.receipt).map((fact) => fact.join(": "))];
    noted = event.receipt.findings;
  }
  const findings = [...new Set([...(outcome?.findings ?? []), ...noted].map(findingText))];
  const more = `… and ${diff.length - DIFF_LINES} more lines: git diff ${base.slice(0, 10)} ${commit.slice(0, 10)}`;
  const passages: Passage[] = [
    { text: asLine(`${epic}  ${spec?.title}`), style: "bold" },
    ...[outcome?.message ?? "", ...facts].map((text) => ({ text: asLine(text) })),
    { text: `Findings: ${findings.length || "none"}`, style: "bold" },
    ...findings.map((text): Passage => ({ text, style: "yellow" })),
    { text: "" },
    ...diff.slice(0, DIFF_LINES).map((text) => ({ text, style: DIFF_STYLES[text.charAt(0)] })),
    ...(diff.length > DIFF_LINES ? [{ text: more }] : []),
  ];
  return { epic, commit, passages };
}

const findingText = (finding: Finding) =>
  `  ${asLine(`${`${finding.severity} ${finding.code} ${placeOf(finding)}`.trim()}: ${finding.message}`)}`;

/** Long lines are folded, never cut: nobody should approve what ran off the edge. */
export const reviewLines = ({ passages }: Review, columns: number): string[] =>
  passages.flatMap(({ text, style }) => fold(text, columns).map((line) => (style ? paint(style, line) : line)));
