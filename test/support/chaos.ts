import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { tempFolder, until } from "./project.ts";
import { adds, tinyProject } from "./tiny.ts";

/**
 * Works three epics, killing the engine `kills` times, each a few events and milliseconds into its run; a person commits
 * to the target in between. Then holds the journal and the repository to what a crash must never change.
 */
export async function survive(seed, kills) {
  const log = join(tempFolder(), "runs");
  const epics = [
    { id: "A", title: "Two", subtasks: [{ id: "a1" }, { id: "a2" }] },
    { id: "B", title: "After A", depends_on: ["A"] },
    { id: "C", title: "Lies first" },
  ];
  const worker = `echo "$FORGE_SUBTASK $FORGE_ATTEMPT" >> ${log}; [ $FORGE_EPIC$FORGE_ATTEMPT = C1 ] || { ${adds("$FORGE_SUBTASK")}; }`;
  const project = tinyProject({ epics, worker, config: { concurrency: { max_epics: 1 + (seed % 2) } } });
  project.write({ "mine.txt": "uncommitted\n" });
  let killed = 0;
  for (const [events, ms, commits] of fc.sample(fc.tuple(fc.nat(30), fc.nat(60), fc.nat(4)), {
    seed,
    numRuns: kills,
    unbiased: true,
  })) {
    const { child, seen, ended } = project.start(["run", "--once", "--json"]);
    await until(() => seen.stdout.split("\n").length > events + 1 || child.exitCode !== null);
    await sleep(ms);
    killed += Number(child.kill("SIGKILL"));
    await ended;
    await until(() => !processesIn(project.root), "the engine's processes to end");
    if (commits === 0) project.git("commit", "-q", "--allow-empty", "-m", "A person's commit");
  }
  expect((await project.run()).code).toBe(0);

  const journal = (await project.forge(["events", "--json"])).json;
  const of = (type) => journal.filter((event) => event.type === type);
  expect(
    of("epic_outcome")
      .map(({ epic, kind }) => `${epic} ${kind}`)
      .sort(),
  ).toEqual(["A done", "B done", "C done"]);
  expect(
    project.git("log", "--format=%(trailers:key=Forge-Epic,valueonly)").split(/\s+/).filter(Boolean).sort(),
  ).toEqual(["A", "B", "C"]);
  expect(
    of("attempt_built")
      .map(({ subtask }) => subtask)
      .sort(),
  ).toEqual(["B", "C", "C", "a1", "a2"]);
  expect(readFileSync(log, "utf8").trim().split("\n").length).toBeLessThanOrEqual(of("attempt_started").length);
  project.git("fsck", "--strict");
  expect([project.git("status", "--porcelain"), project.git("worktree", "list").split("\n").length]).toEqual([
    "?? mine.txt",
    1,
  ]);
  expect(execFileSync("find", [".git", "-name", "*.lock"], { cwd: project.root, encoding: "utf8" })).toBe("");
  return killed;
}

/** Git finishes what it was writing when Forge died. */
function processesIn(folder) {
  if (process.platform !== "linux") return false;
  return execFileSync("sh", ["-c", "readlink /proc/[0-9]*/cwd || true"], { encoding: "utf8", stdio: "pipe" }).includes(
    folder,
  );
}
