import { type Epic, EpicStopped } from "forge-agent";
import type { Following } from "../follow/context.js";
import { BRANCH_MOVED } from "../follow/record.js";
import { branchOf } from "../remote.js";

const branchMoved = (id: string, why: string, remedy: string): EpicStopped =>
  new EpicStopped({
    kind: "escalated",
    cause: BRANCH_MOVED,
    message: `${branchOf(id)} on the remote ${why}.`,
    advice: `Ask for any change in a comment on its pull request. To start again, ${remedy} \`forge requeue ${id}\`.`,
  });

/** Throws if people have committed to the branch, since work that starts from the target would lose that. */
export async function requireOnlyOwnCommits({ remote, target }: Following, id: string): Promise<void> {
  const tip = remote.tipOf(id);
  if (tip && (await remote.listOthersCommits(tip, target)).length > 0)
    throw branchMoved(id, "has commits that are not Forge's, and that this work would lose", "rename it, and run");
}

/** Throws if a person or another clone has changed the branch since the work began. */
export function requireUnmoved({ remote, records, activity }: Following, epic: Epic): void {
  const tip = remote.tipOf(epic.id);
  const tips = activity.get(epic.id)?.tips;
  const isVacant = !tip && !records.read(epic).pull;
  if (tips && !tips.includes(tip ?? "") && !isVacant) throw branchMoved(epic.id, "changed during this work", "run");
}

/** Notes the tips that the work takes account of: the present one, and the commit that is about to be pushed. */
export function noteTips({ forge, remote }: Following, id: string, ...pushing: string[]): void {
  forge.emit({ type: "branch_seen", epic: id, tips: [remote.tipOf(id) ?? "", ...pushing] });
}
