import { lstat, readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Attempt, Environment, WorkerReport } from "forge-agent";
import { parseJson } from "#kernel";

export const COMPLETION_FILE = ".forge/completion.json";
const MAX_COMPLETION_BYTES = 1_000_000;

/** The variables that identify the attempt to a worker's processes. */
export const workerVariables = ({ epic, subtask, number }: Attempt): Environment => ({
  FORGE_EPIC: epic.id,
  FORGE_SUBTASK: subtask.id,
  FORGE_ATTEMPT: `${number}`,
});

/** The claim that a worker left in its worktree, if any. One that is malformed is passed on for the kernel to refuse. */
export async function readCompletion(root: string): Promise<WorkerReport | undefined> {
  const file = join(await realpath(root), COMPLETION_FILE);
  const stats = await lstat(file).catch(() => undefined);
  if (!stats) return undefined;
  const malformed = (why: string) => `${COMPLETION_FILE} ${why}` as unknown as WorkerReport;
  if (!stats.isFile() || stats.size > MAX_COMPLETION_BYTES || (await realpath(file)) !== file)
    return malformed("is not a small plain file");
  const claim = parseJson(await readFile(file, "utf8"));
  if (claim === undefined) return malformed("is not JSON");
  // Only Forge's own adapters say what was used, what it cost, and which notes the worker was given.
  return { ...(claim as WorkerReport), model: undefined, usage: undefined, heard: undefined };
}
