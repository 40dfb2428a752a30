import { randomUUID } from "node:crypto";
import { type Forge, UsageError } from "forge-agent";
import type { ConversationRequest, ConversationResult, ModelContext, Tool } from "forge-agent/api";
import { anySignal, CappedOutput } from "#kernel";
import {
  CHARACTERS_PER_TOKEN,
  type LiveMessage,
  shortenPrompt,
  systemPrompt,
  type ToolScope,
  withoutRolePrompt,
} from "#shared";
import { workerVariables } from "../completion-file.js";
import { openInstructions } from "./instructions.js";
import { limitsFor, turnBudget } from "./limits.js";
import { runAgentLoop } from "./loop.js";
import { MCP_SERVERS } from "./mcp/servers.js";
import { summaryOf, Toolbox } from "./toolbox.js";
import { fileTools } from "./tools/files.js";
import { searchTools } from "./tools/search.js";
import { shellTools } from "./tools/shell.js";
import { Transcript } from "./transcript.js";

const MAX_LOG_LENGTH = 400_000;

/** Sets up a conversation's model, prompt, tools and history, and runs it. */
export async function converse(
  forge: Forge,
  request: ConversationRequest,
  context: ModelContext,
): Promise<ConversationResult> {
  const { role, site, attempt } = request;
  const epic = attempt?.epic.id ?? context.epic;
  // Under the epic's name, `retention` drops it with the rest of that epic.
  const id = request.id ?? [epic ?? [], randomUUID()].flat().join("/");
  const [models, roles] = await Promise.all([forge.use("models"), forge.use("roles")]);
  const builds = attempt !== undefined;
  const definition = roles.get(role, { builds });
  const model = await models.prepare(definition.model, context);
  const { small, resultCharacters, taskTokens } = limitsFor(model.contextWindow);
  const system = systemPrompt(role, request.system ?? roles.get(role, { builds, small }).prompt);

  const closing = new AbortController();
  const signal = anySignal(context.signal, closing.signal);
  const scope = { ...context, epic, signal, role, site, attempt };
  const log = new CappedOutput(MAX_LOG_LENGTH);
  const report = (message: LiveMessage) => {
    log.add(logEntry(message));
    if (message.type === "tool_use")
      context.emit({ type: "tool_call", role, name: message.name, summary: summaryOf(message.arguments) });
    request.onMessage?.(message);
  };
  try {
    const tools = await collectTools(forge, request, scope, resultCharacters);
    const transcript = new Transcript(forge.journal.blobs, id);
    const task = withoutRolePrompt(request.prompt, definition);
    // A retry's prompt holds a diff and test output, which a worker can get again. What a person typed is never cut.
    const content = builds ? shortenPrompt(task, taskTokens) : task;
    const newInstructions = await openInstructions(forge, request, (taskTokens * CHARACTERS_PER_TOKEN) / 2);
    const instructions = await newInstructions([], transcript.messages);
    transcript.add({ role: "user", content: instructions ? `${instructions}\n\n## The request\n${content}` : content });
    const names = tools.map(({ name }) => name);
    report({ type: "system", subtype: "init", session_id: id, model: model.id, cwd: site.root, tools: names });
    const { model: alias, max_tokens: maxTokens, reasoning_effort } = definition;
    const temperature = request.temperature ?? definition.temperature;
    const reasoningEffort = request.reasoningEffort ?? reasoning_effort;
    const result = await runAgentLoop({
      models,
      turn: { role, system, alias, temperature, maxTokens, reasoningEffort },
      toolbox: new Toolbox(tools, resultCharacters),
      transcript,
      newInstructions,
      interject: request.interject,
      maxTurns: request.maxTurns ?? definition.max_turns ?? turnBudget(attempt),
      context: scope,
      report,
    });
    return { ...result, id, model: model.id };
  } finally {
    closing.abort(new Error("The conversation has ended"));
    const key = attempt && `log/${attempt.epic.id}/${attempt.id}`;
    if (key) forge.journal.blobs.putSync(key, `${forge.journal.blobs.get(key) ?? ""}${log}`);
  }
}

async function collectTools(
  forge: Forge,
  request: ConversationRequest,
  scope: ToolScope,
  limit: number,
): Promise<Tool[]> {
  const { site, attempt, signal } = scope;
  // An attempt's worktree holds only what git and `project.copy` put there. Any other folder may be the user's own.
  const fileScope = { ...site, holdsSecrets: !attempt };
  // No tool of an MCP server is known to be harmless.
  const servers = request.readOnly ? {} : { ...forge.setting(MCP_SERVERS), ...request.mcpServers };
  const all = [
    ...shellTools(site, { signal, limit, env: attempt && workerVariables(attempt) }),
    ...fileTools(fileScope, limit, (command, options) => site.run(command, { ...options, signal })),
    ...searchTools(fileScope, signal),
    ...(await (await forge.use("tools")).for(scope)),
    ...(Object.keys(servers).length > 0
      ? await (await import("./mcp/client.js")).connectMcpTools(forge, servers, scope)
      : []),
  ];
  const offered = [...all.filter((tool) => tool.readOnly || !request.readOnly), ...(request.tools ?? [])];
  const duplicate = offered.find(({ name }, at) => offered.findIndex((other) => other.name === name) !== at);
  if (duplicate)
    throw new UsageError(`Two tools are named ${duplicate.name}. Disable the plugin or the server behind one.`);
  return request.choose?.(offered) ?? offered;
}

function logEntry(message: LiveMessage): string {
  if (message.type === "system") return "";
  if (message.type === "tool_use") return `\n> ${message.name} ${summaryOf(message.arguments)}\n`;
  return message.type === "assistant" ? message.content : `${message.content.trimEnd()}\n`;
}
