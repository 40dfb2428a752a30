import { expect, test } from "vitest";
import { z } from "zod";
import builtin from "../../../dist/plugins/workers/builtin/index.js";
import { tinyProject } from "../../support/tiny.ts";
import { withModel } from "./harness.ts";

const schema = z.object({ approved: z.boolean() });

test("a role is asked under its own name and settings, and its prompt is sent once", async () => {
  const files = { "studio/agents/judge.yaml": { prompt: "Judge fairly.", temperature: 0.3, json_mode: true } };
  const config = { agents: { judge: { max_tokens: 77 } } };
  const { models, model, context } = await withModel(
    { roles: { judge: { json: { approved: true } } } },
    { files, config },
  );
  const prompt = { sections: [{ title: "Diff", text: "+1" }] };
  expect(await models.ask({ role: "judge", prompt, schema }, context)).toEqual({ approved: true });
  const [request] = model.requests;
  expect(request.system).toBe("You are Forge's judge.\n\nJudge fairly.");
  expect(request.prompt).toMatch(/^## Diff\n\+1\n\nAnswer with one JSON value/);
  expect(request.body).toMatchObject({ temperature: 0.3, max_tokens: 77, response_format: { type: "json_object" } });
  expect(request.headers.authorization).toBe(`Bearer ${model.env.OPENAI_API_KEY}`);
});

test("an answer that doesn't fit is asked for again with the fault, and a second gives nothing", async () => {
  const { models, model, context, events } = await withModel([
    '{"approved": "yes"}',
    '{"approved": false}',
    "LGTM",
    "LGTM",
  ]);
  const question = { role: "judge", prompt: "Well?", schema };
  expect(await models.ask(question, context)).toEqual({ approved: false });
  expect(model.requests[1].prompt).toMatch(/expected boolean.*approved/s);
  expect(await models.ask(question, context)).toBeUndefined();
  expect(events("model_answer_unusable")).toHaveLength(3);
});

test("a reply that hit the length limit is asked for again, though it holds a value that fits", async () => {
  const cut = { text: 'I could say {"approved": true}, but', finish: "length" };
  const { models, model, context } = await withModel([cut, '{"approved": false}']);
  expect(await models.ask({ role: "judge", prompt: "Well?", schema }, context)).toEqual({ approved: false });
  expect(model.requests[1].prompt).toContain("cut off");
});

test("a refusal is no answer, whatever came before it, and is not asked for again", async () => {
  const { models, model, context, events } = await withModel({ json: { approved: true }, finish: "content_filter" });
  expect(await models.ask({ role: "judge", prompt: "Well?", schema }, context)).toBeUndefined();
  expect([model.requests.length, events("model_answer_unusable")[0].fault]).toEqual([1, "The model refused."]);
});

test("a refusal is no answer from a role that reads the code either", async () => {
  const config = { agents: { judge: { read_code: true } } };
  const refusal = { json: { approved: true }, finish: "content_filter" };
  const project = tinyProject();
  const { models, model, context } = await withModel(refusal, { config, plugins: builtin, root: project.root });
  const commit = project.git("rev-parse", "HEAD").trim();
  expect(await models.ask({ role: "judge", prompt: "Well?", schema, commit }, context)).toBeUndefined();
  expect(model.requests.map(({ tools }) => tools.length > 0)).toEqual([true]);
});

test("with no model, the stand-in answers", async () => {
  const { forge, models, context } = await withModel([], { env: { FORGE_MODEL: "" } });
  expect(models.available()).toBe(false);
  const asked = [];
  forge.provide("fallback-model", () => ({
    ask: async (question) => (asked.push(question) > 1 ? '{"approved": true}' : "Hm"),
  }));
  expect(models.available()).toBe(true);
  expect(await models.ask({ role: "judge", prompt: "Well?", schema, commit: "abc" }, context)).toEqual({
    approved: true,
  });
  expect(asked[1]).toMatchObject({
    role: "judge",
    commit: "abc",
    prompt: expect.stringMatching(/Well\?.*Hm.*can't be used/s),
  });
});

test("embeddings come back in order, and are journaled", async () => {
  const { models, model, context, events } = await withModel([], {
    files: { "studio/models.yaml": { embedding: "openai/e" } },
  });
  const texts = Array.from({ length: 70 }, (_, at) => "word ".repeat(at + 1));
  const vectors = await models.embed(texts, context);
  expect(vectors.map((vector) => Math.max(...vector))).toEqual(texts.map((_, at) => at + 1));
  expect(model.embedded).toEqual(texts);
  expect(events("model_call").map(({ role }) => role)).toEqual(["embedding", "embedding"]);
});

const longPrompt = {
  sections: [
    { title: "Epic", text: "Keep this whole." },
    { title: "Diff", text: "+ 😀 a line of code\n".repeat(3000) },
    { title: "Rules", text: "And this." },
  ],
};
const tooLong = (message) => ({ error: { status: 400, message } });

test.each([
  ["names its window", "This model's maximum context length is 4096 tokens", 2],
  ["names none", "The input is too long", 3],
])("a prompt that is too long for a server that %s is asked again, shorter", async (_, message, requests) => {
  const { models, model, context, events } = await withModel(({ bytes }) =>
    bytes > 20_000 ? tooLong(message) : { json: { approved: true } },
  );
  expect(await models.ask({ role: "judge", prompt: longPrompt, schema }, context)).toEqual({ approved: true });
  expect(model.requests).toHaveLength(requests);
  const { prompt } = model.requests.at(-1);
  expect(prompt).toMatch(/Keep this whole.*characters left out.*And this.*Answer with one JSON value/s);
  expect(prompt.isWellFormed()).toBe(true);
  expect(events("prompt_shortened").at(-1).notice).toContain("reads only a part");
});

test("a prompt is fitted to a known window before it is sent, and one that never fits gives no answer", async () => {
  const files = { "studio/models.yaml": { context_windows: { "openai/scripted": 4096 } } };
  const { models, model, context, events } = await withModel(tooLong("The input is too long"), { files });
  expect(await models.ask({ role: "judge", prompt: longPrompt, schema }, context)).toBeUndefined();
  expect(model.requests[0].prompt.length).toBeLessThan(4096 * 3);
  expect(events("model_answer_unusable")).toMatchObject([{ fault: expect.stringContaining("too long") }]);
  await expect(models.ask({ role: "judge", prompt: "Short" }, context)).rejects.toThrow("too long");
});
