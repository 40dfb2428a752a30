import { type CommandCall, setting, UsageError } from "forge-agent";
import { z } from "zod";

const port = z.number().int().min(1).max(65535);
const seconds = z.number().positive().default(60).describe("How long the app may take to answer.");

export const PREVIEW = setting(
  "preview",
  z
    .strictObject({
      command: z.string().optional().describe("Starts the app on $PORT. Default: detected from the project's files."),
      app_port: port.optional().describe("The port of an app that ignores $PORT."),
      network: z.boolean().optional().describe("Whether the app reaches the network. Default: only for services."),
      ready_seconds: seconds,
      tunnel: z.string().optional().describe("For --share: the command that publishes 127.0.0.1:$PORT."),
    })
    .prefault({}),
  {
    why: "runs a tunnel with your rights, or gives the app the network",
    when: ({ tunnel, network }) => ({ tunnel, network: network || undefined }),
    runs: true,
  },
);

export const DEPLOY = setting(
  "deploy",
  z
    .strictObject({
      dockerfile: z.string().default("Dockerfile").describe("Its path in the project."),
      app_port: port.optional().describe("The port within the container. Default: the image's EXPOSE, or 8080."),
      health_path: z.string().startsWith("/").default("/").describe("Must answer with a status under 400."),
      ready_seconds: seconds,
      env: z.array(z.string()).default([]).describe("Variables that the app gets."),
    })
    .prefault({}),
  { why: "gives these variables of yours to the app", when: ({ env }) => ({ env }) },
);

export function portOption({ options }: CommandCall): number | undefined {
  if (options.port === undefined) return undefined;
  const { data } = port.safeParse(Number(options.port));
  if (!data) throw new UsageError(`--port is ${JSON.stringify(options.port)}. Give a number from 1 to 65535.`);
  return data;
}
