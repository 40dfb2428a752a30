import type { StudioCommand } from "../cli/call.js";

const SHARED_OPTIONS = [
  { flags: "--mode <mode>", description: "loop (default), or worker: one attempt, with no plan, proof or review" },
  { flags: "--only <glob>", description: "only the tasks whose id matches", repeatable: true },
  { flags: "--limit <n>", description: "run at most this many tasks" },
  { flags: "--max-usd <n>", description: "the budget for the whole command, in dollars; default: budget.max_usd" },
  { flags: "--isolation <name>", description: "the sandbox: auto, docker, os or none" },
  { flags: "--keep", description: "keep each task's repository, with its journal" },
];

export const BENCH_COMMANDS: StudioCommand[] = [
  {
    name: "bench exercises",
    description: "Measure the agent on a folder of exercises in Exercism's layout",
    arguments: ["<dir>"],
    options: [
      { flags: "--out <file>", description: "the results file, also used to resume; default: exercise-results.jsonl" },
      { flags: "--language <name>", description: "only this language's exercises", repeatable: true },
      ...SHARED_OPTIONS,
    ],
    load: () => import("./exercises/command.js"),
  },
  {
    name: "bench swe",
    description: "Run SWE-bench instances on local clones, and write predictions",
    arguments: ["<file>"],
    options: [
      {
        flags: "--clones <dir>",
        description: "the folder of clones, named OWNER__NAME, OWNER/NAME or NAME; default: .",
      },
      { flags: "--out <file>", description: "the predictions file, also used to resume; default: predictions.jsonl" },
      ...SHARED_OPTIONS,
    ],
    load: () => import("./swe/command.js"),
  },
];
