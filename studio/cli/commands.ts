import { BENCH_COMMANDS } from "../bench/commands.js";
import { DASHBOARD_COMMANDS } from "../dashboard/commands.js";
import { EVAL_COMMANDS } from "../eval/commands.js";
import { TUI_COMMANDS } from "../tui/commands.js";
import { option, type StudioCommand } from "./call.js";
import { PLUGIN_COMMANDS } from "./plugin-commands.js";

const PROFILE = option("--profile <name>", "the quality profile; see `forge profiles list`");
const ISOLATION = option("--isolation <name>", "the sandbox: auto, docker, os or none");
const NOTE = option("--note <text>", "a note for the worker's next attempt");
const ENGINE_OPTIONS = [
  option("--max-epic-retries <n>", "how many times to plan an epic again after its attempts run out"),
  option("--worker <name>", "builtin, claude, codex, opencode or another worker; default: worker_runtime"),
  ISOLATION,
  PROFILE,
];
const EPIC_OPTIONS = [
  option("--kind <kind>", "the kind of change: feature, fix, refactor, test, docs or chore"),
  option("--must-pass <id>", "a test that must run and pass, by any part of its id", true),
  option("--changes-tests <glob>", "test files whose expectations may change", true),
  option("--held-out <dir>", "a folder of tests that must pass and that no worker sees, each at its path"),
];
const SIZE_OPTIONS = [
  option("--max-lines <n>", "the most lines of product code that a subtask may change"),
  option("--max-files <n>", "the most files of product code that a subtask may change"),
];
const PROOF_OPTIONS = [
  option("--config <file>", "use this config instead of the base commit's"),
  ISOLATION,
  option("--format <format>", "the output format: text, json, markdown or sarif"),
];

/** Loads one command from a module that exports several. */
const loadExport =
  <Name extends string>(
    load: () => Promise<Record<Name, Awaited<ReturnType<StudioCommand["load"]>>["run"]>>,
    name: Name,
  ): StudioCommand["load"] =>
  async () => ({ run: (await load())[name] });
const talk = () => import("./commands/talk.js");
const control = () => import("./commands/control.js");
const backlog = () => import("./commands/backlog.js");

