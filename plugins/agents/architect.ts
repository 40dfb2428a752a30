import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Epic, Plugin } from "forge-agent";
import { z } from "zod";
import { teamLevel } from "./level.js";

const texts = z.array(z.string()).default([]);
const Design = z.object({ approach: z.string(), interfaces: texts, files: texts, acceptance: texts });

/** An epic that takes this much saying gains from a design. */
const isLarge = ({ acceptance, description }: Epic): boolean => acceptance.length > 4 || description.length > 1200;

export default {
  name: "architect",
  apiVersion: 1,
  description:
    "Writes a large epic's interfaces, files and acceptance criteria to .forge/specs/ID.md, for every later role.",
  needs: ["models"],
  apply(forge) {
    forge.hooks.plan.tapPromise(
      { name: "architect", stage: -10 },
      async ({ epic, base, notes, findings, oversize }, context) => {
        const level = await teamLevel(forge);
        if (oversize || !(level === "strict" || (level === "standard" && isLarge(epic)))) return undefined;
        const design = await (await forge.use("models")).ask(
          { role: "architect", prompt: { epic, commit: base, notes, findings }, schema: Design },
          context,
        );
        if (!design) return undefined;
        const list = (title: string, items: string[]) =>
          items.length > 0 ? `\n\n${title}:\n${items.map((item) => `- ${item}`).join("\n")}` : "";
        const text =
          design.approach +
          list("Interfaces", design.interfaces) +
          list("Files", design.files) +
          list("Acceptance", design.acceptance);
        await mkdir(join(forge.stateFolder, "specs"), { recursive: true });
        await writeFile(join(forge.stateFolder, "specs", `${epic.id}.md`), `# ${epic.title}\n\n${text}\n`);
        return { notes: { ...notes, Design: text } };
      },
    );
  },
} satisfies Plugin;
