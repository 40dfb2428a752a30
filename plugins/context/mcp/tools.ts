import type { Forge, TapContext } from "forge-agent";
import { z } from "zod";

export interface ContextTool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  readOnly: boolean;
  run(input: z.output<Input>): Promise<string>;
}

/** The folder that the tools answer about. `snapshot` reads its current files at each call. */
export interface ToolContext extends TapContext {
  root: string;
  snapshot(): Promise<string>;
}

export const tool = <Input extends z.ZodObject>(definition: ContextTool<Input>) => definition as unknown as ContextTool;

const MAX_HITS = 6;

/** Their descriptions are short, because every request to a model carries them. */
export function contextTools(forge: Forge, context: ToolContext): ContextTool[] {
  const answers = () => import("./answers.js");
  const graph = async () => (await forge.use("graph")).at(await context.snapshot());
  const search = tool({
    name: "search_codebase",
    description: "Find code by what it does or is called.",
    input: z.object({ query: z.string() }),
    readOnly: true,
    async run({ query }) {
      const { hits, caveat } = await (await forge.use("search")).find(
        await context.snapshot(),
        query,
        MAX_HITS,
        context,
      );
      const found = hits.map(({ path, line, text }) => `${path}:${line}\n${text}`).join("\n\n");
      return [found || "Nothing matches. Try other words.", caveat].filter(Boolean).join("\n\n");
    },
  });
  const related = tool({
    name: "find_related_code",
    description: "Exports, imports, users and tests of a file or symbol.",
    input: z.object({ target: z.string() }),
    readOnly: true,
    run: async ({ target }) => (await answers()).relatedCode(await graph(), context.root, target),
  });
  const risk = tool({
    name: "check_risk",
    description: "What changing these files may break.",
    input: z.object({ files: z.array(z.string()).min(1) }),
    readOnly: true,
    run: async ({ files }) => (await answers()).assessRisk(forge, await graph(), context.root, files),
  });
  const recall = tool({
    name: "recall_similar_tasks",
    description: "Past changes and lessons like a task.",
    input: z.object({ query: z.string() }),
    readOnly: true,
    run: async ({ query }) => (await answers()).recall(await forge.use("memory"), query),
  });
  return [...(forge.has("search") ? [search] : []), related, risk, ...(forge.has("memory") ? [recall] : [])];
}
