import { readChange } from "../git/change.js";
import { Subtask } from "../schema/epic.js";
import type { Recorded } from "../schema/events.js";
import { moveBranch } from "./branch.js";
import type { EpicRun } from "./epic-run.js";
import { draftPlan } from "./plan.js";
import { rebase } from "./resume.js";
import { measure } from "./size.js";

/**
 * Makes a plan from work that was offered for merging, and reopens it with the findings. The work comes from git and
 * not from the journal, because a person may have added to it, and another clone may have built it.
 */
export async function revise(run: EpicRun, { work, findings, notes }: Recorded<"revision_requested">): Promise<void> {
  const { host, epic } = run;
  const { repository } = host;
  const tip = await run.tip();
  const moved = await rebase(repository, epic.id, { from: work.base, work: work.head, onto: tip, name: "revised" });
  // A conflict is found, and sent to a worker, when the work is proven.
  const { base, head } = moved ? { base: tip, head: moved } : work;
  // The size limit applies to what the revision adds.
  const size = await measure(host, await readChange(repository, base, head));
  const { max_lines, max_files } = draftPlan(host, epic, base).budget;
  const budget = { max_lines: max_lines + size.lines, max_files: max_files + size.files };
  const subtask = epic.id;
  const branch = await moveBranch(repository, epic.id, head);
  const reopened = { type: "subtask_reopened", subtask, findings, repair: { base, from: head } } as const;
  run.record(
    { type: "plan_made", base, subtasks: [Subtask.parse({ id: subtask, title: epic.title })], budget, notes },
    { type: "subtask_gathered", subtask, id: work.head, head, branch },
    ...(findings.length > 0 ? [reopened] : []),
  );
}
