import type { Run } from "../contracts/results.js";
import type { Selection } from "../contracts/toolchain.js";
import { readTree, relativeTo } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { settleAll } from "../process/deadline.js";
import { applyRecipes } from "./project-handle.js";
import { findProjects } from "./projects.js";
import { Suite, type SuiteOptions } from "./suite.js";

/** With `isBase`, recipes are chosen on this commit. */
async function createSuites(
  host: Host,
  options: SuiteOptions & { tree?: string },
  isBase = false,
): Promise<[string, Suite[]]> {
  const tree = await readTree(host.repository, options.tree ?? options.commit);
  const projects = await applyRecipes(host, await findProjects(host, [tree]), options, {
    base: isBase ? tree : undefined,
    head: tree,
  });
  return [tree.id, projects.map((project) => new Suite(host, project, options))];
}

/** Tests every project of a tree. The files of `only` are relative to the repository. */
export async function runTests(
  host: Host,
  request: SuiteOptions & { tree?: string; only?: Selection; round?: number },
): Promise<Run[]> {
  const [tree, suites] = await createSuites(host, request);
  const runs: Run[] = [];
  for (const suite of suites) {
    const only = request.only && {
      ...request.only,
      files: request.only.files?.flatMap((file) => relativeTo(suite.project.path, file) ?? []),
    };
    if (!only || only.files?.length || only.tests?.length) runs.push(await suite.run(tree, only, request.round));
  }
  return runs;
}

/** Each project of a commit, with the versions of its tools. A tool that is missing throws. */
export async function readToolVersions(
  host: Host,
  options: SuiteOptions,
): Promise<{ path: string; language: string; tools: Record<string, string> }[]> {
  const [tree, suites] = await createSuites(host, options);
  const describe = async (suite: Suite) => ({
    path: suite.project.path,
    language: suite.project.toolchain.name,
    tools: await suite.tools(tree),
  });
  return settleAll(suites.map(describe));
}

/**
 * Runs and stores a commit's baseline ahead of the proof. It does nothing for several projects, since the change may
 * affect only some.
 */
export async function takeBaseline(host: Host, options: SuiteOptions): Promise<void> {
  const [tree, [suite, ...others]] = await createSuites(host, options, true);
  if (others.length === 0) await suite?.baseline(tree);
}
