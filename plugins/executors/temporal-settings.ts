import { setting } from "forge-agent";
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
      wait_seconds: z
        .number()
        .positive()
        .default(1800)
        .describe("How long an attempt waits while no machine serves its queue, or the server is down."),
    })
    .optional(),
  { why: "sends your code, prompts and Temporal key to a server" },
);
