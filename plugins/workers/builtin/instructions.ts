import { isAbsolute, relative } from "node:path";
import type { ModelMessage } from "ai";
import type { Forge } from "forge-agent";
import type { ConversationRequest } from "forge-agent/api";
import { confine } from "./tools/confine.js";

/**
 * Returns the instructions for the paths in some tool calls that the model hasn't seen. With no calls, the top-level
 * ones.
 */
export type NewInstructions = (calls: readonly { input: unknown }[], sent: readonly ModelMessage[]) => Promise<string>;

export async function openInstructions(
  forge: Forge,
  { site, attempt, prompt, inUsersFolder }: ConversationRequest,
  characters: number,
): Promise<NewInstructions> {
  if (!forge.has("instructions")) return async () => "";
  const instructions = await forge.use("instructions");
  // An import reaches no file that the agent's own tools would refuse.
  const read = await (inUsersFolder
    ? instructions.inFolder(site.root, (root, path) => confine({ ...site, root, holdsSecrets: true }, path))
    : instructions.atBase(attempt?.base));
  return async (calls, sent) => {
    const paths = calls
      .map(({ input }): unknown => Object(input).path)
      .filter((path) => typeof path === "string")
      .map((path) => (isAbsolute(path) ? relative(site.root, path) : path));
    if (calls.length > 0 && paths.length === 0) return "";
    // What compaction has dropped is no longer in `sent`, so it is sent again.
    return read({ paths, alreadySent: [prompt, ...sent.flatMap(textsIn)].join("\n"), characters });
  };
}

function textsIn({ content }: ModelMessage): string[] {
  if (typeof content === "string") return [content];
  return content.flatMap((part) =>
    part.type === "tool-result" && "value" in part.output ? `${part.output.value}` : [],
  );
}
