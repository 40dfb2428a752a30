import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { resolveEndpoint } from "../../../plugins/models/endpoints.ts";
import { tempFolder } from "../../support/project.ts";
import { checked, turn, withModel, withServer } from "./harness.ts";
import { bedrock, chat, claude, claudeEvents, gemini, refuse, responses, serve } from "./servers.ts";

const cached = { cache_control: { type: "ephemeral" } };

test("Anthropic: the prompt is marked for caching, and cache reads and writes are counted apart", async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 100, cache_creation_input_tokens: 1000 };
  const call = { id: "t1", name: "bash", input: { command: "ls" } };
  const answer = () => ({ events: claudeEvents([{ type: "tool_use", ...call }], {}, usage) });
  const { models, context, events, seen } = await withServer("anthropic/claude-sonnet-5-5", answer);
  expect((await models.reply({ ...turn, reasoningEffort: "high" }, context)).calls).toEqual([call]);
  expect(seen[0]).toMatchObject({
    url: "/v1/messages",
    headers: { "x-api-key": "test-key" },
    body: { system: [cached], messages: [{ content: [cached] }], output_config: { effort: "high" } },
  });
  expect(events("model_call")).toMatchObject([
    { input_tokens: 1110, cache_read_tokens: 100, cache_write_tokens: 1000, output_tokens: 10 },
  ]);
});

const viaResponses = {
  store: false,
  max_output_tokens: 32000,
  reasoning: { effort: "medium" },
  tools: [{ strict: false }],
};
const viaGemini = { generationConfig: { thinkingConfig: { thinkingLevel: "medium", includeThoughts: true } } };

test.each([
  ["anthropic/claude-sonnet-5-5", claude(), { body: { thinking: { type: "adaptive" }, max_tokens: 32000 } }],
  ["direct/gpt-6-sol", responses, { url: "/v1/responses", body: viaResponses }],
  [
    "azure/my-deployment",
    responses,
    { url: "/openai/v1/responses", headers: { "api-key": "test-key" }, body: viaResponses },
  ],
  ["google/gemini-3.8-flash", gemini, { headers: { "x-goog-api-key": "test-key" }, body: viaGemini }],
  ["vertex/gemini-3.8-flash", gemini, { headers: { "x-goog-api-key": "test-key" }, body: viaGemini }],
  [
    "bedrock/global.anthropic.claude-sonnet-5-5",
    (request) => bedrock(request),
    { body: { additionalModelRequestFields: { thinking: { type: "adaptive" }, output_config: { effort: "medium" } } } },
  ],
])("%s holds a conversation in its own protocol, at the role's effort", async (id, answer, second) => {
  const { seen, statuses, usages } = await checked(id, answer);
  expect(statuses()).toEqual([200, 200]);
  expect(seen[1]).toMatchObject(second);
  expect(JSON.stringify(seen[1].body)).toMatch(/"(signature|thoughtSignature|encrypted_content)":"\w+"/);
  expect(usages).toMatchObject([1, 2].map(() => ({ input_tokens: 100, output_tokens: 10 })));
});

test.each([
  ["openai/m", {}, {}, "openai-responses"],
  ["eu/m", { eu: { url: "https://eu.api.openai.com/v1" } }, {}, "openai-responses"],
  ["openai/m", {}, { OPENAI_URL: "http://127.0.0.1:1/v1" }, "openai"],
  ["anthropic/m", { anthropic: { type: "openai", url: "http://127.0.0.1:1/v1" } }, {}, "openai"],
  ["google/m", { google: { url: "http://127.0.0.1:1/v1" } }, {}, "openai"],
  ["azure/m", { azure: { url: "http://127.0.0.1:1/v1" } }, {}, "openai"],
  ["google/m", {}, { GOOGLE_GENERATIVE_AI_API_KEY: "k" }, "google"],
])("%s with %j and %j speaks %s", (id, providers, env, type) => {
  expect(resolveEndpoint(id, providers, { OPENAI_API_KEY: "k", ...env }).type).toBe(type);
});

/** Workload identity is the kind of Google login whose token server can be a local one. */
async function googleLogin(answer) {
  const { url } = await serve(answer);
  const folder = tempFolder();
  const file = join(folder, "subject");
  const login = { type: "external_account", audience: "a", subject_token_type: "t", token_url: url };
  writeFileSync(file, "made-up");
  writeFileSync(join(folder, "login.json"), JSON.stringify({ ...login, credential_source: { file } }));
  const credentials = { GOOGLE_APPLICATION_CREDENTIALS: join(folder, "login.json") };
  return { env: { ...credentials, GOOGLE_CLOUD_PROJECT: "p", GOOGLE_VERTEX_API_KEY: "" } };
}

test.each([
  ["claude-sonnet-5-5", claude(), "/v1/claude-sonnet-5-5:streamRawPredict"],
  ["gemini-3.8-flash", gemini, "/v1/models/gemini-3.8-flash:streamGenerateContent?alt=sse"],
])("Vertex: %s logs in once, with the credentials file", async (model, answer, url) => {
  const token = vi.fn(() => ({ json: { access_token: "test-token", expires_in: 3600 } }));
  const { seen } = await checked(`vertex/${model}`, answer, await googleLogin(token));
  expect(seen[1]).toMatchObject({ url, headers: { authorization: "Bearer test-token" } });
  expect(token).toHaveBeenCalledTimes(1);
});

