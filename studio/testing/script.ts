import type { IncomingHttpHeaders } from "node:http";

export interface Reply {
  text?: string;
  /** Sent as its JSON text. */
  json?: unknown;
  /** Tool calls. String arguments are sent unchanged, so a test can send malformed JSON. */
  tools?: { name: string; arguments: unknown }[];
  /** Default: `tool_calls` where there are some, else `stop`. */
  finish?: string;
  /** Default: a token for every four characters. `input` includes `cached`. Null: report none. */
  usage?: { input: number; output: number; cached?: number; cost?: number } | null;
  /** An HTTP error. If `text` is also set, the error arrives mid-stream. */
  error?: { status: number; message?: string; headers?: Record<string, string> };
  /** After sending `text`, go silent forever, or drop the connection. */
  breaks?: "stall" | "drop";
}
/** One reply of a scripted model: plain text, or an object with tool calls, JSON, usage or an error. */
export type ScriptedReply = string | Reply;

export interface ChatMessage {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ChatBody {
  model: string;
  messages?: ChatMessage[];
  tools?: { function: { name: string } }[];
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
  input?: string | string[];
  [field: string]: unknown;
}

/** A chat request that a scripted model received. */
export interface ScriptedRequest {
  /** The role that sent the request, read from its system prompt. Empty for clients other than Forge. */
  role: string;
  system: string;
  /** The user's messages, joined. */
  prompt: string;
  /** How many replies the conversation holds already. */
  turn: number;
  /** The names of the available tools. */
  tools: string[];
  /** The tool results so far, oldest first. */
  results: string[];
  body: ChatBody;
  bytes: number;
  headers: IncomingHttpHeaders;
}

/** One reply for every request, a list that is used up in order, or a function. */
type RoleScript =
  ScriptedReply | ScriptedReply[] | ((request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>);
/** What a scripted model answers: one reply, a list or a function. Under `roles`, each role has its own. */
export type Script = RoleScript | { roles: Record<string, RoleScript> };

/** Returns a reply that calls one tool. */
export const callTool = (name: string, input: unknown = {}): Reply => ({ tools: [{ name, arguments: input }] });

export function readRequest(text: string, headers: IncomingHttpHeaders): ScriptedRequest {
  const body: ChatBody = JSON.parse(text);
  const messagesFrom = (role: string) =>
    (body.messages ?? [])
      .filter((message) => message.role === role)
      .map(({ content }) => (Array.isArray(content) ? content.map((part) => part.text).join("") : (content ?? "")));
  const system = messagesFrom("system").join("\n");
  return {
    role: system.match(/^You are Forge's ([\w-]+)\./)?.[1] ?? "",
    system,
    prompt: messagesFrom("user").join("\n"),
    turn: messagesFrom("assistant").length,
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    results: messagesFrom("tool"),
    body,
    bytes: Buffer.byteLength(text),
    headers,
  };
}

/** Returns a function that answers each request from the script, or with HTTP 400 once the script runs out. */
export function createResponder(script: Script): (request: ScriptedRequest) => Promise<Reply> {
  const used = new Map<unknown, number>();
  return async (request) => {
    const lines = typeof script === "object" && "roles" in script ? script.roles[request.role] : script;
    const at = used.get(lines) ?? 0;
    used.set(lines, at + 1);
    const reply = typeof lines === "function" ? await lines(request) : Array.isArray(lines) ? lines[at] : lines;
    if (reply === undefined)
      return { error: { status: 400, message: `The script has no reply left for the role "${request.role}"` } };
    if (typeof reply === "string") return { text: reply };
    return reply.json === undefined ? reply : { ...reply, text: JSON.stringify(reply.json) };
  };
}
