import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { type Plugin, setting } from "forge-agent";
import { z } from "zod";

const RECORD = setting(
  "features.record_training",
  z.boolean().default(false).describe("Append each proven attempt of a landed epic to .forge/training.jsonl."),
);

export default {
  name: "training-record",
  apiVersion: 1,
  description: "Keeps the prompt and diff of proven attempts as JSON Lines.",
  settings: [RECORD],
  apply(forge) {
    forge.hooks.learn.tapPromise("training-record", async ({ epic, receipt, tried }) => {
      if (!receipt || !forge.setting(RECORD)) return;
      for (const { subtask, attempt, result } of tried.filter(({ verdict }) => verdict === "pass")) {
        const prompt = forge.journal.blobs.get(`prompt/${epic.id}/${attempt.id}`);
        const diff = await forge.repository.diff(attempt.from, result.commit);
        const row = {
          epic: epic.id,
          subtask,
          role: attempt.role,
          model: result.model,
          from: attempt.from,
          prompt,
          diff,
          tests: result.receipt?.tests,
        };
        await appendFile(join(forge.stateFolder, "training.jsonl"), `${JSON.stringify(row)}\n`);
      }
    });
  },
} satisfies Plugin;
