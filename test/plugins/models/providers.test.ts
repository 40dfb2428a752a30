// Hosted providers can't be reached, so each protocol is spoken by a loopback server.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempFolder } from "../../support/project.ts";
import { withModel } from "./harness.ts";

const tools = [{ name: "bash", description: "Run", schema: { type: "object", properties: {} } }];
const turn = { role: "worker", system: "Be good.", messages: [{ role: "user", content: "Go" }], tools };

async function serve(type, body) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ url: request.url, headers: request.headers, body: await json(request) });
    response.writeHead(200, { "content-type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { seen, url: `http://127.0.0.1:${server.address().port}` };
}

test("Anthropic: the prompt is marked for caching, and cache reads and writes are counted apart", async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 100, cache_creation_input_tokens: 1000, output_tokens: 1 };
  const stream = [
    { type: "message_start", message: { id: "m", model: "m", role: "assistant", usage } },
    { type: "content_block_start", index: 0, content_block: { type: "tool_use", id: "t1", name: "bash", input: {} } },
    { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: '{"command":"ls"}' } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 7 } },
    { type: "message_stop" },
  ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const { seen, url } = await serve("text/event-stream", stream.join(""));
  const env = { FORGE_MODEL: "anthropic/m", ANTHROPIC_URL: url, ANTHROPIC_API_KEY: "test-key" };
  const { models, context, events } = await withModel([], { env });
  const reply = await models.reply({ ...turn, reasoningEffort: "high" }, context);
  expect(reply.calls).toEqual([{ id: "t1", name: "bash", input: { command: "ls" } }]);
  const cached = { cache_control: { type: "ephemeral" } };
  expect(seen[0]).toMatchObject({
    url: "/messages",
    headers: { "x-api-key": "test-key" },
    body: { system: [cached], messages: [{ content: [cached] }], output_config: { effort: "high" } },
  });
  expect(events("model_call")).toMatchObject([
    { input_tokens: 1110, cache_read_tokens: 100, cache_write_tokens: 1000, output_tokens: 7 },
  ]);
});

async function askBedrock(env) {
  const answer = {
    output: { message: { role: "assistant", content: [{ text: "Hello" }] } },
    stopReason: "end_turn",
    usage: { inputTokens: 3, outputTokens: 1, totalTokens: 4 },
  };
  const { seen, url } = await serve("application/json", JSON.stringify(answer));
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

test("OpenRouter: Claude's prompt is marked for caching; a server that can't stream is asked plainly", async () => {
  const { model } = await withModel("Hello");
  const config = { providers: { openrouter: { url: model.url, stream: false } } };
  const env = { FORGE_MODEL: "openrouter/anthropic/m", OPENROUTER_API_KEY: "test-key" };
  const { models, context } = await withModel([], { config, env });
  const call = { toolCallId: "t1", toolName: "bash" };
  const messages = turn.messages.concat(
    { role: "assistant", content: [{ type: "tool-call", ...call, input: {} }] },
    { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "text", value: "ok" } }] },
  );
  expect((await models.reply({ ...turn, messages, reasoningEffort: "low" }, context)).text).toBe("Hello");
  const [{ body, headers }] = model.requests;
  expect(body).toMatchObject({ model: "anthropic/m", reasoning_effort: "low" });
  expect([body.stream, headers.authorization]).toEqual([undefined, "Bearer test-key"]);
  const cached = { type: "text", cache_control: { type: "ephemeral" } };
  expect(body.messages).toMatchObject([{ content: [cached] }, { content: [cached] }, {}, { content: [cached] }]);
});
