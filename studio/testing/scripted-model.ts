import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { createResponder, type Reply, readRequest, type Script, type ScriptedRequest } from "./script.js";

/** A running scripted model. Call `close` when the test ends. */
export interface ScriptedModel {
  /** The base URL, ending in /v1. */
  url: string;
  /** Points Forge at this server. The model is `openai/scripted`. */
  env: { FORGE_MODEL: string; OPENAI_URL: string; OPENAI_API_KEY: string };
  /** Every chat request so far. */
  requests: ScriptedRequest[];
  /** Every text that was embedded. */
  embedded: string[];
  close(): Promise<void>;
}

const DIMENSIONS = 64;
const tokensIn = (characters: number) => Math.ceil(characters / 4);

/** Starts a local server with OpenAI's chat completions and embeddings APIs, which answers from `script`. */
export async function scriptedModel(script: Script = [], { embed = wordCounts } = {}): Promise<ScriptedModel> {
  const replyTo = createResponder(script);
  const requests: ScriptedRequest[] = [];
  const embedded: string[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      if (incoming.method === "GET") return send(response, 200, { object: "list", data: [{ id: "scripted" }] });
      const request = readRequest(await readText(incoming), incoming.headers);
      if (incoming.url?.endsWith("/embeddings")) {
        const texts = [request.body.input ?? []].flat();
        embedded.push(...texts);
        const data = texts.map((text, index) => ({ object: "embedding", index, embedding: embed(text) }));
        return send(response, 200, { object: "list", data, usage: { prompt_tokens: tokensIn(texts.join("").length) } });
      }
      const number = requests.push(request);
      answer(response, request, await replyTo(request), number);
    } catch (error) {
      send(response, 400, { error: { message: `The script failed: ${error}` } });
    }
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    env: { FORGE_MODEL: "openai/scripted", OPENAI_URL: url, OPENAI_API_KEY: "scripted-model-key" },
    requests,
    embedded,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

function send(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function answer(response: ServerResponse, request: ScriptedRequest, reply: Reply, number: number) {
  const { text, breaks } = reply;
  const { model, stream, stream_options } = request.body;
  const error = reply.error && { message: reply.error.message ?? "Scripted error", code: reply.error.status };
  if (error && !(stream && text)) return send(response, error.code, { error }, reply.error?.headers);
  const calls = (reply.tools ?? []).map(({ name, arguments: input }, index) => ({
    id: `call_${number}_${index}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  }));
  const finish_reason = reply.finish ?? (calls.length > 0 ? "tool_calls" : "stop");
  const usage = usageFor(request, reply);
  const head = { id: `chatcmpl-${number}`, created: Math.floor(Date.now() / 1000), model };
  const breakOff = () => void (breaks === "drop" && response.socket?.end());
  if (!stream) {
    const message = { role: "assistant", content: text ?? null, tool_calls: calls.length > 0 ? calls : undefined };
    const choices = [{ index: 0, message, finish_reason }];
    return breaks ? breakOff() : send(response, 200, { ...head, object: "chat.completion", choices, usage });
  }

  response.writeHead(200, { "content-type": "text/event-stream" });
  const event = (data: object) => response.write(`data: ${JSON.stringify(data)}\n\n`);
  const chunk = (fields: object) => event({ ...head, object: "chat.completion.chunk", ...fields });
  const delta = (delta: object, finish_reason: string | null = null) =>
    chunk({ choices: [{ index: 0, delta, finish_reason }] });
  delta({ role: "assistant", content: "" });
  for (const content of halves(text ?? "")) delta({ content });
  if (breaks) return breakOff();
  if (error) event({ error });
  else {
    for (const [index, call] of calls.entries()) {
      delta({ tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: "" } }] });
      for (const piece of halves(call.function.arguments))
        delta({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
    delta({}, finish_reason);
    // As on OpenAI's own server, a stream carries usage only when asked to.
    if (usage && stream_options?.include_usage) chunk({ choices: [], usage });
  }
  response.end("data: [DONE]\n\n");
}

function halves(text: string): string[] {
  const characters = [...text];
  return [characters.splice(0, characters.length / 2).join(""), characters.join("")].filter(Boolean);
}

function usageFor({ bytes }: ScriptedRequest, { usage, text, tools }: Reply): object | undefined {
  if (usage === null) return undefined;
  const written = tokensIn(JSON.stringify([text, tools]).length);
  const {
    input,
    output,
    cached = 0,
    cost,
  }: NonNullable<Reply["usage"]> = usage ?? { input: tokensIn(bytes), output: written };
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached },
    cost,
  };
}

/** A bag-of-words embedding: texts that share words get similar vectors. */
function wordCounts(text: string): number[] {
  const vector = new Array<number>(DIMENSIONS).fill(0);
  for (const word of text.toLowerCase().match(/[a-z]+/g) ?? []) {
    const at = [...word].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 65521, 0) % DIMENSIONS;
    vector[at] = (vector[at] ?? 0) + 1;
  }
  return vector;
}
