import { type Plugin, setting, UsageError } from "forge-agent";
import { z } from "zod";
import type { ViewDefinition } from "#kernel";

const PROPOSALS = setting(
  "features.evolution_proposals",
  z.boolean().default(true).describe("Run a retrospective after several false claims."),
);
const MISMATCHES = setting(
  "security.max_mismatches",
  z.number().int().positive().default(3).describe("False claims after which a retrospective runs."),
);

const SINCE_LAST: ViewDefinition<number> = {
  name: "mismatches_since_retrospective",
  version: 1,
  keys: ({ type }) => (type === "completion_mismatch" || type === "retrospective_held" ? ["count"] : []),
  reduce: (count = 0, { type }) => (type === "completion_mismatch" ? count + 1 : 0),
};

export default {
  name: "retrospective",
  apiVersion: 1,
  description:
    "Proposes changes in .forge/evolution/ from past runs. A proposal that the journal doesn't support is marked invalid.",
  needs: ["models"],
  settings: [PROPOSALS, MISMATCHES],
  apply(forge) {
    const mismatches = forge.view(SINCE_LAST);
    const files = z.array(z.string());
    forge.addEvent(
      "retrospective_held",
      z.object({ proposals: files, invalid: files }).describe("Past runs were read, and proposals written."),
    );
    forge.hooks.learn.tapPromise("retrospective", async (_, context) => {
      const isDue = forge.setting(PROPOSALS) && (mismatches.get("count") ?? 0) >= forge.setting(MISMATCHES);
      if (isDue && (await forge.use("models")).available())
        await (await import("./proposals.js")).propose(forge, context);
    });
    forge.addCommand({
      name: "sleeptime",
      description: "Run a retrospective on past runs",
      async run({ signal, print }) {
        const models = await forge.use("models");
        if (!models.available()) models.require();
        const written = await (await import("./proposals.js")).propose(forge, { signal, emit: forge.emit });
        if (!written) throw new UsageError("No epic has ended here yet, so there is nothing to review.");
        const lines = [
          ...written.proposals.map((file) => `Proposed: ${file}`),
          ...written.invalid.map((file) => `Not supported by the journal: ${file}`),
        ];
        print(written, lines.join("\n") || "Nothing to propose.");
      },
    });
  },
} satisfies Plugin;
