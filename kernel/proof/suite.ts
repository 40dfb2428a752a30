import { mkdir, rm } from "node:fs/promises";
import type { Project } from "../contracts/project.js";
import type { Memo } from "../contracts/proof.js";
import type { Run } from "../contracts/results.js";
import type { Site } from "../contracts/site.js";
import type { Inspection, Selection, TestReport, TestResult, Workspace } from "../contracts/toolchain.js";
import { digest } from "../data.js";
import { StepFailed } from "../errors.js";
import { readTree, relativeTo } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { withStopwatch } from "../process/deadline.js";
import { clip } from "../process/output.js";
import { type StoredRun, storedRun } from "./stored-runs.js";

/** Caches a promise under a key. A rejected one is removed, so that the work is tried again. */
export function memoized<T>(memo: Memo, key: string, make: () => Promise<T>): Promise<T> {
  const known = memo.get(key) ?? make();
  memo.set(key, known);
  known.catch(() => memo.delete(key));
  return known as Promise<T>;
}

export interface SuiteOptions {
  /** What HEAD says in the worktrees. */
  commit: string;
  signal: AbortSignal;
  isolation?: string;
  memo?: Memo;
  testSeconds?: number;
  /** The worktrees and caches in which the tests run. Default: the proof's. */
  purpose?: string;
  /** A further folder that the commands may write. */
  writable?: string;
}

/** Runs one project's tests on any tree, each time in a fresh checkout. */
export class Suite {
  private readonly memo: Memo;

  constructor(
    private readonly host: Host,
    readonly project: Project,
    private readonly options: SuiteOptions,
  ) {
    this.memo = options.memo ?? new Map();
  }

  withCommands(commands: Project["commands"]): Suite {
    return new Suite(this.host, { ...this.project, commands }, { ...this.options, memo: this.memo });
  }

  /** The same suite, with another deadline for the tests themselves. */
  within(testSeconds?: number): Suite {
    return new Suite(this.host, this.project, { ...this.options, memo: this.memo, testSeconds });
  }

  /** The same suite, whose commands may also write this folder. */
  writingTo(writable: string): Suite {
    return new Suite(this.host, this.project, { ...this.options, memo: new Map(), writable });
  }

  /** Runs the tests on a tree. Results are cached, so pass a new `round` to run them again. */
  run(tree: string, only?: Selection, round = 0): Promise<Run> {
    const whole = this.memo.get(this.keyOf(["run", tree, undefined, round]));
    return (whole as Promise<Run>) ?? this.remember(["run", tree, only, round], () => this.runUncached(tree, only));
  }

  inspect(tree: string, paths: string[]): Promise<Inspection[]> {
    const inspect = async (workspace: Workspace, warnings: string[]) => {
      const notInstalled = warnings.map(
        (skipped): Inspection => ({ step: "lint", tool: "install", configured: true, diagnostics: [], skipped }),
      );
      return [...notInstalled, ...((await this.project.toolchain.inspect?.(workspace, paths)) ?? [])];
    };
    return this.remember(["inspect", tree, paths], () => this.withLinters(tree, inspect, paths));
  }

  /** Calls `work` with a scratch checkout that is set up, and a warning for each linter that can't be installed. */
  withLinters<T>(
    tree: string,
    work: (workspace: Workspace, warnings: string[]) => Promise<T>,
    paths?: string[],
  ): Promise<T> {
    return this.inWorkspace("inspect", tree, async (workspace) => {
      const workspaces = await this.host.use("workspace");
      await workspaces.setUp(this.project, workspace);
      return work(workspace, await workspaces.installLinters(this.project, workspace, { paths }));
    });
  }

  withSetUp<T>(tree: string, work: (workspace: Workspace) => Promise<T>): Promise<T> {
    return this.inWorkspace("proof", tree, async (workspace) => {
      await (await this.host.use("workspace")).setUp(this.project, workspace);
      return work(workspace);
    });
  }

  /** Returns the versions of the project's tools. They are the machine's, so the tree doesn't matter. */
  tools(tree: string): Promise<Record<string, string>> {
    return this.remember(["tools"], () =>
      this.inWorkspace("proof", tree, async (workspace) => (await this.project.toolchain.tools?.(workspace)) ?? {}),
    );
  }

  /** The stored whole run of a tree, under the same commands, tools and variables. */
  stored(tree: string, tools: Record<string, string>): StoredRun {
    const { project, isolation } = this.host.config;
    const { env } = this.host.project;
    const variables = project.env.map((name) => (this.host.secrets.has(name) ? undefined : env[name]));
    return storedRun(
      this.host.cache,
      this.keyOf([tree, tools, project, variables, this.options.isolation ?? isolation]),
    );
  }

