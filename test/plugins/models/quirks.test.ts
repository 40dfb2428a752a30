import { expect, test } from "vitest";
import { checked, turn, withServer } from "./harness.ts";
import { bedrock, chat, claude, refuse, responses } from "./servers.ts";

const refusing =
  (isWrong, message, answer = chat) =>
  (request) =>
    isWrong(request.body) ? refuse(400, message) : answer(request);

test.each([
  [
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    (body) => "max_tokens" in body,
    { max_completion_tokens: 32000 },
  ],
  [
    "max_tokens is too large: 32000. This model supports at most 16384 completion tokens, whereas you provided 32000.",
    (body) => body.max_tokens > 16384,
    { max_tokens: 16384 },
  ],
  [
    "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
    (body) => body.max_tokens > 8192,
    { max_tokens: 8192 },
  ],
  [
    "max_tokens: 32000 > 8192, which is the maximum for m-20241022",
    (body) => body.max_tokens > 8192,
    { max_tokens: 8192 },
  ],
  ["Invalid max_tokens", (body) => body.max_tokens > 20000, { max_tokens: 16000 }],
  [
    "This model's maximum context length is 16384 tokens. However, you requested 32100 tokens (100 in the messages, 32000 in the completion).",
    (body) => body.max_tokens > 16000,
    { max_tokens: 4096 },
  ],
  ['"m" does not support thinking', (body) => body.reasoning_effort, { temperature: 0.5 }],
  [
    "Unsupported value: 'temperature' does not support 0.5.",
    (body) => body.temperature,
    { reasoning_effort: "medium" },
  ],
])("%j is learned from one refused request", async (message, isWrong, then) => {
  const config = { agents: { worker: { temperature: 0.5 } } };
  const { seen, statuses, events } = await checked("openai/m", refusing(isWrong, message), { config });
  expect(statuses()).toEqual([400, 200, 200]);
  expect(seen[2].body).toMatchObject(then);
  expect(events("model_adapted")).toHaveLength(1);
});

test("reasoning_content goes back, unless the server refuses it as Groq does", async () => {
  const holdsReasoning = ({ messages }) => messages.some((message) => message.reasoning_content);
  const thinks = (request) => chat(request, { delta: { reasoning: "Hm" } });
  const message = "'messages.2' : property 'reasoning_content' is unsupported";
  const groq = await checked("openai/m", refusing(holdsReasoning, message, thinks));
  expect(groq.statuses()).toEqual([200, 400, 200]);
  expect(groq.seen[2].body.reasoning_effort).toBe("medium");
  expect((await checked("openai/m", thinks)).seen[1].body).toSatisfy(holdsReasoning);
});

test("Bedrock's Nova is asked for no more than it allows, and for no reasoning", async () => {
  const message = "The maximum tokens you requested exceeds the model limit of 10000.";
  const nova = refusing((body) => body.inferenceConfig.maxTokens > 10000, message, bedrock);
  const { seen, statuses } = await checked("bedrock/us.amazon.nova-pro-v1:0", nova);
  expect(statuses()).toEqual([400, 200, 200]);
  expect(seen[2].body.inferenceConfig.maxTokens).toBe(10000);
  expect(seen[2].body.additionalModelRequestFields).toBeUndefined();
});

test("an older Claude is asked with no adaptive thinking", async () => {
  const older = refusing((body) => body.thinking, "adaptive thinking is not supported on this model", claude());
  expect((await checked("anthropic/claude-haiku-4-5", older)).statuses()).toEqual([400, 200, 200]);
});

test.each([
  ["refuses tools on chat completions", responses],
  [
    "serves the model only there",
    (request) =>
      request.body.input ? responses(request) : refuse(404, "This model is only supported in v1/responses."),
  ],
])("a gateway that %s is asked through the Responses API", async (_, answer) => {
  const { seen } = await checked("openai/gpt-6-sol", answer);
  expect(seen.map(({ url }) => url)).toEqual(["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
});

test("an effort beyond a model's scale becomes the nearest, and auto sends none", async () => {
  const answer = refusing((body) => body.reasoning_effort === "max", "Unsupported value of reasoning_effort");
  const efforts = async (reasoning_effort) => {
    const { seen } = await checked("openai/m", answer, { config: { agents: { worker: { reasoning_effort } } } });
    return seen.map(({ body }) => body.reasoning_effort);
  };
  expect(await efforts("max")).toEqual(["max", "high", "high"]);
  expect(await efforts("auto")).toEqual([undefined, undefined]);
});

test("a server that refuses the changed request in the same words is not asked for ever", async () => {
  const { models, context, seen } = await withServer("openai/m", () => refuse(400, "Use 'max_completion_tokens'."));
  await expect(models.reply(turn, context)).rejects.toThrow(/refused the request/);
  expect(seen).toHaveLength(2);
});

/** As Ollama 0.24 was seen to do: it lists a model only once loaded, and cuts a prompt to the window with no error. */
function ollama({ behindGateway = false } = {}) {
  const models = [];
  const answer = (request) => {
    if (request.url === "/api/ps") return { json: { models } };
    if (request.url === "/api/generate") return { json: models.push({ name: "m:latest", context_length: 4096 }) };
    const prompt_tokens = Math.min(4096, Math.ceil(JSON.stringify(request.body).length / 4));
    return chat(request, { usage: { prompt_tokens } });
  };
  return Object.assign(answer, { takesGet: !behindGateway });
}

test.each([
  ["before a prompt is sent", {}, [false]],
  ["from its count of tokens, behind a gateway", { behindGateway: true }, [true, false]],
])("Ollama's true window is found %s", async (_, options, tooLong) => {
  const { models, context, events, seen } = await withServer("openai/m", ollama(options));
  expect(await models.ask({ role: "judge", prompt: "word ".repeat(10_000) }, context)).toBe("Hello");
  const prompts = seen.filter(({ body }) => body.messages).map(({ body }) => JSON.stringify(body.messages));
  expect(prompts.map((prompt) => prompt.length > 4096 * 4)).toEqual(tooLong);
  expect(models.model().contextWindow).toBe(4096);
  expect(events("model_adapted")).toMatchObject([{ notice: expect.stringContaining("OLLAMA_CONTEXT_LENGTH") }]);
  expect(events("prompt_shortened")).not.toEqual([]);
});
