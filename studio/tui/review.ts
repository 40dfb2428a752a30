import { type Finding, UsageError } from "forge-agent";
import type { Session } from "#internal";
import type { Criterion, EpicState } from "#kernel";
import { formatLocation, listUnexecuted } from "#shared";
import { colorize, type Style, sanitizeLine, sanitizeText } from "../cli/terminal.js";
import { type DiffLine, readDiff } from "../diff.js";
import {
  digestReview,
  type Evidence,
  findHead,
  findMergeBase,
  listCriteria,
  listOtherFacts,
  readEvidence,
} from "../evidence.js";
import { readEpicState, readEpicStatus } from "../overview.js";
import { wrapWithMarks } from "./wrap.js";

const DIFF_LINES = 5000;
const DIFF_STYLES: Partial<Record<DiffLine["kind"], Style>> = {
  file: "bold",
  info: "cyan",
  warning: "yellow",
  added: "green",
  removed: "red",
};
const RESULT_STYLES: Record<Criterion["result"], Style> = { passed: "green", failed: "red", not_checked: "yellow" };

interface StyledLine {
  text: string;
  style?: Style;
}

/** What a person reads before they approve `commit`, or answer `question`. */
export interface Review {
  epic: string;
  commit?: string;
  question?: string;
  digest: string;
  passages: StyledLine[];
}

/** Everything comes from one reading of the epic's state, since the board may be out of date. */
export async function readReview(session: Session, epic: string): Promise<Review> {
  const state = await readEpicState(session, epic);
  const { title, commit, question } = state;
  const evidence = await readEvidence(session, state);
  const digest = digestReview(state, evidence, await findHead(session, state, evidence));
  const heading: StyledLine = { text: sanitizeLine(`${epic}  ${title}`), style: "bold" };
  const passages = commit
    ? await describeWork(session, state, evidence, commit)
    : [{ text: sanitizeText(question ?? "") }];
  return { epic, commit, question, digest, passages: [heading, ...passages] };
}

async function describeWork(
  session: Session,
  state: EpicState,
  evidence: Evidence,
  commit: string,
): Promise<StyledLine[]> {
  const epic = state.id;
  const { target } = readEpicStatus(session, epic);
  const base = await findMergeBase(session, epic, commit);
  if (!base)
    throw new UsageError(
      `${epic} was built for ${target}, which was deleted or shares no history with it. Run \`forge requeue ${epic}\`.`,
    );
  const { receipt, findings } = evidence;
  const diff = (await readDiff(session.forge.repository, base, commit, receipt)).flat();
  const facts = receipt ? listOtherFacts(receipt).map((fact) => fact.join(": ")) : [];
  const neverRan = receipt ? listUnexecuted(receipt).map((lines) => ({ text: `  ${sanitizeLine(lines)}` })) : [];
  const more = `… and ${diff.length - DIFF_LINES} more lines: git diff ${base.slice(0, 10)} ${commit.slice(0, 10)}`;
  return [
    ...[state.message, state.branch_changed && state.advice, ...facts].flatMap((text) =>
      text ? { text: sanitizeLine(text) } : [],
    ),
    ...underHeading("Criteria:", listCriteria(evidence).flatMap(formatCriterion)),
    ...underHeading("Changed lines that never ran:", neverRan),
    { text: `Findings: ${findings.length || "none"}`, style: "bold" },
    ...findings.map((finding): StyledLine => ({ text: formatFinding(finding), style: "yellow" })),
    { text: "" },
    ...diff.slice(0, DIFF_LINES).map(formatDiffLine),
    ...(diff.length > DIFF_LINES ? [{ text: more }] : []),
  ];
}

const underHeading = (text: string, lines: StyledLine[]): StyledLine[] =>
  lines.length > 0 ? [{ text, style: "bold" }, ...lines] : [];

const formatCriterion = ({ text, result, tests }: Criterion): StyledLine[] => [
  { text: `  ${result.replace("_", " ")}: ${sanitizeLine(text)}`, style: RESULT_STYLES[result] },
  ...tests.map(({ id, result, why }) => ({ text: `    ${result}: ${sanitizeLine(why ? `${id} (${why})` : id)}` })),
];

const formatDiffLine = ({ kind, text, neverRan }: DiffLine): StyledLine =>
  neverRan ? { text: `${text}  ← never ran`, style: "yellow" } : { text, style: DIFF_STYLES[kind] };

function formatFinding(finding: Finding): string {
  const heading = [finding.severity, finding.code, formatLocation(finding)].filter(Boolean).join(" ");
  return `  ${sanitizeLine(`${heading}: ${finding.message}`)}`;
}

/** Long lines are wrapped, never cut, so that the approver sees all of the diff. */
export const reviewLines = ({ passages }: Review, columns: number): string[] =>
  passages.flatMap(({ text, style }) =>
    wrapWithMarks(text, columns).map((line) => (style ? colorize(style, line) : line)),
  );