  /** A tree's whole run: the stored one, or a new one, which is stored where it is complete. */
  async baseline(tree: string): Promise<Run> {
    const stored = this.stored(tree, await this.tools(tree));
    const known = stored.get();
    if (known) return known;
    // Later proofs must find this run in the store and not in the memo, since only a stored run is checked for
    // staleness.
    const run = await this.run(tree).finally(() => this.memo.delete(this.keyOf(["run", tree, undefined, 0])));
    if (run.state === "ran") stored.set(run);
    return run;
  }

  private keyOf(what: unknown[]): string {
    return digest([this.project.path, this.project.toolchain.name, this.project.commands, what]);
  }

  /** Caches a result of this suite for the proofs that share its memo. */
  remember<T>(what: unknown[], make: () => Promise<T>): Promise<T> {
    return memoized(this.memo, this.keyOf(what), make);
  }

  private inWorkspace<T>(
    purpose: string,
    tree: string,
    work: (workspace: Workspace, site: Site) => Promise<T>,
  ): Promise<T> {
    const { host, project, options } = this;
    return host.testQueue(() =>
      host.withSite({ ...options, purpose, tree }, async (site) => {
        const workspaces = await host.use("workspace");
        const files = await readTree(host.repository, tree);
        const workspace = workspaces.createWorkspace(
          withWritable(site, options.writable),
          project,
          files,
          options.signal,
        );
        await mkdir(workspace.dir, { recursive: true });
        return work(workspace, site);
      }),
    );
  }

  private runUncached(tree: string, only?: Selection): Promise<Run> {
    const { project } = this;
    return this.inWorkspace(this.options.purpose ?? "proof", tree, async (workspace, site): Promise<Run> => {
      const portable = (text: string, limit: number) => clip(text.replaceAll(`${site.root}/`, ""), limit);
      const nothing = { part: project.path, tests: [], exitCode: 0, output: "" };
      if (workspace.tree.paths.length === 0) return { ...nothing, state: "ran" };
      const workspaces = await this.host.use("workspace");
      let failure: Run["state"] = "setup_failed";
      try {
        await workspaces.setUp(project, workspace);
        failure = "build_failed";
        await project.toolchain.build?.(workspace);
        const report = await this.test(workspace, site, only);
        const { tests, exitCode, failedBesides, output } = report;
        return {
          part: project.path,
          state: stateOf(report),
          tests: disambiguateIds(tests).map((test) => ({
            ...test,
            message: test.message && portable(test.message, 1500),
          })),
          rewrote: only ? [] : (await site.modified()).flatMap((path) => relativeTo(project.path, path) ?? []),
          exitCode,
          failedBesides,
          output: portable(output, 4000),
        };
      } catch (error) {
        if (!(error instanceof StepFailed)) throw error;
        return { ...nothing, state: failure, exitCode: null, output: portable(error.message, 4000) };
      }
    });
  }

  private async test(workspace: Workspace, site: Site, only?: Selection): Promise<TestReport> {
    const { host, project } = this;
    const { signal, testSeconds: seconds = host.secondsFor("test") } = this.options;
    const run: Workspace["run"] = (command, options) => workspace.run(command, { seconds, ...options });
    await rm(workspace.reports, { recursive: true, force: true });
    await mkdir(workspace.reports);
    const workspaces = await host.use("workspace");
    return withStopwatch(async (spent) => {
      const report = await workspaces.withServices(site, signal, () =>
        project.toolchain.test({ ...workspace, run, isMarked: Boolean(this.options.writable) }, only),
      );
      if (!only && !this.options.writable && report.complete) host.suiteSeconds = spent();
      return report;
    });
  }
}

function withWritable(site: Site, folder: string | undefined): Site {
  if (!folder) return site;
  const run: Site["run"] = (command, { sandbox, ...options } = {}) =>
    site.run(command, { ...options, sandbox: { ...sandbox, writable: [...(sandbox?.writable ?? []), folder] } });
  return { ...site, run };
}

function stateOf({ timedOut, complete }: TestReport): Run["state"] {
  if (timedOut) return "hung";
  return complete ? "ran" : "crashed";
}

/** Numbers the tests that share an id, so that one can't stand in for another. */
function disambiguateIds(tests: readonly TestResult[]): TestResult[] {
  const seen = new Map<string, number>();
  return tests.map((test) => {
    const count = (seen.get(test.id) ?? 0) + 1;
    seen.set(test.id, count);
    return count === 1 ? test : { ...test, id: `${test.id} #${count}` };
  });
}
