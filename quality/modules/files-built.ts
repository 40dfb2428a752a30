import { type Forge, isEvent } from "forge-agent";
import { splitNul } from "#kernel";

/** The files that a subtask of the current plan really changed, later repairs aside. */
export async function readFilesBuiltBy(
  { journal, repository }: Forge,
  epic: string,
  subtask: string,
): Promise<string[]> {
  const events = [...journal.events({ epic })];
  const planned = events.findLastIndex((event) => isEvent(event, "plan_made") && !event.subtask);
  const integrated = events.slice(planned).filter((event) => isEvent(event, "subtask_gathered"));
  const head = integrated.find((event) => event.subtask === subtask)?.head;
  return head ? splitNul(await repository.git(["diff-tree", "-r", "-z", "--no-commit-id", "--name-only", head])) : [];
}
