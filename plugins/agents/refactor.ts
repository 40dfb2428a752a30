import { type FileChange, type Plugin, setting } from "forge-agent";
import { z } from "zod";
import { readChange } from "#kernel";
import { getTeamLevel, queueFollowUp } from "./team.js";

const REFACTOR = setting(
  "features.refactor",
  z
    .boolean()
    .optional()
    .describe("Queue an epic to remove duplication that a landed one added. Unset: only in the strict profile."),
);

const MIN_DUPLICATE_LINES = 6;
/** Shorter lines are braces and keywords, which any two blocks share. */
const MIN_LINE_LENGTH = 8;

/** Pairs of places that share a run of lines, at least one of them new. One pair for each two files. */
function findDuplicates(files: readonly FileChange[]): string[] {
  const first = new Map<string, { path: string; line: number; end: number; isNew: boolean }>();
  const pairs = new Map<string, string>();
  for (const { path, after, changedLines } of files) {
    const changed = new Set(changedLines);
    const lines = (after ?? "")
      .split("\n")
      .map((text, index) => ({ text: text.trim(), line: index + 1 }))
      .filter(({ text }) => text.length >= MIN_LINE_LENGTH);
    for (let start = 0; start + MIN_DUPLICATE_LINES <= lines.length; start++) {
      const run = lines.slice(start, start + MIN_DUPLICATE_LINES);
      const here = {
        path,
        line: run[0]?.line ?? 0,
        end: run.at(-1)?.line ?? 0,
        isNew: run.every(({ line }) => changed.has(line)),
      };
      const key = run.map(({ text }) => text).join("\n");
      const there = first.get(key);
      if (!there) {
        first.set(key, here);
        continue;
      }
      const overlap = there.path === path && there.end >= here.line;
      if ((here.isNew || there.isNew) && !overlap && !pairs.has(there.path + path))
        pairs.set(there.path + path, `- ${there.path}:${there.line} and ${path}:${here.line}`);
    }
  }
  return [...pairs.values()];
}

export default {
  name: "refactor",
  apiVersion: 1,
  description: "Queues an epic to remove the duplication that a landed one added. It is proven like any other.",
  needs: ["models", "roles"],
  settings: [REFACTOR],
  apply(forge) {
    forge.hooks.learn.tapPromise("refactor", async ({ epic, receipt }) => {
      const isWanted = forge.setting(REFACTOR) ?? (await getTeamLevel(forge)) === "strict";
      if (!receipt || epic.kind === "refactor" || !isWanted) return;
      const { files } = await readChange(forge.repository, receipt.base, receipt.tree);
      const isProduct = (path: string) => ["code", "other"].includes(forge.roleOf(path)) && !forge.isGenerated(path);
      const pairs = findDuplicates(files.filter(({ path }) => isProduct(path)));
      if (pairs.length > 0)
        await queueFollowUp(forge, epic, {
          role: "refactor",
          suffix: "refactor",
          kind: "refactor",
          title: `Remove the duplication in ${epic.id}`,
          facts: pairs.join("\n"),
          priority: epic.priority - 1,
        });
    });
  },
} satisfies Plugin;
