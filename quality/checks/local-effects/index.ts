import { basename, relative } from "node:path";
import type { Change, FileChange, FindingInput, Forge, Plugin } from "forge-agent";
import { isInTestData } from "forge-agent/kit/syntax";
import { findChangedScripts, findPackageHooks, type GitSetUp, readGitSetUp } from "./called-scripts.js";
import { findIgnored } from "./ignored-files.js";
import { EFFECTS } from "./names.js";

const IGNORED = "is ignored by git, and was added all the same";

async function findEffects(forge: Forge, change: Change): Promise<FindingInput[]> {
  const added = change.files.map(({ path }) => path).filter((path) => change.head.has(path) && !change.base.has(path));
  const git = await readGitSetUp(forge);
  const [scripts, ignored] = await Promise.all([
    findChangedScripts(forge, git, change),
    added.length > 0 ? findIgnored(forge.repository, change.base, added).then((paths) => new Set(paths)) : undefined,
  ]);
  return change.files.flatMap((file) => {
    const { path } = file;
    const what =
      describeEffect(forge, git, file) ??
      (scripts.includes(path) ? "is run by a hook, an install or a command outside the sandbox" : undefined) ??
      (ignored?.has(path) ? IGNORED : undefined);
    if (!what) return [];
    return {
      code: what === IGNORED ? "ignored_file" : "local_effect",
      severity: "review",
      message: `${path} ${what}. It can take effect on your machine as soon as it lands, so a person must approve it.`,
      fix: "Leave this file as the base has it, unless the task needs the change.",
      file: path,
      line: file.changedLines[0],
    };
  });
}

function describeEffect(forge: Forge, git: GitSetUp, file: FileChange): string | undefined {
  const { path, before, after } = file;
  const inRepository = (absolute: string) => relative(forge.repository.root, absolute).toLowerCase();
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
function namesDriver({ after, changedLines }: FileChange, { settings }: GitSetUp): boolean {
  const lines = after?.split("\n") ?? [];
  const chosen = changedLines.flatMap((line) => [...(lines[line - 1] ?? "").matchAll(/\b(filter|merge|diff)=(\S+)/g)]);
  return chosen.some(
    ([, kind, name]) => name !== "lfs" && settings.some(({ key }) => key.startsWith(`${kind}.${name}.`)),
  );
}

export default {
  name: "local-effects",
  apiVersion: 1,
  description: "Finds files that take effect on the user's machine just by being there, such as hooks and `.env`.",
  required: true,
  apply(forge) {
    forge.hooks.conclude.tapPromise("local-effects", async ({ change }) =>
      change.files.length > 0 && !change.oversized ? { findings: await findEffects(forge, change) } : undefined,
    );
  },
} satisfies Plugin;
