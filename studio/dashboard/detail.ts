import type { Epic, Finding, Receipt } from "forge-agent";
import type { Session } from "#internal";
import type { Criterion, EpicState } from "#kernel";
import { excerptEvidence, formatLocation, listUnexecuted, sanitizeText, showInvisibleCharacters } from "#shared";
import { readDiff } from "../diff.js";
import {
  digestReview,
  type Evidence,
  findHead,
  findMergeBase,
  listCriteria,
  listOtherFacts,
  readEvidence,
} from "../evidence.js";
import { readStatesTolerantly, toSummary } from "../overview.js";
import { readActivity } from "./activity.js";
import { listControls } from "./controls.js";
import { toEpicRow } from "./epic-row.js";
import { drawPlan } from "./graph.js";
import { cutPage, matcher, readNumber } from "./paging.js";
import { HttpError } from "./security.js";
import { describeSpend } from "./spend.js";
import { toTimelineEntry, truncate } from "./timeline.js";

export type Detail = Awaited<ReturnType<typeof readEpicDetail>>;

const PAGE_SIZES = { findings: 20, diff: 1000, timeline: 50 };
const MAX_MESSAGE = 8000;
const MAX_SUBTASKS_DRAWN = 40;

/** Reads one epic's task, proof, diff and timeline. `q` in the query searches the findings, the diff and the timeline. */
export async function readEpicDetail(session: Session, query: URLSearchParams, hasToken: boolean) {
  const { forge } = session;
  const id = query.get("id") ?? "";
  const epic = (await readStatesTolerantly(session)).epics.find((one) => one.id === id);
  if (!epic) throw new HttpError(404, `There is no epic "${id}".`);

  const matches = matcher(query.get("q"));
  const pageOf = <Row>(name: keyof typeof PAGE_SIZES, all: Row[], matching: Row[]) =>
    cutPage(matching, all.length, readNumber(query, name), PAGE_SIZES[name]);
  const evidence = await readEvidence(session, epic);
  const { task, receipt } = evidence;
  const findings = evidence.findings.map(toFindingRow);
  const timeline = [...forge.journal.events({ epic: id })].flatMap((event) => toTimelineEntry(event) ?? []).reverse();
  const head = await findHead(session, epic, evidence);
  const diff = head ? await readEpicDiff(session, epic, head, evidence) : undefined;
  const activity = readActivity(forge);
  const cards = activity.readCards(id);
  const spend = forge.has("costs") ? (await forge.use("costs")).total(id) : undefined;
  return {
    ...toEpicRow(toSummary(epic), MAX_MESSAGE),
    advice: epic.advice && sanitizeText(epic.advice),
    /** The commit that an approval would name. It is the one whose diff is shown. */
    approvable: epic.state === "escalated" ? epic.commit : undefined,
    question: epic.question,
    /** A decision sends this back, and is refused if it no longer fits the epic. */
    digest: digestReview(epic, evidence, head),
    controls: listControls(epic),
    spend: describeSpend(spend, activity.countUnmetered(id)),
    task: describeTask(task),
    criteria: listCriteria(evidence).map((criterion) => toCriterionRow(criterion, hasToken)),
    receipt: receipt && describeReceipt(receipt),
    plan: cards.length > 1 && cards.length <= MAX_SUBTASKS_DRAWN ? drawPlan(cards) : undefined,
    findings: pageOf(
      "findings",
      findings,
      findings.filter((finding) => matches(Object.values(finding))),
    ),
    diff: diff && {
      base: diff.base,
      head: diff.head,
      // A search keeps whole files, since a line means little without those around it.
      ...pageOf("diff", diff.files.flat(), diff.files.filter((file) => matches(file.map(({ text }) => text))).flat()),
    },
    timeline: pageOf(
      "timeline",
      timeline,
      timeline.filter(({ subtask, text }) => matches([subtask, text])),
    ),
  };
}

/** A task may come from an issue, where text can be hidden from the person and not from the model. */
const spellOut = (text: string): string => showInvisibleCharacters(text.replaceAll("\r\n", "\n"));

function describeTask({ title, description, kind, depends_on, must_pass, changes_tests }: Epic) {
  const facts = [
    ["Kind", kind ?? ""],
    ["Depends on", depends_on.join(", ")],
    ["Must pass", must_pass.join(", ")],
    ["May change", changes_tests.join(", ")],
  ];
  return {
    text: spellOut(description || title),
    facts: facts.filter(([, value]) => value).map((fact) => fact.map(spellOut)),
  };
}

const describeReceipt = (receipt: Receipt) => ({
  verdict: receipt.verdict,
  facts: [...listOtherFacts(receipt), ["Tree", receipt.tree]].map((fact) => fact.map(sanitizeText)),
  neverRan: listUnexecuted(receipt).map(sanitizeText),
});

/** A held-out test's name can give away its input, and a worker may reach this port. Only a person has the token. */
const toCriterionRow = ({ text, result, tests }: Criterion, hasToken: boolean) => ({
  text: spellOut(text),
  result,
  tests: tests.map(({ id, result, why }, index) => ({
    name: hasToken ? sanitizeText(id) : `Held-out test ${index + 1}`,
    result,
    why: hasToken && why ? truncate(why) : undefined,
  })),
});

const toFindingRow = (finding: Finding) => ({
  severity: finding.severity,
  where: sanitizeText(`${finding.code} ${formatLocation(finding)}`),
  message: truncate(finding.message),
  evidence: finding.evidence && showInvisibleCharacters(sanitizeText(excerptEvidence(finding.evidence))),
});

async function readEpicDiff(session: Session, epic: EpicState, head: string, { receipt }: Evidence) {
  const { repository } = session.forge;
  // The target holds such a commit, so their merge base is the commit itself.
  const isOnTarget = epic.state === "done" || epic.state === "unverified";
  const provenOn = epic.state === "done" ? receipt?.base : undefined;
  const base = await (isOnTarget
    ? repository.read.resolveCommit(provenOn ?? `${head}^`)
    : findMergeBase(session, epic.id, head));
  return base ? { base, head, files: await readDiff(repository, base, head, receipt) } : undefined;
}
