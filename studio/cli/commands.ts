import type { StudioCommand } from "./call.js";

const option = (flags: string, description: string, repeatable = false) => ({ flags, description, repeatable });

const ENGINE_OPTIONS = [
  option("--max-epic-retries <n>", "new plans that an epic may get when its attempts run out"),
  option("--profile <name>", "the quality profile"),
  option("--isolation <name>", "auto, docker, os or none"),
];

/** The studio's own commands. Plugins add theirs with `addCommand`. */
export const COMMANDS: StudioCommand[] = [
  {
    name: "run",
    description: "Work the backlog",
    options: [
      option("--once", "stop when nothing more can be done"),
      option("--max-tasks <n>", "take up at most this many epics"),
      ...ENGINE_OPTIONS,
    ],
    load: () => import("./commands/run.js"),
  },
  {
    name: "verify",
    description: "Prove a change, anyone's, with no model",
    options: [
      option("--base <rev>", "default: the merge base with the default branch"),
      option("--head <rev>", "default: the working tree, untracked files included"),
      option("--kind <kind>", "feature, fix, refactor, test, docs or chore"),
      option("--must-pass <id>", "part of the id of a test that must run and pass", true),
      option("--changes-tests <glob>", "test files whose expectations may change", true),
      option("--claim <file>", "a completion.json to hold against the results"),
      option("--mutate", "also break the changed lines, to see whether the tests notice"),
      option("--config <file>", "read this config, not the base's"),
      option("--isolation <name>", "docker or os; default: the config's, where it names one of these"),
      option("--profile <name>", "the quality profile"),
      option("--format <format>", "text, json, markdown or sarif"),
    ],
    load: () => import("./commands/verify.js"),
  },
  {
    name: "events",
    description: "Print the journal",
    options: [
      option("--epic <id>", "only this epic's events"),
      option("--after <seq>", "only later events"),
      option("-f, --follow", "keep printing new events"),
    ],
    load: () => import("./commands/events.js"),
  },
];
