import { readdir, readFile, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import { type Forge, type Repository, UsageError } from "forge-agent";
import { z } from "zod";
import { messageOf } from "#kernel";
import { Exam } from "./exam.js";

const MAX_FOLDER_BYTES = 10_000_000;

/** All that no worker may read, as it is kept in one git blob. */
export const HeldOut = z.object({
  /** The user's own files, from path to base64. */
  own: z.record(z.string(), z.string()).optional(),
  exam: Exam.optional(),
  /** The ids of the exam's tests that passed. A later proof must see them pass again. */
  passed: z.array(z.string()).optional(),
});
export type HeldOut = z.infer<typeof HeldOut>;

/** Returns the blob's id. Nothing refers to the blob until a receipt is written, so no worktree gets it. */
export const storeHeldOut = (repository: Repository, heldOut: HeldOut): Promise<string> =>
  repository.git(["hash-object", "-w", "--stdin"], { input: `${JSON.stringify(heldOut, null, 2)}\n` });

/** Undefined if this clone lacks the blob, or it holds something else. */
export async function loadHeldOut(repository: Repository, id: string): Promise<HeldOut | undefined> {
  try {
    return HeldOut.parse(JSON.parse(await repository.git(["cat-file", "blob", "--end-of-options", id])));
  } catch {
    return undefined;
  }
}

/** Reads a folder of the user's held-out tests. Throws a `UsageError` if it can't serve as one. */
export async function readHeldOutFolder(forge: Forge, folder: string): Promise<Record<string, string>> {
  const refuse = (why: string) => new UsageError(`The held-out tests in ${folder} can't be used: ${why}.`);
  const files = await readFiles(folder).catch((error: unknown) => {
    throw refuse(messageOf(error));
  });
  if (!files.some(({ path }) => forge.roleOf(path) === "test"))
    throw refuse("no file there is a test. Put each at the path that it would have in the repository");
  // They are kept beside the receipt, which gets pushed.
  const withSecret = files.find(({ bytes }) => forge.redact(`${bytes}`) !== `${bytes}`);
  if (withSecret) throw refuse(`${withSecret.path} holds a secret`);
  return Object.fromEntries(files.map(({ path, bytes }) => [path, bytes.toString("base64")]));
}

async function readFiles(folder: string): Promise<{ path: string; bytes: Buffer }[]> {
  const files: { path: string; bytes: Buffer }[] = [];
  let size = 0;
  for (const name of (await readdir(folder, { recursive: true })).sort()) {
    const file = join(folder, name);
    const stats = name.split("/").includes(".git") ? undefined : await stat(file);
    if (!stats?.isFile()) continue;
    size += stats.size;
    if (size > MAX_FOLDER_BYTES) throw new Error(`they are over the limit of ${MAX_FOLDER_BYTES / 1e6} MB`);
    files.push({ path: relative(folder, file), bytes: await readFile(file) });
  }
  return files;
}
