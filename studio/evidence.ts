import { type Epic, type Finding, isEvent, type Receipt, type Recorded } from "forge-agent";
import type { Session } from "#internal";
import { type Criterion, digest, EPICS_VIEW, type EpicState, isSameWork, readReceipt, withIntake } from "#kernel";
import { formatTestCounts, listReceiptFacts } from "#shared";

/** What the dashboard and the terminal UI show about an epic's work. */
export interface Evidence {
  /** The epic, with what intake filled in. */
  task: Epic;
  /** The receipt of the commit that landed, or else the latest proof. */
  receipt?: Receipt;
  /** The findings of the outcome, that proof and the reviewers. */
  findings: Finding[];
  /** The commit that combines the subtasks so far. */
  integrated?: string;
}

/** What the journal holds about the current attempt at an epic. */
interface Work extends Pick<Evidence, "receipt" | "integrated"> {
  intake?: Recorded<"task_understood">["intake"];
  review?: Pick<Receipt, "findings" | "not_checked">;
}

export async function readEvidence(session: Session, epic: EpicState): Promise<Evidence> {
  const { intake, receipt, review, integrated } = readWork(session, epic);
  const task = intake ? withIntake(epic.spec, intake) : epic.spec;
  const landedAs = epic.state === "done" ? epic.commit : undefined;
  const stored = landedAs && (await readReceipt(session.forge.repository, landedAs).catch(() => undefined));
  if (stored) return { task, receipt: stored, findings: stored.findings };

  const findings = [epic, receipt, review].flatMap((source) => source?.findings ?? []);
  const keyOf = ({ code, file, line, message }: Finding) => JSON.stringify([code, file, line, message]);
  return {
    task,
    receipt: receipt && { ...receipt, not_checked: [...receipt.not_checked, ...(review?.not_checked ?? [])] },
    findings: [...new Map(findings.map((finding) => [keyOf(finding), finding])).values()],
    integrated,
  };
}

function readWork({ forge }: Session, { id, spec, state }: EpicState): Work {
  let work: Work = {};
  let started: Epic | undefined;
  for (const event of forge.journal.events({ epic: id })) {
    const { intake } = work;
    if (isEvent(event, "epic_started")) {
      if (started && !isSameWork(started, event.spec)) work = {};
      started = event.spec;
    }
    if (isEvent(event, "epic_requeued") && !event.keep) work = {};
    if (isEvent(event, "task_understood")) work.intake = event.intake;
    if (isEvent(event, "plan_made") && event.subtask === undefined) work = { intake };
    if (isEvent(event, "work_resumed")) work = { intake };
    // New work makes the earlier review stale.
    if (isEvent(event, "subtask_gathered")) work = { intake, receipt: work.receipt, integrated: event.head };
    if (isEvent(event, "attempt_finished")) work.receipt = event.result.receipt ?? work.receipt;
    if (isEvent(event, "merge_baseline")) work.receipt = event.receipt;
    if (isEvent(event, "review_finished")) work.review = event;
  }
  const wasEdited = state === "queued" && started && !isSameWork(started, spec);
  return wasEdited ? {} : work;
}

/** Finds the commit whose diff stands for an epic's work. */
export async function findHead(
  session: Session,
  epic: EpicState,
  { integrated }: Evidence,
): Promise<string | undefined> {
  const named = epic.commit ?? (epic.branch ? `refs/heads/${epic.branch}` : integrated);
  return named && (await session.forge.repository.read.resolveCommit(named));
}

/** A key for what a person decides on: the diff's head, the question, the findings to waive, and those shown. */
export const digestReview = (epic: EpicState, evidence: Evidence, head: string | undefined): string =>
  digest([head, epic.question, epic.findings ?? [], evidence.findings]);

/** Lists the task's criteria and the receipt's, each with its held-out tests. */
export function listCriteria({ task, receipt }: Evidence): Criterion[] {
  const examined = receipt?.criteria ?? [];
  const unexamined = task.acceptance.filter((text) => !examined.some((criterion) => criterion.text === text));
  return [...examined, ...unexamined.map((text): Criterion => ({ text, result: "not_checked", tests: [] }))];
}

/** Lists a receipt's facts, except its criteria and the lines that never ran. Those are shown in full. */
export const listOtherFacts = (receipt: Receipt): [string, string][] => [
  ["Tests", formatTestCounts(receipt)],
  ...listReceiptFacts({ ...receipt, criteria: [], unexecuted: [] }),
];

/** Finds the merge base of `commit` and the branch that its epic was built for. */
export async function findMergeBase(session: Session, epic: string, commit: string): Promise<string | undefined> {
  const { target = await session.target() } = session.forge.view(EPICS_VIEW).get(epic) ?? {};
  return session.forge.repository.gitOrUndefined(["merge-base", `refs/heads/${target}`, commit]);
}
