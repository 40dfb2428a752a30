import { basename, relative } from "node:path";
import type { FileChange, Forge } from "forge-agent";
import { isInTestData } from "#syntax";
import { findPackageHooks, type GitSetUp } from "./called-scripts.js";
import { EFFECTS } from "./names.js";

export const CALLED = "is run by a hook, an install or a command outside the sandbox";

type ChangedFile = Pick<FileChange, "path" | "before" | "after" | "changedLines">;

/** What a changed file does on the user's machine, if anything. Its path is relative to `root`. */
export function describeEffect(forge: Forge, root: string, git: GitSetUp, file: ChangedFile): string | undefined {
  const { path, before, after } = file;
  const inRepository = (absolute: string) => relative(root, absolute).toLowerCase();
  const hooks = inRepository(git.hooksFolder);
  if (`${path.toLowerCase()}/`.startsWith(`${hooks}/`)) return "lies in your folder of git hooks";
  if (git.included.map(inRepository).includes(path.toLowerCase())) return "is included in your git config";
  // A project among the tests' data has settings too, and nobody opens it.
  if (forge.roleOf(path) === "test" && isInTestData(path)) return undefined;
  if (basename(path) === ".gitattributes" && namesDriver(file, git))
    return "has git run one of your filters or drivers";
  if (basename(path) === "package.json" && findPackageHooks(before) !== findPackageHooks(after))
    return "sets up git hooks";
  return EFFECTS.find(([names]) => names.test(path))?.[1];
}

/** Whether a new line chooses a program that the user's git config defines. LFS runs nothing of the project's. */
function namesDriver({ after, changedLines }: ChangedFile, { settings }: GitSetUp): boolean {
  const lines = after?.split("\n") ?? [];
  const chosen = changedLines.flatMap((line) => [...(lines[line - 1] ?? "").matchAll(/\b(filter|merge|diff)=(\S+)/g)]);
  return chosen.some(
    ([, kind, name]) => name !== "lfs" && settings.some(({ key }) => key.startsWith(`${kind}.${name}.`)),
  );
}
