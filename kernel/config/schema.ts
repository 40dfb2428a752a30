import { z } from "zod";

const text = (meaning: string) => z.string().optional().describe(meaning);
const list = (meaning: string) => z.array(z.string()).default([]).describe(meaning);
const whole = (fallback: number, meaning: string) => z.number().int().positive().default(fallback).describe(meaning);
const seconds = (meaning: string) => z.number().positive().optional().describe(meaning);
const section = <Shape extends z.ZodRawShape>(shape: Shape) => {
  const object = z.strictObject(shape);
  return object.prefault({} as z.input<typeof object>);
};

/** With or without a port. A URL stands for its host and port. */
const HOST = /^([a-z]+:\/\/)?((\*\.)?[\p{L}\d_][\p{L}\d_.-]*|\[[\da-f:]+\])(:\d{1,5})?\/?$/iu;

const commands = section({
  setup: text("Installs dependencies."),
  build: text("Builds the project."),
  test: text("Runs the tests. A runner that Forge doesn't know writes JUnit XML into $FORGE_REPORT_DIR."),
  lint: text("Lints the project."),
  format: text("Checks the formatting."),
});

/** The keys that the kernel reads. Plugins add theirs with `setting`. */
export const Config = z.strictObject({
  project: section({
    language: text("The toolchain to use. Detected from marker files when absent."),
    target: text("The branch that epics land on. Default: the one checked out at start."),
    commands,
    services: section({
      up: text("Starts what the tests need, under a unique FORGE_RUN_ID."),
      ready: text("Succeeds once the services answer."),
      down: text("Stops them."),
      ready_seconds: z.number().positive().default(60).describe("How long to wait for `ready`."),
      isolated: z.boolean().default(true).describe("Run these commands in the sandbox. Turn it off for Docker."),
    }),
    env: list("Variables that tests and workers get."),
    copy: list("Ignored files that every worktree needs. Provider keys are taken out of them."),
    generated: list("Globs that count toward no size limit."),
    parts: z
      .array(z.strictObject({ path: z.string(), language: z.string().optional(), commands }))
      .default([])
      .describe("The projects of a monorepo, where detection isn't enough."),
    sandbox: section({
      read: list("Further paths that the sandbox may read."),
      write: list("Further paths that the sandbox may write."),
      env: list("Further variables that the sandbox gets."),
      network: z
        .union([z.literal("allowlist"), z.boolean()], { error: "must be allowlist, true or false" })
        .default("allowlist")
        .describe(
          "What agents and tests reach: the project's registries, services and `hosts`; everything; or nothing.",
        ),
      hosts: z
        .array(z.string().trim().regex(HOST, "must be a host, such as example.com, *.example.com or localhost:5432"))
        .default([])
        .describe("Further hosts that `network: allowlist` allows."),
    }),
  }),
  plugins: z
    .array(z.union([z.string(), z.strictObject({ use: z.string(), options: z.unknown().optional() })]))
    .default([])
    .describe("Paths or packages to load, each alone or as {use, options}."),
  disable: list("Plugins to leave out, by name."),
  worker_runtime: z.string().default("builtin").describe("The worker that builds."),
  worker_command: z.string().default("").describe("The command of the `command` and `acp` workers."),
  worker_image: z.string().default("").describe("The image for `isolation: docker`."),
  isolation: z.string().default("auto").describe("auto, docker, os or none."),
  quality_gates: section({
    max_lines: whole(200, "Lines of product code added plus deleted, for one subtask."),
    max_files: whole(4, "Files of product code changed, for one subtask."),
    max_attempts: whole(3, "Attempts at one subtask."),
    max_splits: z.number().int().nonnegative().default(3).describe("Times that oversize work is split again."),
    mutate: z.boolean().default(false).describe("Run the proof's mutation step on each epic."),
  }),
  concurrency: section({
    max_epics: whole(1, "Epics that run at once."),
    build_ahead: z
      .boolean()
      .default(false)
      .describe("Build an epic on the proven branch of one that waits for approval. It lands after that one."),
    max_workers_per_epic: whole(4, "Workers at once in one epic."),
    max_test_runs: whole(2, "Test runs at once. Set 1 for a suite that can't run beside itself."),
  }),
  timeouts: section({
    worker: seconds("Seconds for one worker. Unset: 900, or more with a slow suite."),
    fixer: seconds("Seconds for one fixer. Unset: 300, or more with a slow suite."),
    test: seconds("Seconds for one set-up, build or test run. Unset: 600, or more with a slow suite."),
    epic: seconds("Seconds for one epic. Unset: 3600, or more with a slow suite."),
    plugin: seconds("Seconds for one tap of any hook but `build`. Unset: 900, or more with a slow suite."),
    check: seconds("Seconds for one static check. Unset: 30."),
    mutation: seconds("Seconds for the mutation step. Unset: 120, or more with a slow suite."),
  }),
  approval: section({
    mode: z.enum(["auto", "trust", "manual"]).default("trust").describe("When a proven change waits for a person."),
  }),
});
export type Config = z.infer<typeof Config>;

export type TimeoutName = keyof Config["timeouts"];

/** Each default timeout is the larger of a number of seconds and a number of runs of the test suite. */
const UNSET_TIMEOUTS: Record<TimeoutName, [floor: number, suites: number]> = {
  worker: [900, 10],
  fixer: [300, 3],
  test: [600, 4],
  epic: [3600, 50],
  plugin: [900, 6],
  check: [30, 0],
  mutation: [120, 4],
};

export function secondsFor(what: TimeoutName, config: Config, suiteSeconds: number): number {
  const [floor, suites] = UNSET_TIMEOUTS[what];
  return config.timeouts[what] ?? Math.max(floor, Math.ceil(suites * suiteSeconds));
}
