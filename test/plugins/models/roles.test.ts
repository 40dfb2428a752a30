import { Epic, Subtask } from "forge-agent";
import { expect, test } from "vitest";
import { withModel } from "./harness.ts";

const task = {
  epic: Epic.parse({
    id: "E1",
    title: "Split fields",
    acceptance: ["Quotes work"],
    must_pass: ["test_q"],
    changes_tests: ["t/*.py"],
  }),
  subtask: Subtask.parse({ id: "a", title: "The parser", files: ["csv.py"] }),
  budget: { max_lines: 140, max_files: 4 },
  notes: { Interfaces: "split(line)" },
  findings: [
    { code: "regression", severity: "fail", message: "test_a fails.", file: "a.py", line: 3, evidence: "```\nboom" },
  ],
  earlier: { diff: "+old try", kept: false },
};

test("with no model, a worker's prompt tells the whole task, and that blocked is a good answer", async () => {
  const { forge, context } = await withModel([], { env: { FORGE_MODEL: "" } });
  const prompt = await forge.prompt(
    { ...task, role: "worker", sections: [{ title: "Map", text: "m" }] },
    context.signal,
  );
  const inOrder = [
    "first write a test",
    "Split fields",
    "Quotes work",
    "test_q",
    "t/*.py",
    "csv.py",
    "140 lines",
    "split(line)",
  ]
    .concat([
      "at a.py:3: test_a fails.",
      "````\n```\nboom\n````",
      "not in your files",
      "+old try",
      "## Map",
      "completion.json",
    ])
    .map((part) => prompt.indexOf(part));
  expect(inOrder).not.toContain(-1);
  expect(inOrder).toEqual(inOrder.toSorted((a, b) => a - b));
  expect(prompt).toMatch(/"blocked",\s+and why. That is a good answer/);
  expect(await forge.prompt({ ...task, role: "mender" }, context.signal)).toContain("completion.json");
  expect(await forge.prompt({ epic: task.epic, role: "judge" }, context.signal)).not.toContain("completion.json");
});

test("the shipped prompts name no language and no limit, and never ask for approval", async () => {
  const roles = await (await withModel([])).forge.use("roles");
  for (const role of ["worker", "assistant"]) {
    const [long, short] = [false, true].map((small) => roles.get(role, { small }));
    expect(short.prompt.length).toBeLessThan(long.prompt.length / 3);
    expect(short.ending).toBe(long.ending);
    for (const { prompt, ending } of [long, short])
      expect(prompt + ending).not.toMatch(/python|pytest|npm|cargo|\d\d|wait for|ask the user/i);
  }
});

test("the project's file goes over Forge's, and the config over both, field by field", async () => {
  const files = { "studio/agents/worker.yaml": "\ufeffprompt: Ours.\r\ntemperature: 1\r\n" };
  const config = { agents: { worker: { temperature: 0 }, mender: { extends: "worker", model: "secondary" } } };
  const roles = await (await withModel([], { files, config })).forge.use("roles");
  const ending = expect.stringContaining("completion.json");
  expect(roles.get("worker", { small: true })).toMatchObject({
    prompt: "Ours.",
    temperature: 0,
    model: "primary",
    ending,
  });
  expect(roles.get("mender")).toMatchObject({ prompt: "Ours.", model: "secondary", ending });
});

test("a fault in a role's file is told with its line", async () => {
  const files = { "studio/agents/a.yaml": "prompt: x\ntemprature: 1\n", "studio/agents/b.yaml": "extends: b\n" };
  const roles = await (await withModel([], { files })).forge.use("roles");
  expect(() => roles.readAll()).toThrow(/a.yaml:2: temprature is not a known key. Did you mean "temperature"/);
  expect(() => roles.get("b")).toThrow(/b -> b extend each other/);
});

test("FORGE_MODEL overrides primary, and an absent chat alias means primary", async () => {
  const { models } = await withModel([], {
    files: { "studio/models.yaml": { primary: "openai/a", reasoning: "openai/b" } },
  });
  const ids = ["primary", "secondary", "reasoning", "embedding"].map((alias) => models.model(alias)?.id);
  expect(ids).toEqual(["openai/scripted", "openai/scripted", "openai/b", undefined]);
});
