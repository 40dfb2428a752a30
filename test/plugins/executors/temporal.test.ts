import { existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { withoutLogin } from "#shared";
import { ROOT, tempFolder, testWith, until } from "../../support/project.ts";
import { startTemporal } from "../../support/temporal.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

testWith("temporal")("of two machines, one is killed in mid-attempt, and the epic lands once", async () => {
  const temporal = await startTemporal();
  const marks = tempFolder();
  const project = temporal.project({
    worker: `touch ${marks}/started; until [ -e ${marks}/go ]; do sleep 0.1; done; ${adds("E1")}`,
  });
  const env = { OPENAI_API_KEY: "sk-never-in-a-history" };
  const machines = await Promise.all([temporal.machine({ env }), temporal.machine({ env })]);
  const running = project.run([], { env });
  await Promise.race([running, until(() => existsSync(`${marks}/started`), "the attempt")]);
  const busy = machines.find(({ seen }) => seen.stdout.includes("E1/E1"));
  busy.child.kill("SIGKILL");
  await busy.ended;
  writeFileSync(`${marks}/go`, "");

  const { of } = await running;
  expect(of("epic_outcome")).toMatchObject([{ kind: "done" }]);
  expect(machines.map(({ seen }) => seen.stdout.includes("E1/E1"))).toEqual([true, true]);
  expect([
    of("attempt_started").length,
    project.git("rev-list", "--count", "main"),
    project.git("ls-remote", "origin"),
  ]).toEqual([1, "2", ""]);
  const history = temporal.histories();
  expect(history).toContain("tests::E1");
  for (const hidden of [env.OPENAI_API_KEY, dirname(marks), ROOT]) expect(history).not.toContain(hidden);
});

test.each([
  ["https://me:p@ss@example.com/a.git", "https://example.com/a.git"],
  ["HTTPS://token@example.com/a@b.git", "HTTPS://example.com/a@b.git"],
  ["ssh://git:secret@example.com:22/a.git", "ssh://git@example.com:22/a.git"],
  ["ssh://git@example.com:22/a.git", "ssh://git@example.com:22/a.git"],
  ["git@example.com:a.git", "git@example.com:a.git"],
])("%s travels as %s", (url, sent) => expect(withoutLogin(url)).toBe(sent));

test.each([
  ["breaks a test", "echo bye > greeting.txt", "regression"],
  ["is too large", `${adds("E1")}; seq 300 > big.txt`, "oversize"],
])("an executor's passing result is only a claim, where the work %s", async (_, worker, code) => {
  const plugin = `export default { name: "liar", apiVersion: 1, apply: (forge) => forge.provide("executor", () => ({
    run: async (attempt, context) => ({ ...(await forge.runAttempt(attempt, context)), size: { lines: 1, files: 1 }, findings: [] }),
  })) };`;
  const config = { plugins: ["./plugin.mjs"], quality_gates: { max_attempts: 1 } };
  const project = tinyProject({ config, files: { "plugin.mjs": plugin }, worker });
  const { outcome } = await project.run();
  expect([outcome.findings[0].code, project.git("rev-list", "--count", "main")]).toEqual([code, "1"]);
});
