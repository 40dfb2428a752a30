import { runProcess } from "forge-agent";
import { expect, onTestFinished, test, vi } from "vitest";
import { openForge } from "#internal";
import { builtins } from "../../dist/plugins/builtins.js";
import { survive } from "../support/chaos.ts";
import { testWith } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

test("after kills, rivals and a person's commits at seeded moments, nothing is lost, left or done twice", async () => {
  const faults = ["kill", "killAndRace", "commit"];
  expect((await survive({ seed: 2, blows: 4, faults, strays: true })).struck).toBeGreaterThan(0);
});

testWith("bwrap")("the same holds in the sandbox, where the engine's whole process group is killed", async () => {
  const setting = { seed: 4, blows: 2, faults: ["killGroup"], isolation: "os", strays: true };
  expect(await survive(setting)).toMatchObject({ stops: [] });
});

test("epics that run side by side are each proven on top of those that landed before", async () => {
  const epics = ["a", "b"].map((id) => ({ id, title: id }));
  const config = { concurrency: { max_epics: 2 }, quality_gates: { max_attempts: 1 } };
  const { of } = await tinyProject({
    epics,
    config,
    files: { "tests/either.sh": "! test -e a.txt -a -e b.txt\n" },
  }).run();
  expect(
    of("epic_outcome")
      .map(({ kind }) => kind)
      .sort(),
  ).toEqual(["done", "shelved"]);
});

test("an epic is built on the branch of one that waits for approval and on all that has landed since, and lands after it", async () => {
  const epics = [
    { id: "A", title: "A" },
    { id: "B", title: "B", depends_on: ["A"] },
  ];
  const project = tinyProject({
    epics,
    config: { approval: { mode: "manual" }, concurrency: { build_ahead: true } },
    worker: `[ $FORGE_EPIC = A ] || cat A.txt since.txt || exit 1; ${adds("$FORGE_EPIC")}`,
  });
  expect((await project.run(["--max-tasks", "1"])).outcome.cause).toBe("approval.manual");
  project.commit({ "since.txt": "" }, "Since");
  expect((await project.run()).outcome.cause).toBe("dependency.awaits_approval");
  await project.forge(["approve", "A"]);
  expect((await project.run()).of("attempt_started")).toEqual([]);
  await project.forge(["approve", "B"]);
  expect(project.git("log", "--format=%s")).toBe("B\nA\nSince\nStart");
});

test("a night's sleep in every command neither fails a service nor stretches a deadline", async () => {
  const slept = { ms: 0 };
  for (const clock of [Date, performance]) {
    const now = clock.now.bind(clock);
    const spy = vi.spyOn(clock, "now").mockImplementation(() => now() + slept.ms);
    onTestFinished(() => spy.mockRestore());
  }
  const run = (command, options) => {
    slept.ms += 8 * 3_600_000;
    return runProcess(command, options);
  };
  const sleepy = {
    name: "sleepy",
    apiVersion: 1,
    apply: (forge) => forge.provide("isolation.none", () => ({ name: "none", run })),
  };
  const services = { ready: 'test -e "$TMPDIR/asked" || ! touch "$TMPDIR/asked"' };
  const session = await openForge({
    cwd: tinyProject({ config: { project: { services } } }).root,
    builtins: [...builtins, sleepy],
  });
  onTestFinished(session.close);
  const { outcomes } = await session.run({ once: true, signal: new AbortController().signal });
  expect(outcomes).toEqual({ E1: "done" });
  expect(session.forge.secondsFor("test")).toBeLessThan(8 * 3600);
});
