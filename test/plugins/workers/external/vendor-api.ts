import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { tempFolder } from "../../../support/project.ts";

const USAGE = { input_tokens: 100, output_tokens: 10 };

function anthropicEvents({ say, tool, input, refuse }, id) {
  const [block, delta] = tool
    ? [
        { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: say ?? "" },
      ];
  const usage = { ...USAGE, cache_read_input_tokens: 40 };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: "claude-sonnet-4-6",
    content: [],
    usage,
  };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: refuse ? "refusal" : tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openAiEvents({ say, tool, input, refuse }, id) {
  if (refuse) return [{ type: "response.incomplete", response: { incomplete_details: { reason: "content_filter" } } }];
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
 * `script` gets a request's text, and gives {say}, {tool, input}, {refuse}, or {status, error, headers}.
 */
export async function makersApi(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const path = request.url.split("?")[0];
    const events =
      { "/v1/messages": anthropicEvents, "/v1/responses": openAiEvents }[path] ??
      (path.endsWith(":streamRawPredict") && anthropicEvents);
    if (!events || request.method !== "POST") return response.writeHead(404).end();
    const body = await text(request);
    const id = requests.push({ body, headers: request.headers });
    const reply = await script(body, request.headers);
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

/**
 * Claude's token server, reached through a loopback proxy with a certificate of its own. It enforces the rule that a
 * refresh token works once, and that a renewal voids the access token before it.
 */
export async function tokenServer() {
  const folder = tempFolder("tls");
  const [key, cert] = [join(folder, "key"), join(folder, "cert.pem")];
  const subject = ["-subj", "/CN=tokens", "-addext", "subjectAltName=DNS:platform.claude.com"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject], {
    stdio: "pipe",
  });
  const state = { generation: 0, refused: 0 };
  const tokens = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
    const isCurrent = JSON.parse(await text(request)).refresh_token === `decoy-refresh-${state.generation}`;
    const count = isCurrent ? ++state.generation : ++state.refused;
    const renewed = { access_token: `decoy-access-${count}`, refresh_token: `decoy-refresh-${count}` };
    const answer = isCurrent ? { ...renewed, expires_in: 28800, scope: "user:inference" } : { error: "invalid_grant" };
    response.writeHead(isCurrent ? 200 : 400, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  const proxy = createServer((_, response) => response.writeHead(403).end()).on("connect", ({ url }, socket) => {
    socket.on("error", () => {});
    if (url !== "platform.claude.com:443") return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    tokens.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const env = {
    HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    NO_PROXY: "127.0.0.1",
    NODE_EXTRA_CA_CERTS: cert,
  };
  return { state, env, accepts: ({ authorization }) => authorization === `Bearer decoy-access-${state.generation}` };
}
