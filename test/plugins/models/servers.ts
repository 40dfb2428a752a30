// Hosted providers can't be reached, so each protocol is spoken by a loopback server that enforces its documented rules.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { onTestFinished } from "vitest";
import { parseJson } from "#kit";

/** `answer` returns `{ events }`, `{ json, status }` or `{ raw, type }`, or nothing where it writes by itself. */
export async function serve(answer, create = createServer) {
  const seen = [];
  const server = create(async (incoming, response) => {
    const text = await readText(incoming);
    const request = { url: incoming.url, headers: incoming.headers, body: parseJson(text) };
    const reply = incoming.method === "GET" && !answer.takesGet ? refuse(404, "No") : await answer(request, response);
    if (request.body) seen.push({ ...request, status: reply?.status ?? 200 });
    if (!reply) return;
    const type = reply.type ?? (reply.events ? "text/event-stream" : "application/json");
    response.writeHead(reply.status ?? 200, { "content-type": type, ...reply.headers });
    response.end(reply.raw ?? (reply.events ? sse(reply.events) : JSON.stringify(reply.json)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { seen, server, port, url: `http://127.0.0.1:${port}`, statuses: () => seen.map(({ status }) => status) };
}

export const sse = (events) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join("");

export const refuse = (status, message, more = {}) => ({
  status,
  json: { type: "error", message, error: { type: "invalid_request_error", message, ...more } },
});

// Anthropic's Messages API

export function claudeEvents(blocks, ending = {}, usage = { input_tokens: 100 }) {
  const deltas = (block) => {
    if (block.type === "text") return [{ type: "text_delta", text: block.text }];
    if (block.type === "thinking") return [{ type: "signature_delta", signature: block.signature }];
    return [{ type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  };
  const empty = { text: { text: "" }, thinking: { thinking: "", signature: "" }, tool_use: { input: {} } };
  const stop_reason = blocks.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
  return [
    { type: "message_start", message: { id: "m", model: "m", role: "assistant", usage } },
    ...blocks.flatMap((block, index) => [
      { type: "content_block_start", index, content_block: { ...block, ...empty[block.type] } },
      ...deltas(block).map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason, ...ending }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  ];
}

/** Covers all that came before, less cache marks. */
const signatureOf = (...history) =>
  createHash("sha1")
    .update(JSON.stringify(history, (key, value) => (key === "cache_control" ? undefined : value)))
    .digest("hex");

const UNBOUND = "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";

function echoes({ tools, messages }) {
  const result = messages.at(-1).content.find(({ type }) => type === "tool_result");
  return result
    ? { type: "text", text: result.content }
    : { type: "tool_use", id: "t", name: tools[0].name, input: {} };
}

/** Thinks before each reply, and refuses a thinking block whose history has changed. */
export const claude =
  (next = echoes) =>
  ({ body }) => {
    const { system, tools, messages } = body;
    const signed = (count) => signatureOf(system, tools, messages.slice(0, count));
    const isStale = (message, at) => message.content.some(({ signature }) => signature && signature !== signed(at));
    if (messages.some(isStale)) return refuse(400, UNBOUND);
    return { events: claudeEvents([{ type: "thinking", signature: signed(messages.length) }, next(body)]) };
  };

// OpenAI's Responses API, which Azure also speaks

/** Stores nothing, so it needs the reasoning of a tool call back, encrypted. */
export function responses({ url, body }) {
  if (!url.includes("/responses"))
    return refuse(
      400,
      "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    );
  if ("max_tokens" in body) return refuse(400, "Unknown parameter: 'max_tokens'.");
  const result = body.input.find(({ type }) => type === "function_call_output");
  if (result && !body.input.some(({ encrypted_content }) => encrypted_content === "sealed"))
    return refuse(400, "Item 'fc_1' of type 'function_call' was provided without its required item: 'rs_1'.");
  const encrypted_content = body.include?.includes("reasoning.encrypted_content") ? "sealed" : undefined;
  const call = { type: "function_call", id: "fc_1", call_id: "c", name: body.tools[0].name, arguments: "{}" };
  const item = (output_index, fields, ...between) => [
    { type: "response.output_item.added", output_index, item: fields },
    ...between,
    { type: "response.output_item.done", output_index, item: { ...fields, status: "completed" } },
  ];
  const delta = { type: "response.output_text.delta", item_id: "msg_1", delta: result?.output };
  return {
    events: [
      { type: "response.created", response: { id: "r", created_at: 1, model: body.model } },
      ...item(0, { type: "reasoning", id: "rs_1", encrypted_content }),
      ...(result ? item(1, { type: "message", id: "msg_1" }, delta) : item(1, call)),
      { type: "response.completed", response: { usage: { input_tokens: 100, output_tokens: 10 } } },
    ],
  };
}

// Google's generateContent

/** Needs each function call's thought signature back. */
export function gemini({ body }) {
  const parts = body.contents.flatMap((content) => content.parts);
  if (parts.some((part) => part.functionCall && part.thoughtSignature !== "signed"))
    return refuse(400, "Function call is missing a thought_signature in functionCall parts.", {
      code: 400,
      status: "",
    });
  const result = parts.find((part) => part.functionResponse)?.functionResponse.response.content;
  const functionCall = { name: body.tools[0].functionDeclarations[0].name, args: {} };
  const reply = [
    { text: "Hm", thought: true },
    result ? { text: result } : { functionCall, thoughtSignature: "signed" },
  ];
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 4, thoughtsTokenCount: 6 };
  return {
    events: [{ candidates: [{ content: { role: "model", parts: reply }, finishReason: "STOP" }], usageMetadata }],
  };
}

// Bedrock's ConverseStream, in AWS's binary event stream

function awsEvent(type, payload) {
  const number = (value, bytes) => Buffer.from(value.toString(16).padStart(2 * bytes, "0"), "hex");
  const header = (name, value) =>
    Buffer.concat([
      number(name.length, 1),
      Buffer.from(name),
      number(7, 1),
      number(value.length, 2),
      Buffer.from(value),
    ]);
  const withChecksum = (...pieces) => Buffer.concat([...pieces, number(crc32(Buffer.concat(pieces)), 4)]);
  const headers = Buffer.concat([header(":message-type", "event"), header(":event-type", type)]);
  const body = Buffer.from(JSON.stringify(payload));
  return withChecksum(
    withChecksum(number(16 + headers.length + body.length, 4), number(headers.length, 4)),
    headers,
    body,
  );
}

export function bedrock({ body }, stopReason = undefined) {
  const result = body.messages.at(-1).content.find((block) => block.toolResult)?.toolResult.content[0].text;
  const toolUse = { toolUseId: "t", name: body.toolConfig.tools[0].toolSpec.name };
  const events = [
    ["contentBlockDelta", { contentBlockIndex: 0, delta: { reasoningContent: { signature: "signed" } } }],
    ["contentBlockStop", { contentBlockIndex: 0 }],
    ["contentBlockStart", { contentBlockIndex: 1, start: result ? undefined : { toolUse } }],
    ["contentBlockDelta", { contentBlockIndex: 1, delta: result ? { text: result } : { toolUse: { input: "{}" } } }],
    ["contentBlockStop", { contentBlockIndex: 1 }],
    ["messageStop", { stopReason: stopReason ?? (result ? "end_turn" : "tool_use") }],
    ["metadata", { usage: { inputTokens: 100, outputTokens: 10, totalTokens: 110 } }],
  ];
  const raw = Buffer.concat(events.map(([type, payload]) => awsEvent(type, payload)));
  return { raw, type: "application/vnd.amazon.eventstream" };
}

// Chat completions

/** Calls the first tool, then repeats its result. `delta`, `call` and `usage` add a server's own fields. */
export function chat({ body }, { delta = {}, call = {}, usage = {} } = {}) {
  const result = body.messages.find(({ role }) => role === "tool")?.content;
  const name = result ? undefined : body.tools?.[0].function.name;
  const tool_calls = [{ index: 0, id: "c", type: "function", function: { name, arguments: "{}" }, ...call }];
  const chunk = (choice, more) => ({ id: "r", choices: [{ index: 0, ...choice }], ...more });
  return {
    events: [
      chunk({ delta: { role: "assistant", ...delta } }),
      chunk({ delta: name ? { tool_calls } : { content: result ?? "Hello" } }),
      chunk(
        { delta: {}, finish_reason: name ? "tool_calls" : "stop" },
        { usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110, ...usage } },
      ),
    ],
  };
}
