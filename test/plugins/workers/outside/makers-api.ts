import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const USAGE = { input_tokens: 100, output_tokens: 10 };

function anthropicEvents({ say, tool, input }, id) {
  const [block, delta] = tool
    ? [
        { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: say },
      ];
  const usage = { ...USAGE, cache_read_input_tokens: 40 };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: "claude-sonnet-4-5",
    content: [],
    usage,
  };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openAiEvents({ say, tool, input }, id) {
  const item = tool
    ? { type: "function_call", call_id: `call_${id}`, name: tool, arguments: JSON.stringify(input) }
    : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: say }] };
  const usage = { ...USAGE, total_tokens: 110, input_tokens_details: { cached_tokens: 40 } };
  return [
    { type: "response.created", response: { id: `resp_${id}` } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `resp_${id}`, usage } },
  ];
}

/**
 * A loopback server that streams Anthropic's messages and OpenAI's responses, for the real `claude` and `codex`.
 * `script` gets a request's text, and gives {say}, {tool, input}, or {status, error, headers}.
 */
export async function makersApi(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const path = request.url.split("?")[0];
    const events = { "/v1/messages": anthropicEvents, "/v1/responses": openAiEvents }[path];
    if (!events || request.method !== "POST") return response.writeHead(404).end();
    const body = await text(request);
    const id = requests.push({ body, headers: request.headers });
    const reply = script(body);
    if (reply.status)
      return response
        .writeHead(reply.status, { "content-type": "application/json", ...reply.headers })
        .end(JSON.stringify({ type: "error", error: reply.error }));
    response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
    for (const event of events(reply, id)) response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
