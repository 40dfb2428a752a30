import { setting } from "forge-agent";
import { z } from "zod";

export const DELIVERY = setting(
  "delivery",
  z.enum(["local", "pr"]).default("local").describe("Merge here, or push and open a pull request."),
  { why: "pushes and opens pull requests in your name" },
);

export const PULL_REQUESTS = setting(
  "pull_requests",
  z
    .strictObject({
      max_rounds: z.number().int().min(0).default(5).describe("Revisions of one pull request. 0 makes none."),
      max_usd: z.number().positive().default(10).describe("Dollars that all its revisions may cost together."),
      poll_seconds: z.number().positive().default(60).describe("How often a run looks at the git host."),
    })
    .prefault({}),
);

export const ISSUE_LABEL = setting(
  "issues.label",
  z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe("`forge run` imports each open issue that a maintainer gave this label."),
  { why: "runs issues as tasks, and comments on them in your name" },
);
