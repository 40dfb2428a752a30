import { setting } from "forge-agent";
import { z } from "zod";

export const WORKER_MODEL = setting(
  "worker_model",
  z.string().optional().describe("The model of opencode, claude or codex, as that agent names it. Default: its own."),
);

export const WORKER_LOGIN = setting(
  "worker_login",
  z
    .strictObject({
      env: z.array(z.string()).default([]).describe("Extra variables that an external agent gets, and no test does."),
      files: z.array(z.string()).default([]).describe("Extra paths that it may read and write, and no test may."),
      hosts: z.array(z.string()).default([]).describe("Extra hosts that it may reach, such as its provider's."),
      subscription: z
        .boolean()
        .optional()
        .describe("Whether its dollars are estimates. Default: detected from its login."),
    })
    .prefault({}),
  { why: "gives an external agent these variables and files, or takes its spending out of the budget" },
);
