import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import type { Workspace } from "forge-agent";
import { parseJUnit } from "forge-agent/kit";
import { moduleOf, modulesOf } from "./layout.js";
import type { Case } from "./results.js";

const REPORT = /(^|\/)[^/]*(reports?|results)[^/]*\/([^/]+\/)?TEST-[^/]*\.xml$/;
const COPIED = /(^|\/)(test-classes|classes|resources|it|its)\//;

/** The reports that a build left in the worktree. One that the tree itself holds is not the runner's. */
export async function reportFiles({ dir, tree }: Workspace): Promise<string[]> {
  const modules = modulesOf(tree);
  const entries = await readdir(dir, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile() && entry.name.startsWith("TEST-"))
    .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
    .filter((path) => REPORT.test(path) && !tree.has(path) && !COPIED.test(relative(moduleOf(modules, path), path)))
    .sort();
}

/** The cases in those reports, or undefined if one is cut short. */
export async function readReports(workspace: Workspace): Promise<Case[] | undefined> {
  const modules = modulesOf(workspace.tree);
  const cases: Case[] = [];
  for (const path of await reportFiles(workspace)) {
    const report = await parseJUnit(await readFile(join(workspace.dir, path), "utf8"));
    if (!report) return undefined;
    const module = moduleOf(modules, path);
    for (const one of report) cases.push({ ...one, classname: one.classname || one.suite, module });
  }
  return cases;
}
