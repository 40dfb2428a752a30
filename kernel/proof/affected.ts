import { inFiles, slowerThan } from "./pace.js";
import type { Run } from "./suite.js";
import { byId, changedPaths, type Trial } from "./trial.js";

export interface Affected {
  /** Both hold only the tests that can reach the change. */
  base: Run;
  head: Run;
  /** How many others the base has. */
  leftOut: number;
}

/**
 * The short way for one subtask's share of an epic, whose combined tree gets the whole suite later. It can only clear
 * a change: a test may fail just for running without the others, so any doubt goes to the whole suite.
 */
export async function runAffected(trial: Trial): Promise<Affected | undefined> {
  const { suite, change, reading } = trial;
  const paths = changedPaths(trial, "code", "test");
  if (paths.length < change.files.length) return undefined;
  const files = await suite.part.toolchain.reach?.(change.head, paths, reading);
  if (!files?.length) return undefined;

  const whole = await suite.baseline(change.base.id);
  const reached = new Set(inFiles(whole.tests, [...files, undefined]));
  const savesTime = slowerThan(0, whole.tests)(whole.tests.filter((test) => !reached.has(test)));
  if (whole.state !== "ran" || !savesTime) return undefined;

  const head = await suite.run(change.head.id, { files });
  const now = byId(head);
  const tests = whole.tests.filter((test) => reached.has(test) || now.has(test.id));
  const isClear =
    head.state === "ran" &&
    head.exitCode === 0 &&
    head.tests.every(({ status }) => status !== "failed") &&
    tests.every(({ id, status }) => now.get(id)?.status === status);
  return isClear ? { base: { ...whole, tests }, head, leftOut: whole.tests.length - tests.length } : undefined;
}
