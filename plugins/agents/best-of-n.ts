import { type Plugin, setting } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";

const MAX_CANDIDATES = 8;
const BEST_OF_N = setting(
  "features.best_of_n",
  z
    .union([z.boolean(), z.number().int().min(1).max(MAX_CANDIDATES)])
    .default(1)
    .describe("Workers that try each subtask side by side; true means 3."),
);
const ADAPTIVE = setting(
  "features.adaptive_search",
  z.boolean().default(false).describe("One more candidate after each failed round."),
);

export default {
  name: "best-of-n",
  apiVersion: 1,
  description: "Runs several workers on one subtask. The proof picks the winner, and then the smaller diff.",
  settings: [BEST_OF_N, ADAPTIVE],
  apply(forge) {
    forge.hooks.next.tap({ name: "best-of-n", stage: STAGE.next.bestOfN }, ({ tried, step }) => {
      if (step.kind !== "attempt" || step.role !== "worker") return undefined;
      const configured = forge.setting(BEST_OF_N);
      const candidates = configured === true ? 3 : configured || 1;
      const failedRounds = forge.setting(ADAPTIVE) ? (tried.at(-1)?.attempt.number ?? 0) : 0;
      return { step: { ...step, count: Math.min(MAX_CANDIDATES, Math.max(step.count, candidates + failedRounds)) } };
    });
  },
} satisfies Plugin;
