import { clip, type Forge, type Plugin, type Run, type Site } from "forge-agent";
import { z } from "zod";
import { splitNul } from "#kernel";
import { someOf } from "#shared";
import { addGraphSection } from "./graph-section.js";

const FAILURES_SHOWN = 5;

function describe({ part, state, tests, output }: Run): string {
  const where = part === "." ? "" : `${part}: `;
  if (state !== "ran") return `${where}${state.replace("_", " ")}\n${clip(output, 3000)}`;
  const count = (wanted: string) => `${tests.filter(({ status }) => status === wanted).length} ${wanted}`;
  const failures = tests.filter(({ status }) => status === "failed").slice(0, FAILURES_SHOWN);
  return [
    `${where}${["passed", "failed", "skipped"].map(count).join(", ")}`,
    ...failures.map(({ id, message = "" }) => `FAILED ${id}\n${clip(message, 1000)}`.trim()),
  ].join("\n");
}

/** Runs, on a clean copy of the worktree, the tests that what has changed since `base` can reach. */
async function runAffected(forge: Forge, site: Site, base: string, signal: AbortSignal): Promise<string> {
  const tree = await site.snapshot();
  const changed = splitNul(await forge.repository.git(["diff-tree", "-r", "-z", "--name-only", base, tree]));
  if (changed.length === 0) return "Nothing has changed yet.";
  const files = (await (await forge.use("graph")).at(tree)).testsReaching(changed);
  const runs = await forge.runTests({ commit: base, tree, only: files && { files }, signal });
  return [
    files ? `Ran ${someOf(files)}.` : "Ran the whole suite, as imports don't tell what this change reaches.",
    ...runs.map(describe),
  ].join("\n");
}

export default {
  name: "incremental-testing",
  apiVersion: 1,
  description: "Points a worker at the tests that its change can reach. What lands has always had the whole suite.",
  needs: ["graph"],
  async apply(forge) {
    const section = { plugin: "incremental-testing", roles: ["worker"], title: "Tests to run as you work" };
    addGraphSection(forge, section, (graph, focus) => {
      const tests = someOf(graph.testsNamedAfter(focus));
      return tests && `${tests}. These test the files of this task. Forge runs the whole suite afterwards.`;
    });
    if (!forge.has("tools")) return;
    (await forge.use("tools")).add(({ site, attempt, signal }) => {
      if (!attempt) return [];
      const run = () => runAffected(forge, site, attempt.base, signal);
      return [
        {
          name: "run_affected_tests",
          description: "Run the tests that your changes can reach.",
          input: z.object({}),
          run,
        },
      ];
    });
  },
} satisfies Plugin;
