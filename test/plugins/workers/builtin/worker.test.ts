import { callTool, scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import { testWith } from "../../../support/project.ts";
import { adds, tinyProject } from "../../../support/tiny.ts";
import { bash } from "./harness.ts";

/** Runs a backlog with only the worker scripted, and with no role that plans or reviews. */
async function work(worker, { config, ...options } = {}) {
  const model = await scriptedModel({ roles: { worker } });
  onTestFinished(model.close);
  const { default: agents } = await import("../../../../dist/plugins/agents/index.js");
  const disable = agents.filter(({ required }) => !required).map(({ name }) => name);
  const project = tinyProject({ ...options, config: { worker_runtime: "builtin", disable, ...config } });
  return { project, model, ...(await project.run([], { env: model.env })) };
}
const twoEpics = ["E1", "E2"].map((id) => ({ id, title: "Add it" }));
const rates = { "studio/models.yaml": { rates: { "openai/scripted": { input: 1, output: 0 } } } };

testWith("bwrap")(
  "in the sandbox, a false claim is caught, and the second attempt lands from its findings",
  async () => {
    const script = [
      bash(`${adds("E1")}; echo bye > greeting.txt`),
      "All done!",
      "It is done all the same.",
      bash(adds("E1")),
      callTool("search", { pattern: "^yes" }),
      "Added.",
    ];
    const { project, model, outcome, of } = await work(script, { config: { isolation: "os" }, files: rates });
    expect(outcome, outcome.message).toMatchObject({ kind: "done" });
    expect(of("attempt_finished").map(({ verdict }) => verdict)).toEqual(["fail", "pass"]);
    expect(model.requests[3]).toMatchObject({ turn: 0, prompt: expect.stringMatching(/regression.*\+bye/s) });
    expect(model.requests[5].results[1]).toBe("E1.txt:1:yes");
    expect(of("attempt_built")[1].built).toMatchObject({ model: "openai/scripted", claim: { summary: "Added." } });
    const [costs] = (await project.forge(["costs", "--json"])).json;
    expect(costs.by_epic).toMatchObject([{ epic: "E1", calls: 6 }]);
    expect(costs.total.usd).toBeCloseTo(
      of("attempt_built").reduce((sum, { built }) => sum + built.usage.usd, 0),
      8,
    );
  },
);

test.each([
  ["model_refused", [{ text: "Not that.", finish: "content_filter" }], "The model refused to continue. Not that."],
  ["model_empty_reply", ["", " "], "The model's replies were empty."],
])("%s claims nothing and costs no trust", async (code, replies, message) => {
  const { project, outcome, of } = await work([...replies, bash(adds("E1")), "", "Added."]);
  const [first] = of("attempt_built");
  expect([first.built.claim, first.built.failure]).toEqual([undefined, expect.objectContaining({ code, message })]);
  expect(outcome, outcome.message).toMatchObject({ kind: "done" });
  expect((await project.forge(["trust"])).stdout).toContain("0 false claims");
});

test("a worker hears of an untested branch once, and its passing work lands whatever it does next", async () => {
  const write = (path, content) => callTool("write_file", { path, content });
  const script = [
    write("half.js", "exports.half = (n) => {\n  if (n < 0) {\n    return -n / 2;\n  }\n  return n / 2;\n};\n"),
    write("tests/half.sh", `node -e 'require("assert").equal(require("./half.js").half(8), 4)'\n`),
    "Added.",
    bash("echo bye > greeting.txt"),
    "Blocked: I broke it.",
  ];
  const { project, model, outcome, of } = await work(script, { epics: [{ id: "E1", title: "Half", kind: "feature" }] });
  expect(outcome, outcome.message).toMatchObject({ kind: "done" });
  expect(JSON.stringify(model.requests[3])).toContain("unexecuted_lines (note) at half.js:3");
  expect([of("attempt_finished").length, project.read("greeting.txt")]).toEqual([1, "hello\n"]);
  expect(of("merge_started")[0].receipt.unexecuted).toEqual([{ file: "half.js", lines: [[3, 3]] }]);
});

test("a worker that says blocked is heard", async () => {
  const content = JSON.stringify({ status: "blocked", summary: "The tests contradict the task" });
  const { outcome } = await work([callTool("write_file", { path: ".forge/completion.json", content }), "Sorry."]);
  expect(outcome).toMatchObject({ kind: "shelved", message: expect.stringContaining("contradict") });
});

test("a last reply that says blocked outweighs an earlier claim of done", async () => {
  const { outcome } = await work([
    bash(`${adds("E1")}; echo '{"status":"done"}' > .forge/completion.json`),
    "Blocked: no key",
  ]);
  expect(outcome).toMatchObject({ kind: "shelved", message: expect.stringContaining("no key") });
});

test("a worker that is cut short claims no success", async () => {
  const config = { agents: { worker: { max_turns: 1 } }, quality_gates: { max_attempts: 1 } };
  const { outcome, of } = await work(bash(adds("E1")), { config });
  expect([outcome.kind, of("attempt_built")[0].built.claim.status]).toEqual(["shelved", "partial"]);
});

test("a spent budget stops the run cleanly, before the next call and the next epic", async () => {
  const dear = ({ turn }) => ({ ...bash(`echo ${turn}`), usage: { input: 1e6, output: 0 } });
  const { code, model, of } = await work(dear, { epics: twoEpics, files: rates, config: { budget: { max_usd: 1.5 } } });
  expect([code, model.requests.length]).toEqual([1, 2]);
  expect(of("epic_outcome")).toMatchObject([{ epic: "E1", kind: "shelved", cause: "budget.run_spent" }]);
});

test("a provider that is down costs no attempt, and a bad key ends the run", async () => {
  const script = [{ error: { status: 503 } }, { error: { status: 401 } }];
  const epics = [...twoEpics, { id: "E3", title: "Never taken up" }];
  const { of } = await work(script, { epics, config: { providers: { openai: { max_retries: 0 } } } });
  expect(of("epic_outcome").map(({ cause }) => cause)).toEqual(["machine.unavailable", "model.authentication"]);
  expect(of("attempt_finished")).toEqual([]);
});

test.each([
  [{}, /No model is set. Set FORGE_MODEL/],
  [{ FORGE_MODEL: "anthropic/some" }, /needs a key. Set ANTHROPIC_API_KEY/],
])("with %j, the run doesn't start", async (env, message) => {
  const { code, stderr } = await tinyProject({ config: { worker_runtime: "builtin" } }).forge(["run", "--once"], {
    env,
  });
  expect([code, stderr.trim().split("\n")]).toEqual([2, [expect.stringMatching(message)]]);
});

test("an attempt's prompt is fitted to a small model", async () => {
  const files = { "studio/models.yaml": { context_windows: { "openai/scripted": 8192 } } };
  const epics = [{ id: "E1", title: "Add it", description: "A long log. ".repeat(4000), acceptance: ["Stays whole"] }];
  const { model } = await work(['{"status": "blocked"}'], { files, epics });
  expect(model.requests[0].prompt).toMatch(/Add it.*characters left out.*Stays whole/s);
  expect(model.requests[0].prompt.length).toBeLessThan(11_000);
});
