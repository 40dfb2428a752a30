import type { Examination, Plugin } from "forge-agent";
import type { PartialRuns } from "#kernel";
import { byId, changedPaths } from "#kernel";
import { inFiles, slowerThan } from "./shared/slow-tests.js";

/** It can only clear a change: a test may fail just for running without the others, so any doubt goes to the whole suite. */
async function runAffected({
  change,
  toolchain,
  reading,
  baseline,
  run,
}: Examination): Promise<PartialRuns | undefined> {
  const paths = changedPaths(change, toolchain, "code", "test");
  if (paths.length < change.files.length) return undefined;
  const files = await toolchain.reach?.(change.head, paths, reading);
  if (!files?.length) return undefined;

  const whole = await baseline();
  if (whole?.state !== "ran") return undefined;
  const reached = new Set(inFiles(whole.tests, [...files, undefined]));
  const savesTime = slowerThan(0, whole.tests)(whole.tests.filter((test) => !reached.has(test)));
  if (!savesTime) return undefined;

  const head = await run(change.head.id, { only: { files } });
  const now = byId(head);
  const tests = whole.tests.filter((test) => reached.has(test) || now.has(test.id));
  const isClear =
    head.state === "ran" &&
    head.exitCode === 0 &&
    head.tests.every(({ status }) => status !== "failed") &&
    tests.every(({ id, status }) => now.get(id)?.status === status);
  return isClear ? { base: { ...whole, tests }, head, leftOut: whole.tests.length - tests.length } : undefined;
}

export default {
  name: "affected-tests",
  apiVersion: 1,
  description: "Tests one subtask of several with only the tests that can reach it. What lands gets the whole suite.",
  apply(forge) {
    forge.provide("affected-tests", () => runAffected);
  },
} satisfies Plugin;
