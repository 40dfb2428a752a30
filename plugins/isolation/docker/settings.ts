import { setting } from "forge-agent";
import { z } from "zod";
import type { Config } from "#kernel";

export const DOCKER = setting(
  "docker",
  z
    .strictObject({
      memory_mb: z.number().int().min(16).default(4096).describe("Memory for one container."),
      cpus: z.number().min(0.01).default(2).describe("Processors for one container."),
      pids: z.number().int().positive().default(2048).describe("Processes and threads in one container."),
      network: z
        .string()
        .default("host")
        .describe("The network under `project.sandbox.network: true`. Only `host` reaches loopback."),
    })
    .prefault({}),
  {
    why: "joins containers to another network",
    when: ({ network }) => !["none", "bridge"].includes(network) && { network },
  },
);

export const workerImage = (config: Config): string => config.worker_image.trim() || "forge-worker";
