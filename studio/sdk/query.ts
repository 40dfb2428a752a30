import { ForgeCommand } from "./command.js";
import { ForgeProcessError } from "./errors.js";
import { toArguments } from "./flags.js";
import { extractJson } from "./json-text.js";
import type { ForgeMessage } from "./messages.js";
import type { ForgeConfig, QueryOptions } from "./options.js";

/** The argument of `query`. */
export interface QueryRequest {
  prompt: string;
  options?: QueryOptions;
  config?: ForgeConfig;
}

/** The command prints more kinds than these, and a later version may add others. */
const MESSAGE_TYPES: ForgeMessage["type"][] = ["system", "assistant", "tool_use", "result", "error"];
/** Linux takes 128 KiB in one argument. */
const LONGEST_ARGUMENT = 100_000;
/** Prompts that `forge` would parse as a flag, or that contain NUL. */
const UNSAFE_ARGUMENT = /^(--?$|-C|--directory)|\0/;

/**
 * Runs one conversation with the built-in agent, like `forge -p`. It proves nothing: call `verify` for that.
 * The last message is a `result` or an `error`. If the command exits without either, this yields an `error` and then
 * throws `ForgeProcessError`.
 */
export async function* query({ prompt, options = {}, config = {} }: QueryRequest): AsyncGenerator<ForgeMessage, void> {
  if (typeof prompt !== "string") throw new TypeError('query needs a prompt as text: query({ prompt: "…" }).');
  const isPiped = Buffer.byteLength(prompt) > LONGEST_ARGUMENT || UNSAFE_ARGUMENT.test(prompt);
  const command = new ForgeCommand<ForgeMessage>({
    args: ["-p", isPiped ? "-" : prompt, ...queryArguments(options)],
    input: isPiped ? prompt : undefined,
    options,
    config,
    graceSeconds: 3,
    key: "type",
  });
  const seen = new Set<ForgeMessage["type"]>();
  for await (const message of command) {
    if (!MESSAGE_TYPES.includes(message.type)) continue;
    seen.add(message.type);
    yield message.type === "result" && options.outputFormat
      ? { ...message, result: extractJson(message.result) ?? message.result }
      : message;
  }
  if (seen.has("error") || (seen.has("result") && command.exit.exitCode === 0)) return;
  const failure = new ForgeProcessError("a result", command.exit);
  yield { type: "error", error: failure.message, exitCode: failure.exitCode };
  throw failure;
}

function queryArguments(options: QueryOptions): string[] {
  const { mcpServers, outputFormat } = options;
  if (outputFormat && (outputFormat.type !== "json_schema" || !outputFormat.schema))
    throw new TypeError('outputFormat must be { type: "json_schema", schema }.');
  return toArguments({
    "--agent": options.agent,
    "--conversation-id": options.conversationId,
    "--continue": options.continue,
    "--resume": options.resume,
    "--title": options.title,
    "--sandbox": options.sandbox,
    "--max-turns": options.maxTurns,
    "--tools": options.tools?.join(),
    "--allowed-tools": options.allowedTools?.join(),
    "--disallowed-tools": options.disallowedTools?.join() || undefined,
    "--system-prompt": options.systemPrompt,
    "--reasoning-effort": options.reasoningEffort,
    "--mcp-config": mcpServers && JSON.stringify({ mcpServers }),
    "--output-schema": outputFormat && JSON.stringify(outputFormat.schema),
  });
}
