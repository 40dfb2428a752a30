import { isEvent, type Receipt, type Repository, readReceipt, type Session } from "forge-agent";
import { asText, countsOf, excerptOf, factsOf, placeOf } from "forge-agent/kit";
import type { EpicSummary } from "../overview.js";
import { activityOf } from "./activity.js";
import { planOf } from "./graph.js";
import { Refusal } from "./guard.js";
import { overviewDespiteBacklog, rowOf } from "./state.js";
import { brief, type Moment, momentOf } from "./timeline.js";

export type Detail = Awaited<ReturnType<typeof detailOf>>;

const MOMENTS_SHOWN = 300;
const DIFF_LENGTH = 300_000;
const MOST_SUBTASKS_DRAWN = 40;

/** One epic: its story, its change, and the proof of that change. */
export async function detailOf(session: Session, id: string) {
  const { forge } = session;
  const { target, epics } = await overviewDespiteBacklog(session);
  const epic = epics.find((one) => one.id === id);
  if (!epic) throw new Refusal(404, `There is no epic "${id}".`);

  const timeline: Moment[] = [];
  let proven: Receipt | undefined;
  let gathered: string | undefined;
  for (const event of forge.journal.events({ epic: id })) {
    const moment = momentOf(event);
    if (moment) timeline.push(moment);
    if (isEvent(event, "plan_made") && event.subtask === undefined) [proven, gathered] = [undefined, undefined];
    if (isEvent(event, "subtask_gathered")) gathered = event.head;
    if (isEvent(event, "attempt_finished")) proven = event.result.receipt ?? proven;
    if (isEvent(event, "merge_baseline") || isEvent(event, "merge_started")) proven = event.receipt;
  }
  const landed = epic.state === "done" ? epic.commit : undefined;
  const receipt = (landed && (await readReceipt(forge.repository, landed).catch(() => undefined))) || proven;
  const cards = activityOf(forge).cardsOf(id);
  const findings = epic.findings?.length ? epic.findings : (receipt?.findings ?? []);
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
    diff: await diffOf(forge.repository, epic, target, landed ? receipt?.base : undefined, gathered),
    timeline: timeline.slice(-MOMENTS_SHOWN),
    earlier: Math.max(0, timeline.length - MOMENTS_SHOWN),
  };
}

async function diffOf(repository: Repository, epic: EpicSummary, target: string, provenOn?: string, gathered?: string) {
  const named = epic.commit ?? (epic.branch ? `refs/heads/${epic.branch}` : gathered);
  const head = named && (await repository.read.commitOf(named));
  if (!head) return undefined;
  const base = await (epic.state === "done"
    ? repository.read.commitOf(provenOn ?? `${head}^`)
    : repository.ask(["merge-base", await repository.resolve(target), head]));
  if (!base) return undefined;
  const text = await repository.diff(base, head);
  return { base, head, text: visible(text.slice(0, DIFF_LENGTH)), cut: text.length > DIFF_LENGTH };
}

/** Who approves a diff must see all of it, so a character that hides or reorders text is spelled out, never dropped. */
const visible = (diff: string): string =>
  diff
    .replaceAll("\r\n", "\n")
    .replace(
      /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
    );
