// What the threads of the pool run.
import type { Dialect } from "./dialect.js";
import { mutants } from "./mutants.js";
import { originalTests, testsOnBase } from "./overlays.js";
import { successors } from "./successors.js";
import { tripwire } from "./tripwire.js";

const TASKS = { successors, originalTests, testsOnBase, tripwire, mutants };
export type Tasks = typeof TASKS;

export async function perform(task: { dialect: string; name: keyof Tasks; input: never }): Promise<unknown> {
  const { default: dialect }: { default: Dialect } = await import(task.dialect);
  return TASKS[task.name](dialect, task.input);
}
