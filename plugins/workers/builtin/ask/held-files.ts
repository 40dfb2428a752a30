import { relative } from "node:path";
import type { Forge, Site } from "forge-agent";
import type { Tool } from "forge-agent/api";
import { quote } from "forge-agent/kit";
import { createQueue } from "#kernel";
import type { HeldFile } from "#shared";

export interface GuardedWork<T> {
  result: T;
  held: HeldFile[];
}

/**
 * Runs a conversation in the user's folder. `guardTools` makes each tool that can write set aside the files that need a
 * person, before the agent's next step. `warn` tells the user of each.
 */
export async function withHeldFiles<T>(
  forge: Forge,
  site: Site,
  warn: (warning: string) => void,
  work: (guardTools: (tools: Tool[]) => Tool[]) => Promise<T>,
): Promise<GuardedWork<T>> {
  const guard = await (await forge.use("local-effects")).guardFolder(site);
  // Where the agent used no tool that can write, every change is someone else's.
  let mayHaveWritten = false;
  const serially = createQueue(1);
  const held: HeldFile[] = [];
  const holdChanges = async () => {
    const files = await serially(async () => (mayHaveWritten ? guard.holdChanges() : []));
    held.push(...files);
    for (const file of files) warn(describeForUser(file, site.root));
    return files.map((file) => describeForAgent(file, site.root));
  };
  const guardTool = (tool: Tool): Tool => ({
    ...tool,
    async run(input) {
      mayHaveWritten = true;
      const [ran] = await Promise.allSettled([tool.run(input)]);
      const notes = await holdChanges();
      if (ran.status === "rejected") throw ran.reason;
      return [...notes, ran.value].join("\n");
    },
  });
  // A background job can write between calls, and until the conversation ends it.
  const result = await work((tools) => tools.map((tool) => (tool.readOnly ? tool : guardTool(tool)))).finally(
    holdChanges,
  );
  return { result, held };
}

function describeForUser({ path, reason, kept }: HeldFile, root: string): string {
  const accept = kept ? `mv ${quote(kept)} ${quote(path)}` : `rm ${quote(path)}`;
  const change = kept ? "change to it was set aside" : "deletion of it was undone";
  return `${relative(root, path)} ${reason}, so the agent's ${change}. To accept the change, run: ${accept}`;
}

const describeForAgent = ({ path, reason }: HeldFile, root: string): string =>
  `forge: ${relative(root, path)} ${reason}. Your change is saved for the user to approve, and the file is as it was. Don't change it again.`;
