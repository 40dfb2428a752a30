import { type Plugin, setting } from "forge-agent";
import { needsTemporal } from "forge-agent/kit";
import { z } from "zod";

export const TEMPORAL = setting(
  "executor.temporal",
  z
    .strictObject({
      address: z
        .string()
        .describe("HOST:PORT of the Temporal server. With it, attempts run on `forge worker` machines."),
      namespace: z.string().default("default").describe("The Temporal namespace."),
      task_queue: z.string().default("forge").describe("The first part of each queue's name."),
      tls: z.boolean().default(false).describe("Connect with TLS. TEMPORAL_API_KEY implies it."),
      git_remote: z.string().default("origin").describe("The remote, by name or URL, through which code travels."),
      heartbeat_seconds: z
        .number()
        .positive()
        .default(30)
        .describe("Silence after which an attempt goes to another machine."),
    })
    .optional(),
);

export default {
  name: "temporal",
  apiVersion: 1,
  description: "Runs attempts on other machines, through Temporal.",
  settings: [TEMPORAL],
  apply(forge) {
    const settings = forge.setting(TEMPORAL);
    if (!settings) return;
    forge.addSecret("TEMPORAL_API_KEY");
    forge.provide("executor", async () =>
      (await import("./temporal-executor.js").catch(needsTemporal)).temporalExecutor(forge, settings),
    );
    forge.onStart(() => forge.use("executor"));
  },
} satisfies Plugin;
