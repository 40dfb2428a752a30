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
      env: z.array(z.string()).default([]).describe("Further variables that an outside agent gets, and no test does."),
      files: z.array(z.string()).default([]).describe("Further paths that it may read and write, and no test may."),
      hosts: z.array(z.string()).default([]).describe("Further hosts that it reaches: its provider's."),
      subscription: z.boolean().optional().describe("Whether its dollars are estimates. Default: told by its login."),
    })
    .prefault({}),
  { why: "gives an outside agent these variables and files, or takes its spending out of the budget" },
);
