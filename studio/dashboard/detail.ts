import type { Session } from "#internal";
import { readReceipt } from "#kernel";
import { excerptEvidence, formatLocation, formatTestCounts, listReceiptFacts, sanitizeText } from "#shared";
import { findMergeBase, readEscapedDiff, readEvidence } from "../evidence.js";
import { type EpicSummary, readOverviewTolerantly } from "../overview.js";
import { readActivity } from "./activity.js";
import { drawPlan } from "./graph.js";
import { HttpError } from "./security.js";
import { toEpicRow } from "./state.js";
import { toTimelineEntry, truncate } from "./timeline.js";

export type Detail = Awaited<ReturnType<typeof readEpicDetail>>;

const MAX_TIMELINE_ENTRIES = 300;
const DIFF_LENGTH = 300_000;
const MAX_SUBTASKS_DRAWN = 40;

/** Reads one epic's timeline, diff and receipt. */
export async function readEpicDetail(session: Session, id: string) {
  const { forge } = session;
  const { epics } = await readOverviewTolerantly(session);
  const epic = epics.find((one) => one.id === id);
  if (!epic) throw new HttpError(404, `There is no epic "${id}".`);

  const timeline = [...forge.journal.events({ epic: id })].flatMap((event) => toTimelineEntry(event) ?? []);
  const evidence = readEvidence(session, id);
  const landed = epic.state === "done" && epic.commit;
  const storedReceipt = landed ? await readReceipt(forge.repository, landed).catch(() => undefined) : undefined;
  const receipt = storedReceipt ?? evidence.receipt;
  const { findings } = storedReceipt ?? evidence;
  const cards = readActivity(forge).readCards(id);
  return {
    ...toEpicRow(epic),
    /** The commit that an approval would name. It is the one whose diff is shown. */
    approvable: epic.state === "escalated" ? epic.commit : undefined,
    spend: forge.has("costs") ? (await forge.use("costs")).total(id) : undefined,
    plan: cards.length > 1 && cards.length <= MAX_SUBTASKS_DRAWN ? drawPlan(cards) : undefined,
    findings: findings.map((finding) => ({
      severity: finding.severity,
      where: sanitizeText(`${finding.code} ${formatLocation(finding)}`),
      message: truncate(finding.message),
      evidence: finding.evidence && sanitizeText(excerptEvidence(finding.evidence)),
    })),
    receipt: receipt && {
      verdict: receipt.verdict,
      facts: [["Tests", formatTestCounts(receipt)], ...listReceiptFacts(receipt), ["Tree", receipt.tree]].map((fact) =>
        fact.map(sanitizeText),
      ),
    },
    diff: await readDiff(session, epic, receipt?.base, evidence.integrated),
    timeline: timeline.slice(-MAX_TIMELINE_ENTRIES),
    earlier: Math.max(0, timeline.length - MAX_TIMELINE_ENTRIES),
  };
}

async function readDiff(session: Session, epic: EpicSummary, provenOn?: string, integrated?: string) {
  const { read } = session.forge.repository;
  const named = epic.commit ?? (epic.branch ? `refs/heads/${epic.branch}` : integrated);
  const head = named && (await read.resolveCommit(named));
  if (!head) return undefined;
  const base = await (epic.state === "done"
    ? read.resolveCommit(provenOn ?? `${head}^`)
    : findMergeBase(session, epic.id, head));
  if (!base) return undefined;
  const text = await readEscapedDiff(session, base, head);
  return { base, head, text: text.slice(0, DIFF_LENGTH), cut: text.length > DIFF_LENGTH };
}