/** The built-in commands. Plugins add theirs with `addCommand`. */
export const COMMANDS: StudioCommand[] = [
  {
    name: "demo",
    description: "Watch Forge catch a false claim in a sample project (no API key needed)",
    load: () => import("./commands/demo.js"),
  },
  {
    name: "init",
    description: "Create a config and a backlog in this repository",
    load: () => import("./commands/init.js"),
  },
  {
    name: "run",
    description: "Build, prove and land the epics in the backlog",
    options: [
      option("--once", "exit when no epic is ready, instead of waiting for more"),
      option("--max-tasks <n>", "start at most this many epics"),
      option("--until <time>", "stop cleanly at a time (06:30, or an ISO date) or after a duration (90m, 6h)"),
      option("--allow-escalated", "exit 0 even if epics are waiting for a decision"),
      option("--dashboard", "serve the dashboard during the run"),
      option("--port <n>", "the dashboard's port, or 0 for any free one; default: 8420 if it is free"),
      option("--dashboard-linger <seconds>", "keep the dashboard up this long after the run"),
      option("--plain", "print plain lines instead of the live screen"),
      ...ENGINE_OPTIONS,
    ],
    load: () => import("./commands/run.js"),
  },
  {
    name: "task",
    description: "Build one task without a backlog, in this repository or another (a path or git URL)",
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
    description: "Run the proof on any change (no model needed)",
    options: [
      option("--base <rev>", "the commit to compare with; default: the merge base with the default branch"),
      option("--head <rev>", "the commit to prove; default: the working tree, with untracked files"),
      option("--task <text>", "what the change was meant to do, or @FILE; a model examines it against that"),
      ...EPIC_OPTIONS,
      option("--claim <file>", "a completion.json to check against the results"),
      option("--mutate", "also run mutation testing on the changed lines"),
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
      option("--costs", "also show costs"),
      option("--diagnostics", "also show why attempts were rejected"),
      option("--deep", "check that each landed epic is on the target branch and has a receipt"),
    ],
    load: () => import("./commands/status.js"),
  },
  {
    name: "events",
    description: "Print the events in the journal",
    options: [
      option("--epic <id>", "only this epic's events"),
      option("--after <seq>", "only events after this sequence number"),
      option("-f, --follow", "keep printing new events"),
    ],
    load: () => import("./commands/events.js"),
  },
  {
    name: "logs",
    description: "Show an epic's logs, with its workers' output",
    arguments: ["<epic>"],
    load: () => import("./commands/logs.js"),
  },
  {
    name: "report",
    description: "Summarize recent outcomes, false claims, costs and pending approvals",
    options: [option("--since <time>", "a duration (12h, 7d) or an ISO date; default: 24h")],
    load: () => import("./commands/report.js"),
  },
  {
    name: "approve",
    description: "Approve an epic so that it can land",
    arguments: ["<epic>"],
    options: ENGINE_OPTIONS,
    load: loadExport(control, "approve"),
  },
  {
    name: "reject",
    description: "Reject an epic, and send it back to a worker",
    arguments: ["<epic>"],
    options: [NOTE],
    load: loadExport(control, "reject"),
  },
  {
    name: "requeue",
    description: "Queue an epic to be built again from scratch",
    arguments: ["<epic>"],
    options: [NOTE],
    load: loadExport(control, "requeue"),
  },
  {
    name: "answer",
    description: "Answer an epic's question, so that its work continues",
    arguments: ["<epic>", "<text>"],
    load: loadExport(talk, "answer"),
  },
  {
    name: "tell",
    description: "Add a note to an epic's task, even while it runs",
    arguments: ["<epic>", "<text>"],
    load: loadExport(talk, "tell"),
  },
  {
    name: "cancel",
    description: "Stop one epic, and keep its work on its branch",
    arguments: ["<epic>"],
    load: loadExport(talk, "cancel"),
  },
  {
    name: "pause",
    description: "Pause the run: current attempts finish, and no new ones start",
    load: loadExport(control, "pause"),
  },
  { name: "resume", description: "Resume a paused run", load: loadExport(control, "resume") },
  {
    name: "revert",
    description: "Undo a landed epic with a new, proven commit",
    arguments: ["<epic>"],
    options: [ISOLATION],
    load: () => import("./commands/revert.js"),
  },
  {
    name: "backlog add",
    description: "Add an epic to the backlog file",
    arguments: ["<title>"],
    options: [
      option("--id <id>", "the epic's id; default: from the title"),
      option("-d, --description <text>", "what to build"),
      option("--priority <n>", "higher priorities run first; default: 0"),
      option("--depends-on <id>", "an epic that must be done first", true),
      ...EPIC_OPTIONS,
      ...SIZE_OPTIONS,
    ],
    load: loadExport(backlog, "add"),
  },
  { name: "backlog list", description: "List the epics in the backlog", load: loadExport(backlog, "list") },
  {
    name: "backlog unshelve",
    description: "Queue a shelved epic to continue from its work so far",
    arguments: ["<epic>"],
    options: [NOTE],
    load: loadExport(control, "unshelve"),
  },
  {
    name: "doctor",
    description: "Check the set-up, and explain how to fix any problem",
    options: [option("--baseline", "also run the test suite in a fresh, isolated worktree")],
    load: () => import("./commands/doctor.js"),
  },
  {
    name: "setup",
    description: "Work out how to set up and test this project, try it, and offer it as config",
    options: [option("--write", "write the commands to the config"), ISOLATION],
    load: () => import("./commands/setup.js"),
  },
  {
    name: "preflight",
    description: "Plan epics and check the plans against the size limits, without building",
    arguments: ["[epic]"],
    options: [PROFILE],
    load: () => import("./commands/preflight.js"),
  },
  {
    name: "worker",
    description: "Run attempts for Forge on other machines, through Temporal",
    options: [
      option("--temporal <address>", "the Temporal server, as HOST:PORT"),
      option("--namespace <name>", "the Temporal namespace; default: default"),
      option("--task-queue <name>", "the task queue's prefix; default: forge"),
      option("--tls", "connect with TLS; implied by TEMPORAL_API_KEY"),
      option("--toolchains <names>", "the toolchains to serve, comma-separated; default: those found on PATH"),
      option("--concurrency <n>", "parallel attempts for each toolchain; default: 1"),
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
      option("--base <rev>", "allow this commit's config, as `forge verify` reads it"),
      option("--config <file>", "allow this config file"),
      option("--worker <name>", "allow the config for use with this worker"),
      PROFILE,
    ],
    load: () => import("./commands/config-allow.js"),
  },
  {
    name: "hook install",
    description: "Install a hook that runs the proof: `claude` before it stops, `git` before a push",
    arguments: ["<tool>"],
    options: [ISOLATION],
    load: () => import("./commands/hook-install.js"),
  },
  {
    name: "hook run",
    description: "Run the proof for an installed hook (called by the hook itself)",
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
      option("--config <file>", "use this config instead of each parent commit's"),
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
