import type { Forge, Plugin } from "forge-agent";
import { z } from "zod";
import { CONFIG_FILES, yamlNames } from "#config";
import { splitNul } from "#kernel";
import { explainMissingTemporal } from "#shared";
import { TEMPORAL } from "./temporal-settings.js";

export default {
  name: "temporal",
  apiVersion: 1,
  description: "Runs attempts on other machines, through Temporal.",
  settings: [TEMPORAL],
  apply(forge) {
    const noticeEvent = (when: string) => z.object({ notice: z.string() }).describe(when);
    forge.addEvent(
      "executor_waiting",
      noticeEvent("No machine serves an attempt's queue, or Temporal doesn't answer."),
    );
    forge.addEvent(
      "executor_resumed",
      noticeEvent("The machine or server that an attempt waited for is available again."),
    );
    forge.addEvent("executor_config_uncommitted", noticeEvent("The config has changes that other machines won't see."));
    const settings = forge.setting(TEMPORAL);
    if (!settings) return;
    forge.addSecret("TEMPORAL_API_KEY");
    forge.provide("executor", async () =>
      (await import("./temporal-executor.js").catch(explainMissingTemporal)).temporalExecutor(forge, settings),
    );
    forge.onStart(async ({ dryRun }) => {
      await forge.use("executor");
      if (!dryRun) await warnOfUncommittedConfig(forge);
    });
  },
} satisfies Plugin;

async function warnOfUncommittedConfig(forge: Forge): Promise<void> {
  const files = [...CONFIG_FILES.filter((file) => file !== "package.json"), ...yamlNames("studio/models.yaml")];
  const status = ["status", "--porcelain", "-z", "--no-renames", "--ignored=traditional", "-uall", "--", ...files];
  const changed = splitNul(await forge.repository.git(status, { cwd: forge.home })).map((entry) => entry.slice(3));
  if (changed.length > 0)
    forge.emit({
      type: "executor_config_uncommitted",
      notice: `Other machines read the config as it is committed, and won't see your changes to ${changed.join(", ")}.`,
    });
}
