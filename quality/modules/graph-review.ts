import type { FindingInput, Forge } from "forge-agent";
import type { CodeGraph } from "forge-agent/api";
import { languageOf } from "#syntax";

export interface Graphs {
  base: CodeGraph;
  head: CodeGraph;
  /** The changed files, each with the path that it had at the base. */
  changed: ReadonlyMap<string, string>;
}

/** Reviews each epic that changes source by comparing the graph of its tree with that of the base. */
export function reviewGraphs(forge: Forge, name: string, compare: (graphs: Graphs) => FindingInput[]): void {
  forge.hooks.review.tapPromise(name, async ({ base, commit, change }) => {
    const sources = change.files.filter(({ path }) => languageOf(path) && forge.roleOf(path) !== "test");
    if (sources.length === 0) return [];
    const graphs = await forge.use("graph");
    const changed = new Map(sources.map(({ path, movedFrom }) => [path, movedFrom ?? path]));
    return compare({ base: await graphs.at(base), head: await graphs.at(commit), changed });
  });
}
