import { BENCH_COMMANDS } from "../bench/commands.js";
import { DASHBOARD_COMMANDS } from "../dashboard/commands.js";
import { EVAL_COMMANDS } from "../eval/commands.js";
import { TUI_COMMANDS } from "../tui/commands.js";
import { option, type StudioCommand } from "./call.js";
import { PLUGIN_COMMANDS } from "./plugin-commands.js";

const PROFILE = option("--profile <name>", "the quality profile");
const ISOLATION = option("--isolation <name>", "auto, docker, os or none");
const NOTE = option("--note <text>", "words for the next attempt");
const ENGINE_OPTIONS = [
  option("--max-epic-retries <n>", "new plans that an epic may get when its attempts run out"),
  option("--worker <name>", "builtin, claude, codex, opencode or another; default: the config's"),
  ISOLATION,
  PROFILE,
];
const EPIC_OPTIONS = [
  option("--kind <kind>", "feature, fix, refactor, test, docs or chore"),
  option("--must-pass <id>", "part of the id of a test that must run and pass", true),
  option("--changes-tests <glob>", "test files whose expectations may change", true),
];
const SIZE_OPTIONS = [
  option("--max-lines <n>", "this epic's limit on lines of product code"),
  option("--max-files <n>", "this epic's limit on files of product code"),
];
const PROOF_OPTIONS = [
  option("--config <file>", "read this config, not the base's"),
  ISOLATION,
  option("--format <format>", "text, json, markdown or sarif"),
];

/** For a module that holds several commands. */
const from =
  <Name extends string>(
    load: () => Promise<Record<Name, Awaited<ReturnType<StudioCommand["load"]>>["run"]>>,
    name: Name,
  ): StudioCommand["load"] =>
  async () => ({ run: (await load())[name] });
const steering = () => import("./commands/steering.js");
const backlog = () => import("./commands/backlog.js");

