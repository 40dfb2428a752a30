import { isUtf8 } from "node:buffer";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "forge-agent";

const DIFF = ["diff-tree", "-r", "-p", "--binary", "--no-renames", "--no-ext-diff", "--no-textconv"];

/** Returns a patch for `git apply`. JSON holds only Unicode, so a patch with other bytes uses the binary format. */
export async function createPatch(repository: Repository, base: string, work: string): Promise<string> {
  const { code, stdout } = await repository.tryGit([...DIFF, base, work]);
  if (code === 0 && isUtf8(stdout)) return stdout.toString();
  await writeFile(join(repository.gitDir, "info/attributes"), "* -diff\n");
  return `${await repository.git([...DIFF, base, work])}\n`;
}
