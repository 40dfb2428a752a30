import { Epic } from "forge-agent";
import { expect, test } from "vitest";
import { Config } from "#kernel";
import { suggestionsFor } from "../../../dist/quality/modules/advisory-tuner.js";
import { rejectionsIn } from "../../../dist/quality/modules/failure-classes.js";
import { Project } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { tinyProject } from "../../support/tiny.ts";

test("failures that repeat reach later workers as advice, and the user as a suggestion", async () => {
  const epics = ["E1", "E2", "E3"].map((id) => ({ id, title: "Too much" }));
  const project = tinyProject({ epics, worker: "seq 230 > big.txt", config: { quality_gates: { max_attempts: 1 } } });
  const { forge, run, events, command } = await forgeOn(project);
  await run();
  const prompts = events("attempt_started").map(({ epic, attempt }) =>
    forge.journal.blobs.get(`prompt/${epic}/${attempt.id}`),
  );
  expect(prompts.map((prompt) => prompt.includes("Keep the diff within its limit"))).toEqual([false, false, true]);
  expect((await command("diagnostics")).text).toContain("3  size (oversize 3) in E3, E2, E1");
  expect(events("tuning_suggested")).toMatchObject([{ epic: "E3", key: "quality_gates.max_lines", value: 250 }]);
  expect((await command("tune")).text).toContain("Consider setting quality_gates.max_lines to 250.");
  expect(project.git("status", "--porcelain")).toBe("");
});

test("every rejection gets a class, and a note gets none", () => {
  const classOf = (type, finding) => {
    const findings = [{ severity: "fail", message: "", ...finding }];
    return rejectionsIn({ type, findings, result: { findings } }).map((one) => one.class);
  };
  expect(classOf("attempt_finished", { code: "regression" })).toEqual(["test_failure"]);
  expect(classOf("attempt_finished", { code: "constructor" })).toEqual(["suspect_code"]);
  expect(classOf("review_finished", { code: "anything" })).toEqual(["review"]);
  expect(classOf("attempt_finished", { code: "lint", severity: "unknown" })).toEqual(["environment"]);
  expect(classOf("attempt_finished", { code: "lint", severity: "note" })).toEqual([]);
});

test("the tuner says nothing of the rare, or of work far over its limit", () => {
  const forge = { config: Config.parse({}), secondsFor: () => 900 };
  const times = (count, sample) => Array(count).fill({ number: 1, passed: false, codes: [], ...sample });
  const late = times(3, { codes: ["worker_timeout"] });
  expect(suggestionsFor(late, forge)).toMatchObject([{ key: "timeouts.worker", value: 1800 }]);
  expect(suggestionsFor([...late, ...times(40, { passed: true })], forge)).toEqual([]);
  expect(suggestionsFor(times(3, { codes: ["oversize"], size: { lines: 2000, files: 1 } }), forge)).toEqual([]);
  expect(suggestionsFor(times(3, { codes: ["oversize"], size: { lines: 2000, files: 5 } }), forge)).toEqual([]);
});

test("run_affected_tests runs only what the worker's change reaches", async () => {
  const testOf = (name) =>
    `import test from "node:test";\nimport { ok } from "node:assert";\nimport { on } from "../${name}.js";\ntest("${name} is on", () => ok(on));\n`;
  const project = new Project({
    "package.json": { type: "module", scripts: { test: "node --test" } },
    ...Object.fromEntries(
      ["a", "b"].flatMap((name) => [
        [`${name}.js`, "export const on = true;\n"],
        [`test/${name}.test.js`, testOf(name)],
      ]),
    ),
  });
  const { forge } = await forgeOn(project, { isolation: "none" });
  const [base, { signal }] = [project.git("rev-parse", "HEAD"), new AbortController()];
  await forge.withSite({ purpose: "work", commit: base, signal }, async (site) => {
    const attempt = { base, epic: Epic.parse({ id: "E", title: "T" }) };
    const tools = await (await forge.use("tools")).for({ role: "worker", site, attempt, signal, emit() {} });
    await site.run("echo 'export const on = false;' > a.js");
    const answer = await tools.find(({ name }) => name === "run_affected_tests").run({});
    expect(answer).toMatch(/^Ran test\/a.test.js.\n0 passed, 1 failed, 0 skipped\nFAILED .*a is on/);
  });
});