/** The studio's own commands. Plugins add theirs with `addCommand`. */
export const COMMANDS: StudioCommand[] = [
  {
    name: "demo",
    description: "Watch Forge catch a lie, on a small project with a scripted model",
    load: () => import("./commands/demo.js"),
  },
  {
    name: "init",
    description: "Write a config and a backlog for this repository",
    load: () => import("./commands/init.js"),
  },
  {
    name: "run",
    description: "Work the backlog",
    options: [
      option("--once", "stop when nothing more can be done"),
      option("--max-tasks <n>", "take up at most this many epics"),
      option("--until <time>", "stop cleanly at a time (06:30, or an ISO date) or after a while (90m, 6h)"),
      option("--allow-escalated", "exit 0 though epics wait for a person"),
      option("--dashboard", "serve the dashboard while it runs"),
      option("--dashboard-linger <seconds>", "keep serving it this long after the run"),
      option("--plain", "print lines, also on a terminal"),
      ...ENGINE_OPTIONS,
    ],
    load: () => import("./commands/run.js"),
  },
  {
    name: "task",
    description: "Build one free-form epic: here, or in a repository at a path or a git URL",
    arguments: ["[repo]"],
    options: [
      option("-d, --description <text>", "what to build"),
      option("--title <text>", "a short title; default: from the description"),
      option("--id <id>", "the id of its epic; default: from the title"),
      ...EPIC_OPTIONS,
      ...SIZE_OPTIONS,
      ...ENGINE_OPTIONS,
    ],
    load: () => import("./commands/task.js"),
  },
  {
    name: "verify",
    description: "Prove a change, anyone's, with no model",
    options: [
      option("--base <rev>", "default: the merge base with the default branch"),
      option("--head <rev>", "default: the working tree, untracked files included"),
      ...EPIC_OPTIONS,
      option("--claim <file>", "a completion.json to hold against the results"),
      option("--mutate", "also break the changed lines, to see whether the tests notice"),
      ...PROOF_OPTIONS,
      PROFILE,
    ],
    load: () => import("./commands/verify.js"),
  },
  {
    name: "receipt",
    description: "Show the receipt of a landed commit or epic",
    arguments: ["<rev>"],
    options: [option("--check", "run its proof again"), ...PROOF_OPTIONS],
    load: () => import("./commands/receipt.js"),
  },
  {
    name: "status",
    description: "Show the state of each epic",
    options: [
      option("--costs", "add what was spent"),
      option("--diagnostics", "add why attempts were rejected"),
      option("--deep", "hold each landed epic against git and its receipt"),
    ],
    load: () => import("./commands/status.js"),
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
  {
    name: "logs",
    description: "Tell one epic's story, with its workers' output",
    arguments: ["<epic>"],
    load: () => import("./commands/logs.js"),
  },
  {
    name: "report",
    description: "Sum up what landed, what was caught, what it cost and what waits",
    options: [option("--since <time>", "a while (12h, 7d) or an ISO date; default: 24h")],
    load: () => import("./commands/report.js"),
  },
  {
    name: "approve",
    description: "Let an epic that waits for you land",
    arguments: ["<epic>"],
    options: ENGINE_OPTIONS,
    load: from(steering, "approve"),
  },
  {
    name: "reject",
    description: "Turn down an epic that waits for you, for a worker to revise",
    arguments: ["<epic>"],
    options: [NOTE],
    load: from(steering, "reject"),
  },
  {
    name: "requeue",
    description: "Give an epic a fresh start",
    arguments: ["<epic>"],
    options: [NOTE],
    load: from(steering, "requeue"),
  },
  { name: "pause", description: "Have the running engine start nothing new", load: from(steering, "pause") },
  { name: "resume", description: "Have it go on", load: from(steering, "resume") },
  {
    name: "revert",
    description: "Undo a landed epic, in a proven commit",
    arguments: ["<epic>"],
    options: [ISOLATION],
    load: () => import("./commands/revert.js"),
  },
  {
    name: "backlog add",
    description: "Add an epic to the backlog file",
    arguments: ["<title>"],
    options: [
      option("--id <id>", "default: made from the title"),
      option("-d, --description <text>", "what to build"),
      option("--priority <n>", "higher goes first"),
      option("--depends-on <id>", "an epic that must be done first", true),
      ...EPIC_OPTIONS,
      ...SIZE_OPTIONS,
    ],
    load: from(backlog, "add"),
  },
  { name: "backlog list", description: "List the backlog", load: from(backlog, "list") },
  {
    name: "backlog unshelve",
    description: "Bring a shelved epic back",
    arguments: ["<epic>"],
    options: [NOTE],
    load: from(steering, "unshelve"),
  },
  {
    name: "doctor",
    description: "Look for what would stop a run, and say how to mend it",
    options: [option("--baseline", "also run the suite in a fresh, isolated worktree")],
    load: () => import("./commands/doctor.js"),
  },
  {
    name: "preflight",
    description: "Plan the due epics and hold the plans against the gates, with no worker",
    arguments: ["[epic]"],
    options: [PROFILE],
    load: () => import("./commands/preflight.js"),
  },
  {
    name: "worker",
    description: "Build and prove attempts for engines on other machines",
    options: [
      option("--temporal <address>", "the Temporal server, as HOST:PORT"),
      option("--namespace <name>", "default: default"),
      option("--task-queue <name>", "default: forge"),
      option("--tls", "connect with TLS; implied by TEMPORAL_API_KEY"),
      option("--toolchains <names>", "separated by commas; default: those whose programs are on PATH"),
      option("--concurrency <n>", "attempts at once for each toolchain; default: 1"),
      ISOLATION,
    ],
    load: () => import("./commands/worker.js"),
  },
  {
    name: "config validate",
    description: "Check the config, its plugins and the backlog",
    load: () => import("./commands/config-validate.js"),
  },
  {
    name: "config allow",
    description: "Let a cloned repository's config act outside the sandbox",
    options: [
      option("--base <rev>", "the config of this commit, as `forge verify` reads it"),
      option("--config <file>", "this config file"),
      option("--worker <name>", "with this worker"),
      PROFILE,
    ],
    load: () => import("./commands/config-allow.js"),
  },
  {
    name: "hook install",
    description: "Have `claude` verify before it stops, or `git` before it pushes",
    arguments: ["<tool>"],
    options: [ISOLATION],
    load: () => import("./commands/hook-install.js"),
  },
  {
    name: "hook run",
    description: "What an installed hook runs",
    arguments: ["<tool>"],
    options: [ISOLATION],
    load: () => import("./commands/hook-run.js"),
  },
  {
    name: "bench history",
    description: "Verify each of a repository's last commits against its parent",
    arguments: ["<repo>"],
    options: [
      option("-n <count>", "how many commits; default: 20"),
      option("--config <file>", "read this config, not each base's"),
      ISOLATION,
    ],
    load: () => import("./commands/bench-history.js"),
  },
  ...TUI_COMMANDS,
  ...DASHBOARD_COMMANDS,
  ...EVAL_COMMANDS,
  ...BENCH_COMMANDS,
  ...PLUGIN_COMMANDS,
];
