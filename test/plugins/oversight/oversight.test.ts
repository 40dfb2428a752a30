import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openForge } from "#internal";
import { builtins } from "../../../dist/plugins/builtins.js";
import { tierOf } from "../../../plugins/oversight/trust-ledger.ts";
import { tempFolder } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { plans, withTeam } from "../../support/team.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

const trust = { approval: { mode: "trust" } };
const epicsOf = (...ids) => ids.map((id) => ({ id, title: id }));

test("one false claim demotes at once, and proven changes promote slowly", async () => {
  const worker = `[ $FORGE_EPIC$FORGE_ATTEMPT = B1 ] || { ${adds("$FORGE_EPIC")}; }`;
  const project = tinyProject({ worker, epics: epicsOf("A", "B"), config: trust });
  const { of } = await project.run();
  expect(of("epic_outcome").map(({ cause }) => cause)).toEqual(["merge.landed", "approval.low_trust"]);
  expect(of("trust_demotion")).toMatchObject([{ epic: "B", worker: "command" }]);
  expect([0, 2, 3, 5, 6].map((streak) => tierOf({ false_claims: 1, streak }, 3))).toEqual([
    "probation",
    "probation",
    "watched",
    "watched",
    "trusted",
  ]);
});

test.each([
  ["approval.size", "seq 150 > big.txt"],
  ["approval.cross_package", "echo 'x = 1' | tee one/x.py > two/x.py"],
])("a trusted worker still waits for %s", async (cause, extra) => {
  const files = { "one/pyproject.toml": "", "two/pyproject.toml": "" };
  const { run } = await withTeam(
    { decomposer: plans({ id: "a", estimated_lines: 10 }) },
    { worker: `${adds("a")}; ${extra}`, config: trust, files },
  );
  expect((await run()).outcome.cause).toBe(cause);
});

test("calibration reaches the decomposer, and a size of zero gives no row", async () => {
  const epics = [
    { id: "A", title: "Three", subtasks: ["a", "b", "c"].map((id) => ({ id, estimated_lines: 1 })) },
    { id: "B", title: "Nothing", kind: "chore", depends_on: ["A"] },
  ];
  const worker = `if [ $FORGE_EPIC = A ]; then ${adds("$FORGE_SUBTASK")}; echo yes >> $FORGE_SUBTASK.txt; else touch empty; fi`;
  const { run, asked } = await withTeam(
    { decomposer: plans({ id: "a", estimated_lines: 5 }) },
    { epics, worker, config: { disable: ["integration-architect"] } },
  );
  const { of } = await run();
  expect(asked("decomposer")[0].prompt).toContain("2.0 times their estimates");
  expect([of("calibration_recorded").length, of("calibration_skipped_zero_actual").length]).toEqual([3, 1]);
});

test("repeated failure stops the run, notify hears each outcome as text, and a requeued epic goes first", async () => {
  const log = join(tempFolder(), "log");
  const config = {
    circuit_breaker: { max_failures: 2 },
    notify: `echo "$FORGE_EPIC $FORGE_OUTCOME" >> ${log}`,
    quality_gates: { max_attempts: 1 },
  };
  const project = tinyProject({
    epics: [...epicsOf("A", "B"), { id: "C", title: "C" }],
    config,
    worker: `echo '$(echo ran >> ${log})'; exit 1`,
  });
  expect((await project.run()).of("run_finished")[0].reason).toContain("2 epics in a row failed");
  expect(readFileSync(log, "utf8")).toBe("A shelved\nB shelved\n");

  project.write({ "studio/backlog.yaml": { epics: epicsOf("C", "A", "B") } });
  await project.forge(["backlog", "unshelve", "B"]);
  expect((await project.forge(["priority", "list"])).stdout).toBe("B\n");
  expect((await project.run(["--max-tasks", "1"])).outcome.epic).toBe("B");
});

test("a process that runs twice notifies and demotes once for each, with the variables of .env", async () => {
  const log = join(tempFolder(), "log");
  const config = { notify: `echo "$CHANNEL $FORGE_EPIC" >> ${log}`, quality_gates: { max_attempts: 1 } };
  const project = tinyProject({ epics: epicsOf("A", "B"), config, worker: "true" }).write({ ".env": "CHANNEL=ops\n" });
  const session = await openForge({ cwd: project.root, builtins });
  for (const id of "AB") await session.run({ once: true, only: [id], signal: new AbortController().signal });
  const demotions = [...session.forge.journal.events()].filter(({ type }) => type === "trust_demotion");
  await session.close();
  expect([demotions.length, readFileSync(log, "utf8")]).toEqual([2, "ops A\nops B\n"]);
});

test("clean drops what a landed epic left, and keeps a shelved one's work", async () => {
  const project = tinyProject({
    epics: epicsOf("A", "B"),
    config: { quality_gates: { max_attempts: 1 } },
    worker: `${adds("$FORGE_EPIC")}; [ $FORGE_EPIC = A ]`,
  });
  await project.run();
  expect((await project.forge(["clean", "--json"])).json[0]).toMatchObject({
    epics: 1,
    worktrees: expect.toSatisfy((count) => count > 0),
  });
  expect(project.git("for-each-ref", "--format=%(refname)", "refs/forge/attempts")).toMatch(
    /^refs\/forge\/attempts\/B\/\S+$/,
  );
  expect(project.git("show", "forge/B:B.txt")).toBe("yes");
});

test("retention keeps the logs of the last epics only, and every attempt of one that didn't land", async () => {
  const project = tinyProject({
    epics: epicsOf("A", "B", "C", "D").map((epic) => ({ ...epic, kind: "chore" })),
    config: { quality_gates: { max_attempts: 1 }, retention: { epics: 1 } },
    worker: "echo $FORGE_EPIC > last.txt; [ $FORGE_EPIC = A ] || [ $FORGE_EPIC = C ]",
  });
  const { forge, run } = await forgeOn(project);
  await run();
  const epicsIn = (names, at) => [...new Set(names.map((name) => name.split("/")[at]))].join("");
  expect(epicsIn([...forge.journal.blobs.getKeys()], 1)).toBe("CD");
  expect(epicsIn(project.git("for-each-ref", "--format=%(refname)", "refs/forge/attempts").split("\n"), 3)).toBe("BCD");
});
