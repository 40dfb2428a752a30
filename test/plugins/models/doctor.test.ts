import { expect, test } from "vitest";
import { doctor, envFor, withModel, withServer } from "./harness.ts";
import { chat, claude, refuse, serve } from "./servers.ts";

test("doctor talks once to each model, says what it cost, and tells of one that is retired", async () => {
  const { url, seen } = await serve((request) => {
    if (request.url.endsWith("/embeddings"))
      return { json: { data: [{ embedding: [1] }], usage: { prompt_tokens: 1 } } };
    if (request.url.endsWith("/completions")) return chat(request);
    return request.body.model === "claude-sonnet-4-5" ? refuse(404, "model: claude-sonnet-4-5") : claude()(request);
  });
  const models = {
    secondary: "openai/mine",
    reasoning: "anthropic/claude-sonnet-4-5",
    embedding: "openai/text-embedding-3-small",
  };
  const { project, code, checks } = await doctor(envFor("anthropic/claude-sonnet-5-5", url), models);
  expect([code, seen.length]).toEqual([1, 6]);
  expect(checks.map(({ ok, message }) => [ok, message])).toEqual([
    [true, expect.stringMatching(/^anthropic\/claude-sonnet-5-5 works. 2 model calls, \$0.000\d+\.$/)],
    [true, expect.stringMatching(/2 model calls, about \$0.0045 \(estimated\)\.\n.*`rates`/)],
    [false, expect.stringMatching(/no model anthropic\/claude-sonnet-4-5.*retired/)],
    [true, expect.stringMatching(/1 model call, \$0.00000002/)],
  ]);
  expect((await project.forge(["report"])).stdout).toMatch(/5 model calls, about \$0.00\d+ \(estimated\)\./);
});

test.each([
  ["calls no tool", ["Hello"], /didn't call the tool/],
  ["refuses", [{ finish: "content_filter" }], /refused/],
  ["is overloaded", [{ error: { status: 529, message: "Overloaded" } }], /HTTP 529/],
  ["fails on the second turn", [{ tools: [{ name: "get_code", arguments: {} }] }], /refused the request/],
])("a model that %s is a problem, reported at once", async (_, script, fault) => {
  const { models, context, events } = await withModel(script);
  expect((await models.check("openai/scripted", context)).fault).toMatch(fault);
  expect(events("model_retry")).toEqual([]);
});

test("a model that the catalogue calls deprecated gets a warning", async () => {
  const { models, context } = await withServer("openai/devstral-small", (request) => chat(request));
  expect((await models.check("openai/devstral-small", context)).warnings).toEqual([
    expect.stringContaining("deprecated"),
  ]);
});
