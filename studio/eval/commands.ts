import { option, type StudioCommand } from "../cli/call.js";

const SUITE_OPTIONS = [
  option("--only <id>", "run only this scenario; repeat it for more", true),
  option("--list", "list the scenarios without running them"),
  option("--save-baseline", "store the results as the baseline"),
  option("--keep", "keep each scenario's repository and journal"),
  option("--max-usd <n>", "the budget for the whole command, in dollars; default: budget.max_usd"),
];
const THRESHOLD = option(
  "--threshold <share>",
  "the share of decisions that must agree, from 0 to 1; default: the gate's, or 0.9",
);

export const EVAL_COMMANDS: StudioCommand[] = [
  {
    name: "eval",
    description: "Run 30 scenarios with your worker, models and prompts, and compare with a baseline",
    options: SUITE_OPTIONS,
    load: () => import("./eval.js"),
  },
  {
    name: "canary",
    description: "Compare three quick scenarios with a baseline, or replay recorded model requests",
    options: [
      ...SUITE_OPTIONS,
      option("--replay", "send recorded requests again, and compare the decisions"),
      option("--against <ref>", "the commit whose prompts and models answer a replay; default: HEAD"),
      option("--shadow", "report a replay without failing"),
      THRESHOLD,
      option("--limit <n>", "how many decisions to replay; default: 100"),
    ],
    load: () => import("./canary.js"),
  },
  {
    name: "canary promote-gate",
    description: "Make the replay part of `forge canary`, once its shadow runs agree",
    options: [option("--sign-off <name>", "the person who approves turning the gate on"), THRESHOLD],
    load: () => import("./promote-gate.js"),
  },
];