test("Vertex: a login that is refused ends the run", async () => {
  const login = await googleLogin(() => ({ status: 400, json: { error: "invalid_grant" } }));
  const { models, context } = await withServer("vertex/gemini-3.8-flash", gemini, login);
  await expect(models.reply(turn, context)).rejects.toMatchObject({ stop: { cause: "model.authentication" } });
});

async function askBedrock(env) {
  const answer = {
    output: { message: { role: "assistant", content: [{ text: "Hello" }] } },
    stopReason: "end_turn",
    usage: { inputTokens: 3, outputTokens: 1, totalTokens: 4 },
  };
  const { seen, url } = await serve(() => ({ json: answer }));
  const config = { providers: { bedrock: { url, region: "eu-west-1", stream: false } } };
  const { models, context } = await withModel([], { config, env: { FORGE_MODEL: "bedrock/eu.anthropic.m", ...env } });
  const folder = tempFolder();
  writeFileSync(
    join(folder, "credentials"),
    "[work]\naws_access_key_id = PROFILEID\naws_secret_access_key = made-up\n",
  );
  vi.stubEnv("AWS_SHARED_CREDENTIALS_FILE", join(folder, "credentials")).stubEnv(
    "AWS_CONFIG_FILE",
    join(folder, "none"),
  );
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await models.reply(turn, context)).text).toBe("Hello");
  return seen[0];
}

test("Bedrock: by API key, by profile, or by access keys", async () => {
  const byKey = await askBedrock({ AWS_BEARER_TOKEN_BEDROCK: "test-key" });
  expect(byKey).toMatchObject({ url: "/model/eu.anthropic.m/converse", headers: { authorization: "Bearer test-key" } });
  expect(byKey.body.system).toContainEqual({ cachePoint: { type: "default" } });
  const signedBy = (id) => new RegExp(`^AWS4-HMAC-SHA256 Credential=${id}/\\d+/eu-west-1/bedrock/`);
  expect((await askBedrock({ AWS_PROFILE: "work" })).headers.authorization).toMatch(signedBy("PROFILEID"));
  const keys = { AWS_ACCESS_KEY_ID: "ENVID", AWS_SECRET_ACCESS_KEY: "made-up" };
  expect((await askBedrock(keys)).headers.authorization).toMatch(signedBy("ENVID"));
  await expect(askBedrock({ AWS_PROFILE: "absent" })).rejects.toThrow(/AWS profile "absent" gave no credentials/);
});

test("OpenRouter: reasoning details go back, Claude's prompt is marked for caching, and its price is taken", async () => {
  const reasoning_details = [{ type: "reasoning.text", text: "Hm", signature: "s", format: "anthropic-claude-v1" }];
  const usage = { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 1 } };
  const answer = (request) =>
    request.body.messages.some((message) => message.tool_calls && message.reasoning_details?.[0]?.signature !== "s")
      ? refuse(400, "The details must be preserved in each request.")
      : chat(request, { delta: { reasoning_details }, usage });
  const { seen, usages } = await checked("openrouter/anthropic/claude-sonnet-5.5", answer);
  expect(seen[1]).toMatchObject({
    headers: { authorization: "Bearer test-key" },
    body: { reasoning: { effort: "medium" } },
  });
  expect(seen[1].body.messages).toMatchObject([{ content: [cached] }, { content: [cached] }, {}, cached]);
  expect(usages.map(({ usd }) => usd)).toEqual([1.25, 1.25]);
});

test("Gemini behind chat completions gets each tool call's thought signature back", async () => {
  const call = { extra_content: { google: { thought_signature: "signed" } } };
  const isSigned = ({ tool_calls }) =>
    !tool_calls || tool_calls[0].extra_content?.google.thought_signature === "signed";
  const answer = (request) =>
    request.body.messages.every(isSigned) ? chat(request, { call }) : refuse(400, "Missing a thought_signature.");
  expect((await checked("openai/gemini-3.8-flash", answer)).statuses()).toEqual([200, 200]);
});

test("a server that can't stream is asked plainly", async () => {
  const { models, model, context } = await withModel("Hello", { config: { providers: { openai: { stream: false } } } });
  expect((await models.reply(turn, context)).text).toBe("Hello");
  expect(model.requests[0].body.stream).toBeUndefined();
});

const explanation = "This request was blocked.";
const blocked = { stop_reason: "refusal", stop_details: { type: "refusal", category: "cyber", explanation } };

test.each([
  ["anthropic/m", () => ({ events: claudeEvents([], blocked) }), explanation],
  [
    "anthropic/m",
    () => ({ events: claudeEvents([{ type: "tool_use", id: "t", name: "bash", input: {} }], blocked) }),
    explanation,
  ],
  ["bedrock/anthropic.m", (request) => bedrock(request, "refusal"), ""],
  ["google/m", () => ({ events: [{ promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }] }), ""],
  ["azure/m", () => refuse(400, explanation, { code: "content_filter" }), `HTTP 400: ${explanation}`],
])("a refusal by %s is no answer, and calls no tool", async (id, answer, refusal) => {
  const { models, context, seen } = await withServer(id, answer);
  expect(await models.reply(turn, context)).toMatchObject({ text: "", calls: [], refusal });
  expect(seen).toHaveLength(1);
});
