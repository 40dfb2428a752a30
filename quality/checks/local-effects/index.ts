import type { Change, FindingInput, Forge, Plugin } from "forge-agent";
import { findIgnored } from "#shared";
import { findChangedScripts, readGitSetUp } from "./called-scripts.js";
import { CALLED, describeEffect } from "./describe.js";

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
      describeEffect(forge, forge.repository.root, git, file) ??
      (scripts.includes(path) ? CALLED : undefined) ??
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

export default {
  name: "local-effects",
  apiVersion: 1,
  description: "Finds files that take effect on the user's machine just by being there, such as hooks and `.env`.",
  required: true,
  apply(forge) {
    forge.provide("local-effects", () => ({
      guardFolder: async (site) => (await import("./folder-guard.js")).guardFolder(forge, site),
    }));
    forge.hooks.conclude.tapPromise("local-effects", async ({ change }) =>
      change.files.length > 0 && !change.oversized ? { findings: await findEffects(forge, change) } : undefined,
    );
  },
} satisfies Plugin;
