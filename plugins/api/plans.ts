import type { Plan, Subtask } from "forge-agent";

/** Whether the user wrote this plan's subtasks. A plugin may warn about such a plan, but must not rewrite it. */
export const isUserWritten = ({ epic, oversize }: Plan): boolean => epic.subtasks.length > 0 && !oversize;

/** The ids of the subtasks that this one depends on, directly or indirectly. */
export function builtBefore(subtasks: readonly Subtask[], subtask: Subtask): Set<string> {
  const before = new Set(subtask.depends_on);
  for (const id of before)
    for (const next of subtasks.find((other) => other.id === id)?.depends_on ?? []) before.add(next);
  return before;
}

/** Whether neither subtask depends on the other, so that they may be built in parallel. */
export const areUnordered = (subtasks: readonly Subtask[], one: Subtask, other: Subtask): boolean =>
  one !== other && !builtBefore(subtasks, one).has(other.id) && !builtBefore(subtasks, other).has(one.id);
