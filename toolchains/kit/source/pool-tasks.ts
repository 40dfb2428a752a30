// What the threads of the pool run.

import type { Reading } from "forge-agent";
import type { Dialect } from "./dialect.js";
import { locateTests } from "./locate-tests.js";
import { markChange } from "./markers.js";
import { mutants } from "./mutants.js";
import { originalTests, testsOnBase } from "./overlays.js";
import { type Roles, withRoles } from "./roles.js";
import { successors } from "./successors.js";
import { tripwire } from "./tripwire.js";
import { findTestFiles, usedByProduct } from "./usage-queries.js";

const TASKS = {
  successors,
  locateTests,
  originalTests,
  testsOnBase,
  tripwire,
  mutants,
  markChange,
  findTestFiles,
  usedByProduct,
};
type Tasks = typeof TASKS;

/** Runs a task in the pool. `roles` override those that the dialect gives by name. */
export type RunTask = <Name extends keyof Tasks>(
  name: Name,
  input: Parameters<Tasks[Name]>[1],
  reading: Reading,
  roles?: Roles,
) => Promise<Awaited<ReturnType<Tasks[Name]>>>;

export async function runTask(task: {
  dialect: string;
  name: keyof Tasks;
  input: never;
  roles?: Roles;
}): Promise<unknown> {
  const { default: dialect }: { default: Dialect } = await import(task.dialect);
  return TASKS[task.name](withRoles(dialect, task.roles), task.input);
}
