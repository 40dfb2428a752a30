import { randomInt } from "node:crypto";
import type { ModelMessage } from "ai";
import type { ModelContext, ModelRequest } from "forge-agent/api";
import type { ModelClient } from "./client.js";
import type { Sampling } from "./quirks.js";

const TOOL = {
  name: "get_code",
  description: "Returns the code of a parcel.",
  schema: { type: "object", properties: { parcel: { type: "string" } }, required: ["parcel"] },
} satisfies NonNullable<ModelRequest["tools"]>[number];

/**
 * The smallest conversation that takes a worker's path: a tool call, then a second turn that carries the first one's
 * reasoning back. Throws if the model can't hold it. Returns a warning if it answers, but not as asked.
 */
export async function tryConversation(
  client: ModelClient,
  settings: Sampling,
  context: ModelContext,
): Promise<string | undefined> {
  const messages: ModelMessage[] = [
    { role: "user", content: `Call ${TOOL.name} for the parcel "A", then tell me the code.` },
  ];
  const next = async () => {
    const turn = { ...settings, role: "doctor", system: "You are Forge's doctor.", messages, tools: [TOOL] };
    const reply = await client.reply(turn, context);
    if (reply.refusal !== undefined) throw new Error(`It refused a harmless request. ${reply.refusal}`.trim());
    if (!reply.text.trim() && reply.calls.length === 0) throw new Error("Its reply was empty.");
    return reply;
  };

  const first = await next();
  if (first.calls.length === 0)
    throw new Error("It answered, but didn't call the tool. Use a model, and a server, that support tool calls.");
  const code = `${randomInt(100, 1000)}`;
  const output = { type: "text", value: code } as const;
  messages.push(first.message, {
    role: "tool",
    content: first.calls.map(({ id, name }) => ({ type: "tool-result", toolCallId: id, toolName: name, output })),
  });
  const second = await next();
  return second.text.includes(code) ? undefined : "It didn't repeat the tool's result, so it may be too weak to build.";
}
