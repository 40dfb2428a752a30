import { readReceipt, type Session } from "forge-agent";
import { asText, countsOf, excerptOf, factsOf, placeOf } from "forge-agent/kit";
import { baseOf, evidenceOf, readableDiff } from "../evidence.js";
import { type EpicSummary, overviewDespiteBacklog } from "../overview.js";
import { activityOf } from "./activity.js";
import { planOf } from "./graph.js";
import { Refusal } from "./guard.js";
import { rowOf } from "./state.js";
import { brief, momentOf } from "./timeline.js";

export type Detail = Awaited<ReturnType<typeof detailOf>>;

const MOMENTS_SHOWN = 300;
const DIFF_LENGTH = 300_000;
const MOST_SUBTASKS_DRAWN = 40;

/** One epic: its story, its change, and the proof of that change. */
export async function detailOf(session: Session, id: string) {
  const { forge } = session;
  const { epics } = await overviewDespiteBacklog(session);
  const epic = epics.find((one) => one.id === id);
  if (!epic) throw new Refusal(404, `There is no epic "${id}".`);

  const timeline = [...forge.journal.events({ epic: id })].flatMap((event) => momentOf(event) ?? []);
  const evidence = evidenceOf(session, id);
  const landed = epic.state === "done" && epic.commit;
  const noted = landed ? await readReceipt(forge.repository, landed).catch(() => undefined) : undefined;
  const [receipt, findings] = [noted ?? evidence.receipt, (noted ?? evidence).findings];
  const cards = activityOf(forge).cardsOf(id);
  return {
    ...rowOf(epic),
    /** The commit that an approval would name. It is the one whose diff is shown. */
    approvable: epic.state === "escalated" ? epic.commit : undefined,
    spend: forge.has("costs") ? (await forge.use("costs")).total(id) : undefined,
    plan: cards.length > 1 && cards.length <= MOST_SUBTASKS_DRAWN ? planOf(cards) : undefined,
    findings: findings.map((finding) => ({
      severity: finding.severity,
      where: asText(`${finding.code} ${placeOf(finding)}`),
      message: brief(finding.message),
      evidence: finding.evidence && asText(excerptOf(finding.evidence)),
    })),
    receipt: receipt && {
      verdict: receipt.verdict,
      facts: [["Tests", countsOf(receipt)], ...factsOf(receipt), ["Tree", receipt.tree]].map((fact) =>
        fact.map(asText),
      ),
    },
    diff: await diffOf(session, epic, receipt?.base, evidence.gathered),
    timeline: timeline.slice(-MOMENTS_SHOWN),
    earlier: Math.max(0, timeline.length - MOMENTS_SHOWN),
  };
}

async function diffOf(session: Session, epic: EpicSummary, provenOn?: string, gathered?: string) {
  const { read } = session.forge.repository;
  const named = epic.commit ?? (epic.branch ? `refs/heads/${epic.branch}` : gathered);
  const head = named && (await read.resolveCommit(named));
  if (!head) return undefined;
  const base = await (epic.state === "done"
    ? read.resolveCommit(provenOn ?? `${head}^`)
    : baseOf(session, epic.id, head));
  if (!base) return undefined;
  const text = await readableDiff(session, base, head);
  return { base, head, text: text.slice(0, DIFF_LENGTH), cut: text.length > DIFF_LENGTH };
}
