import { type Finding, isEvent, type Receipt } from "forge-agent";
import type { Session } from "#internal";
import { EPICS_VIEW } from "#kernel";
import { showControlCharacters } from "#shared";

/** What the dashboard and the terminal UI show about an epic's work. */
export interface Evidence {
  /** The latest proof. */
  receipt?: Receipt;
  /** The findings of the outcome, that proof and the reviewers. */
  findings: Finding[];
  /** The commit that combines the subtasks so far. */
  integrated?: string;
}

export function readEvidence({ forge }: Session, epic: string): Evidence {
  let seen: Omit<Evidence, "findings"> & { review?: Pick<Receipt, "findings" | "not_checked"> } = {};
  for (const event of forge.journal.events({ epic })) {
    if (isEvent(event, "plan_made") && event.subtask === undefined) seen = {};
    if (isEvent(event, "work_resumed")) seen = {};
    // New work makes the earlier review stale.
    if (isEvent(event, "subtask_gathered")) seen = { receipt: seen.receipt, integrated: event.head };
    if (isEvent(event, "attempt_finished")) seen.receipt = event.result.receipt ?? seen.receipt;
    if (isEvent(event, "merge_baseline")) seen.receipt = event.receipt;
    if (isEvent(event, "review_finished")) seen.review = event;
  }
  const { receipt, review, integrated } = seen;
  const { outcome } = forge.view(EPICS_VIEW).get(epic) ?? {};
  const findings = [outcome, receipt, review].flatMap((source) => source?.findings ?? []);
  const keyOf = ({ code, file, line, message }: Finding) => JSON.stringify([code, file, line, message]);
  return {
    receipt: receipt && { ...receipt, not_checked: [...receipt.not_checked, ...(review?.not_checked ?? [])] },
    findings: [...new Map(findings.map((finding) => [keyOf(finding), finding])).values()],
    integrated,
  };
}

/** Finds the merge base of `commit` and the branch that its epic was built for. */
export async function findMergeBase(session: Session, epic: string, commit: string): Promise<string | undefined> {
  const { target = await session.target() } = session.forge.view(EPICS_VIEW).get(epic) ?? {};
  return session.forge.repository.gitOrUndefined(["merge-base", `refs/heads/${target}`, commit]);
}

/** Escapes characters that hide or reorder text, so that an approver sees the whole diff. */
export const readEscapedDiff = async ({ forge }: Session, base: string, head: string): Promise<string> =>
  showControlCharacters(await forge.repository.diff(base, head));
