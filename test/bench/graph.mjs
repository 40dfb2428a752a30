// Measures the code graph on real repositories, and how often the modules that read it would hold back changes that
// those projects accepted:  node test/bench/graph.mjs COMMITS REPOSITORY...

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readTree } from "forge-agent";
import { openForge } from "#internal";
import { splitNul } from "#kernel";
import { readGraph } from "#shared";
import { builtins } from "../../dist/plugins/builtins.js";
import { newDisagreements } from "../../dist/quality/modules/coherence-auditor.js";
import { findSwitchProblems } from "../../dist/quality/modules/vocabulary/vocabulary-checker.js";

const [count, ...repositories] = process.argv.slice(2);
process.env.XDG_CACHE_HOME = mkdtempSync(join(tmpdir(), "forge-bench-"));

for (const cwd of repositories) {
  const session = await openForge({ cwd, builtins });
  const { forge } = session;
  const { repository } = forge;
  const tree = await readTree(repository, await repository.resolve("HEAD"));
  const timed = async () => {
    const started = performance.now();
    return [await readGraph(tree, forge.roleOf, forge), performance.now() - started];
  };
  const [[graph, cold], [, warm]] = [await timed(), await timed()];
  const linked = graph.code.filter((path) => graph.importsOf(path).length + graph.importersOf(path).length > 0);
  const tests = graph.testsThatMayRun([...graph.outlines.keys()]).length;
  const shares = graph.code.flatMap((path) => graph.testsReaching([path])?.length ?? []).sort((a, b) => a - b);
  console.log(`${cwd}: ${graph.code.length} source files, ${linked.length} linked by imports`);
  console.log(`  from the cache: ${(cold / warm).toFixed(1)} times as fast as the first build`);
  console.log(
    `  reach is told for ${shares.length}; the median takes ${shares[shares.length >> 1]} of ${tests} test files`,
  );

  const graphs = await forge.use("graph");
  const log = await repository.git(["log", "--first-parent", `--max-count=${count}`, "--format=%H %P"]);
  const pairs = log
    .split("\n")
    .map((line) => line.split(" "))
    .filter(([, parent]) => parent);
  let held = 0;
  for (const [commit, parent] of pairs) {
    const paths = splitNul(await repository.git(["diff-tree", "-r", "-z", "--name-only", parent, commit]));
    const changed = new Map(paths.map((path) => [path, path]));
    const both = { head: await graphs.at(commit), base: await graphs.at(parent), changed };
    const blocking = [...newDisagreements(both), ...findSwitchProblems(both)].filter(
      ({ severity }) => severity !== "note",
    );
    for (const { message } of blocking) console.log(`    ${commit.slice(0, 8)} ${message}`);
    held += Number(blocking.length > 0);
  }
  console.log(`  held back: ${held} of ${pairs.length} accepted changes`);
  await session.close();
}
rmSync(process.env.XDG_CACHE_HOME, { recursive: true });
