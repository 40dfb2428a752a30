import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { text as readText } from "node:stream/consumers";
import { type CommandCall, type Forge, type Site, UsageError } from "forge-agent";
import type { Tool } from "forge-agent/api";
import { digest, messageOf, type View } from "#kernel";
import { findJsonValues, jsonInstructions, type LiveMessage } from "#shared";
import { readServers } from "../mcp/import.js";
import { STOP_REASONS } from "../stop-reasons.js";
import { summaryOf } from "../toolbox.js";
import { transcriptKey } from "../transcript.js";
import { type Flags, filterTools, parseFlags, readJsonArgument } from "./flags.js";
import { withHeldFiles } from "./held-files.js";
import { openNamedWorktree } from "./worktree.js";

/** `forge -p`. Under `--json`, the last line is always a `result` or an `error`. */
export async function ask(forge: Forge, latest: View<string>, call: CommandCall): Promise<void> {
  try {
    await runConversation(forge, latest, call);
  } catch (error) {
    const exitCode = call.signal.aborted ? 130 : error instanceof UsageError ? 2 : 1;
    call.print({ type: "error", error: messageOf(error), exitCode }, "");
    throw error;
  }
}

async function runConversation(forge: Forge, latest: View<string>, call: CommandCall): Promise<void> {
  const { signal, args } = call;
  const flags = parseFlags(call);
  const { agent: role = "assistant", isolation = forge.config.isolation, systemPrompt: system } = flags;
  const text = args[0] === "-" ? await readText(process.stdin) : (args[0] ?? "");
  if (!text.trim()) throw new UsageError('The prompt is empty. Say what to do: forge -p "TEXT".');
  if (!forge.has(`isolation.${isolation}`))
    throw new UsageError(`--isolation can't be "${isolation}". Choose from: auto, docker, os, none.`);
  const definition = (await forge.use("roles")).get(role);
  if (!definition.prompt && system === undefined)
    throw new UsageError(`--agent: there is no role "${role}". Give it a \`prompt\` in studio/agents/${role}.yaml.`);
  (await forge.use("models")).require(definition.model);
  const schema = flags.outputSchema && Object(readJsonArgument(flags.outputSchema, call.cwd).data);
  const mcpServers = Object.assign({}, ...(flags.mcpConfig ?? []).map((source) => readServers(source, call.cwd)));

  const here = realpathSync(call.cwd);
  const root = flags.sandbox ? await openNamedWorktree(forge, flags.sandbox, here) : here;
  const id = resolveConversationId(forge, flags, () => latest.get(digest(root)));
  const isInteractive = process.stdout.isTTY && !schema;
  const onMessage = (message: LiveMessage) => {
    if (message.type === "system") {
      const title = flags.title ?? summaryOf({ query: text });
      forge.emit({ type: "conversation_started", id, folder: root, title });
      if (flags.sandbox && !flags.json) process.stderr.write(`Working in ${root}\n`);
    }
    call.print(message, "");
    if (isInteractive && message.type === "assistant") call.write(message.content);
    if (isInteractive && message.type === "tool_use")
      call.write(`\n> ${message.name} ${summaryOf(message.arguments)}\n`);
  };
  const warn = (warning: string) => process.stderr.write(`forge: ${warning}\n`);

  const conversations = await forge.use("conversations");
  const converse = (site: Site, guardTools: (tools: Tool[]) => Tool[]) =>
    conversations.run(
      {
        id,
        role,
        site,
        inUsersFolder: true,
        system,
        prompt: schema ? `${text}\n\nWhen you have finished: ${jsonInstructions(schema)}` : text,
        mcpServers,
        choose: (tools) => guardTools(filterTools(tools, flags, warn)),
        maxTurns: flags.maxTurns ? Number(flags.maxTurns) : undefined,
        reasoningEffort: flags.reasoningEffort,
        onMessage,
      },
      { signal, emit: forge.emit },
    );
  const { result: conversation, held } = await forge.withSite({ root, isolation, signal }, async (site) =>
    // With no sandbox, the agent already has all of the user's permissions.
    (await forge.use(`isolation.${isolation}`)).name === "none"
      ? { result: await converse(site, (tools) => tools), held: [] }
      : withHeldFiles(forge, site, warn, (guardTools) => converse(site, guardTools)),
  );
  const { ended, turns, usage, ...said } = conversation;
  if (ended !== "answered")
    throw new Error(`The agent gave no answer. ${STOP_REASONS[ended]} To continue, pass --resume ${id}.`);
  const result = (schema && extractJsonAnswer(said.text)) || said.text;
  call.print({ type: "result", result, session_id: id, usage, turns, held }, isInteractive ? " " : result);
}

function resolveConversationId(forge: Forge, flags: Flags, latestHere: () => string | undefined): string {
  const id = flags.resume ?? flags.conversationId ?? (flags.continue ? latestHere() : randomUUID());
  if (!id) throw new UsageError("--continue: there has been no conversation in this folder. Leave the flag out.");
  if ((flags.resume || (flags.continue && !flags.conversationId)) && !forge.journal.blobs.doesExist(transcriptKey(id)))
    throw new UsageError(`No conversation ${id} is kept here. \`forge events\` lists each as conversation_started.`);
  return id;
}

/**
 * The answer comes after the reasoning, so the last value wins. A list of numbers, such as [1], is usually a
 * citation.
 */
function extractJsonAnswer(reply: string): string | undefined {
  const values = findJsonValues(reply);
  const isNumberList = (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === "number");
  return JSON.stringify(values.findLast((value) => !isNumberList(value)) ?? values.at(-1));
}
