import type { Plugin } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { getTeamLevel } from "./team.js";

const Sketch = z.object({ sketch: z.string(), estimated_lines: z.number() });
/** A draft's estimate is rough, so only one well over the limit stops a worker. */
const MARGIN = 1.5;

export default {
  name: "sketcher",
  apiVersion: 1,
  description:
    "In the strict profile, drafts a subtask cheaply first: one that won't fit is planned again before a worker is paid for.",
  needs: ["models"],
  apply(forge) {
    forge.addEvent("sketch_made", Sketch.describe("A subtask was drafted."));
    forge.hooks.next.tapPromise(
      { name: "sketcher", stage: STAGE.next.sketcher },
      async ({ epic, subtask, base, tried, plansLeft, step }, context) => {
        if (tried.length > 0 || step.kind !== "attempt" || (await getTeamLevel(forge)) !== "strict") return undefined;
        const { max_lines = forge.config.quality_gates.max_lines, max_files = forge.config.quality_gates.max_files } =
          epic;
        const budget = { max_lines, max_files };
        const draft = await (await forge.use("models")).ask(
          { role: "sketcher", prompt: { epic, subtask, commit: base, budget }, schema: Sketch },
          context,
        );
        if (!draft) return undefined;
        context.emit({ type: "sketch_made", ...draft });
        if (draft.estimated_lines <= budget.max_lines * MARGIN || plansLeft <= 0 || epic.subtasks.length > 0)
          return undefined;
        const message = `A draft of "${subtask.title}" came to about ${draft.estimated_lines} lines. Plan smaller subtasks.`;
        return {
          step: { kind: "replan", findings: [{ check: "sketcher", code: "oversize", severity: "fail", message }] },
        };
      },
    );
    forge.hooks.prompt.tap("sketcher", ({ role, epic, subtask, sections }) => {
      if (role !== "worker" || !epic) return;
      const draft = [...forge.journal.events({ epic: epic.id })].findLast(
        (event) => event.type === "sketch_made" && event.subtask === subtask?.id,
      );
      if (draft) sections.push({ title: "A first sketch, not yet checked against the code", text: `${draft.sketch}` });
    });
  },
} satisfies Plugin;
