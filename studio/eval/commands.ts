import { option, type StudioCommand } from "../cli/call.js";

const SUITE_OPTIONS = [
  option("--only <id>", "run only this scenario; repeat it for more", true),
  option("--list", "name the scenarios, and run none"),
  option("--save-baseline", "store the results as the baseline"),
  option("--keep", "keep each scenario's repository and journal"),
  option("--max-usd <n>", "dollars for the whole command; default: budget.max_usd"),
];
const THRESHOLD = option("--threshold <share>", "the agreement needed, from 0 to 1; default: the gate's, or 0.9");

export const EVAL_COMMANDS: StudioCommand[] = [
  {
    name: "eval",
    description: "Run the gold scenarios with your worker, models and prompts, against a baseline",
    options: SUITE_OPTIONS,
    load: () => import("./eval.js"),
  },
  {
    name: "canary",
    description: "Run three fixed epics against a baseline, or replay recorded model traffic",
    options: [
      ...SUITE_OPTIONS,
      option("--replay", "send recorded requests again, and compare the decisions"),
      option("--against <ref>", "the commit whose prompts and models answer a replay; default: HEAD"),
      option("--shadow", "report a replay without failing"),
      THRESHOLD,
      option("--limit <n>", "replay n decisions; default: 100"),
    ],
    load: () => import("./canary.js"),
  },
  {
    name: "canary promote-gate",
    description: "Make the replay part of `forge canary`, once its shadow runs agree",
    options: [option("--sign-off <name>", "who answers for it"), THRESHOLD],
    load: () => import("./promote-gate.js"),
  },
];
