import type { Epic, Plugin } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { getTeamLevel, OptionalStrings, writeStateFile } from "./team.js";

const Design = z.object({
  approach: z.string(),
  interfaces: OptionalStrings,
  files: OptionalStrings,
  acceptance: OptionalStrings,
});

/** An epic with this much detail benefits from a design. */
const isLarge = ({ acceptance, description }: Epic): boolean => acceptance.length > 4 || description.length > 1200;

function describe({ approach, interfaces, files, acceptance }: z.infer<typeof Design>): string {
  const lists = Object.entries({ Interfaces: interfaces, Files: files, Acceptance: acceptance })
    .filter(([, items]) => items.length > 0)
    .map(([title, items]) => [`${title}:`, ...items].join("\n- "));
  return [approach, ...lists].join("\n\n");
}

export default {
  name: "architect",
  apiVersion: 1,
  description:
    "Writes a large epic's interfaces, files and acceptance criteria to .forge/specs/ID.md, for every later role.",
  needs: ["models"],
  apply(forge) {
    forge.hooks.plan.tapPromise(
      { name: "architect", stage: STAGE.plan.architect },
      async ({ epic, base, notes, findings, oversize }, context) => {
        const level = await getTeamLevel(forge);
        if (oversize || !(level === "strict" || (level === "standard" && isLarge(epic)))) return undefined;
        const design = await (await forge.use("models")).ask(
          { role: "architect", prompt: { epic, commit: base, notes, findings }, schema: Design },
          context,
        );
        if (!design) return undefined;
        const text = describe(design);
        await writeStateFile(forge, `specs/${epic.id}.md`, `# ${epic.title}\n\n${text}\n`);
        return { notes: { ...notes, Design: text } };
      },
    );
  },
} satisfies Plugin;
