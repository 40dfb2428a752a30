import type { Plan, Subtask } from "forge-agent";

/** A person wrote these subtasks: a plugin may warn of them, and never rewrites them. */
export const isWritten = ({ epic, oversize }: Plan): boolean => epic.subtasks.length > 0 && !oversize;

/** The ids of all that is built before a subtask. */
export function builtBefore(subtasks: readonly Subtask[], subtask: Subtask): Set<string> {
  const before = new Set(subtask.depends_on);
  for (const id of before)
    for (const next of subtasks.find((other) => other.id === id)?.depends_on ?? []) before.add(next);
  return before;
}

/** They may be built side by side. */
export const areUnordered = (subtasks: readonly Subtask[], one: Subtask, other: Subtask): boolean =>
  one !== other && !builtBefore(subtasks, one).has(other.id) && !builtBefore(subtasks, other).has(one.id);
