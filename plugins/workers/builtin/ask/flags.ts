import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type CommandCall, UsageError } from "forge-agent";
import type { Tool } from "forge-agent/api";
import picomatch from "picomatch";
import { readDocument, suggest } from "#config";
import { type Document, Id, messageOf } from "#kernel";
import { REASONING_EFFORTS, type ReasoningEffort } from "#shared";

export interface Flags {
  json?: boolean;
  agent?: string;
  conversationId?: string;
  continue?: boolean;
  resume?: string;
  title?: string;
  sandbox?: string;
  isolation?: string;
  maxTurns?: string;
  tools?: string[];
  allowedTools?: string[];
  disallowedTools?: string[];
  systemPrompt?: string;
  reasoningEffort?: ReasoningEffort;
  mcpConfig?: string[];
  outputSchema?: string;
}

export function parseFlags({ options }: CommandCall): Flags {
  const flags = options as Flags;
  const { agent, conversationId, resume, sandbox, maxTurns, reasoningEffort: effort } = flags;
  for (const [flag, id] of Object.entries({ agent, "conversation-id": conversationId, resume, sandbox })) {
    const issue = Id.optional().safeParse(id).error?.issues[0];
    if (issue) throw new UsageError(`--${flag} "${id}" ${issue.message}.`);
  }
  if (maxTurns !== undefined && !/^[1-9]\d*$/.test(maxTurns))
    throw new UsageError(`--max-turns takes a whole number from 1, not "${maxTurns}".`);
  if (effort !== undefined && !REASONING_EFFORTS.includes(effort))
    throw new UsageError(`--reasoning-effort can't be "${effort}". ${suggest(effort, REASONING_EFFORTS)}`);
  if (resume && conversationId && resume !== conversationId)
    throw new UsageError("--resume and --conversation-id name different conversations. Give one.");
  return flags;
}

/** Reads inline JSON, or a file of that name. */
export function readJsonArgument(source: string, cwd: string): Document {
  if (source.trimStart().startsWith("{")) {
    try {
      return { file: "The JSON given", data: JSON.parse(source) };
    } catch (error) {
      throw new UsageError(`The JSON given is malformed: ${messageOf(error)}. Correct it, or name a file.`);
    }
  }
  const file = resolve(cwd, source);
  if (!existsSync(file)) throw new UsageError(`${file} doesn't exist. Name a JSON file, or give the JSON itself.`);
  return readDocument(file);
}

/** The tools that are in both allow lists and not disallowed. `mcp__SERVER` names all of a server's tools. */
export function filterTools(
  all: Tool[],
  { tools, allowedTools, disallowedTools = [] }: Flags,
  warn: (text: string) => void,
): Tool[] {
  const names = all.map(({ name }) => name);
  const named = (lists: string[]) =>
    lists
      .flatMap((list) => list.split(/[\s,]+/))
      .filter(Boolean)
      .flatMap((pattern) => {
        const matches = picomatch([pattern, `${pattern}__*`], { nocase: true });
        const found = all.filter(({ name }) => matches(name));
        if (found.length === 0) warn(`No tool is named "${pattern}". ${suggest(pattern, names)}`);
        return found;
      });
  const allowed = [tools, allowedTools].map((lists) => (lists ? named(lists) : all));
  const disallowed = named(disallowedTools);
  return all.filter((tool) => allowed.every((list) => list.includes(tool)) && !disallowed.includes(tool));
}
