import { mkdir, rm } from "node:fs/promises";
import { StepFailed } from "../errors.js";
import { inside, readTree } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { digest } from "../journal/cache.js";
import { allEnded } from "../process/deadline.js";
import { clip } from "../process/output.js";
import { minimalEnvironment } from "./environment.js";
import { findParts, type Part } from "./parts.js";
import { withServices } from "./services.js";
import { type Site, withSite } from "./site.js";
import type { Inspection, Selection, TestResult, Workspace } from "./toolchain.js";
import { setUp, workspaceOf } from "./workspace.js";

/** What came of testing one project in one tree. Only `ran` has a complete report. */
export interface Run {
  part: string;
  state: "ran" | "setup_failed" | "build_failed" | "crashed" | "hung";
  tests: TestResult[];
  exitCode: number | null;
  output: string;
  /** The project's tracked files that a whole run changed. */
  rewrote?: string[];
}

/** Runs whose answer is known, shared by the proofs of one epic. */
export type Memo = Map<string, Promise<unknown>>;

export interface SuiteOptions {
  /** What HEAD says in the worktrees. */
  commit: string;
  signal: AbortSignal;
  isolation?: string;
  memo?: Memo;
  testSeconds?: number;
}

const KEPT_BASELINES = 64;

/** Runs one project's tests on any tree, each time in a fresh checkout. */
export class Suite {
  private readonly memo: Memo;

  constructor(
    private readonly host: Host,
    readonly part: Part,
    private readonly options: SuiteOptions,
  ) {
    this.memo = options.memo ?? new Map();
  }

  withCommands(commands: Part["commands"]): Suite {
    return new Suite(this.host, { ...this.part, commands }, { ...this.options, memo: this.memo });
  }

  /** The same suite, with another deadline for the tests themselves. */
  within(testSeconds: number): Suite {
    return new Suite(this.host, this.part, { ...this.options, testSeconds });
  }

  /** A `round` above 0 asks for the same run again. */
  run(tree: string, only?: Selection, round = 0): Promise<Run> {
    const whole = this.memo.get(this.keyOf(["run", tree, undefined, round]));
    return (whole as Promise<Run>) ?? this.remember(["run", tree, only, round], () => this.runAfresh(tree, only));
  }

  inspect(tree: string, paths: string[]): Promise<Inspection[]> {
    return this.remember(["inspect", tree, paths], () =>
      this.inWorkspace("inspect", tree, async (workspace) => {
        await setUp(this.part, workspace);
        return (await this.part.toolchain.inspect?.(workspace, paths)) ?? [];
      }),
    );
  }

  tools(tree: string): Promise<Record<string, string>> {
    return this.remember(["tools"], () =>
      this.inWorkspace("proof", tree, (workspace) => this.part.toolchain.tools(workspace)),
    );
  }

  /** The stored whole run of a tree, under the same commands, tools and variables. */
  stored(tree: string, tools: Record<string, string>): { get(): Run | undefined; set(run: Run): void; drop(): void } {
    const runs = this.host.cache.table<Run>("baselines");
    const order = this.host.cache.table<string[]>("baseline_order");
    const { project, isolation } = this.host.config;
    const env = minimalEnvironment(this.host);
    const key = this.keyOf([
      tree,
      tools,
      project,
      project.env.map((name) => env[name]),
      this.options.isolation ?? isolation,
    ]);
    return {
      get: () => runs.get(key),
      set: (run) =>
        runs.transactionSync(() => {
          const keys = [key, ...(order.get("keys") ?? []).filter((other) => other !== key)];
          for (const stale of keys.splice(KEPT_BASELINES)) runs.removeSync(stale);
          order.putSync("keys", keys);
          runs.putSync(key, run);
        }),
      drop: () => void runs.removeSync(key),
    };
  }

  private keyOf(what: unknown[]): string {
    return digest([this.part.path, this.part.toolchain.name, this.part.commands, what]);
  }

  private remember<T>(what: unknown[], make: () => Promise<T>): Promise<T> {
    const key = this.keyOf(what);
    const known = this.memo.get(key) ?? make();
    this.memo.set(key, known);
    known.catch(() => this.memo.delete(key));
    return known as Promise<T>;
  }

  private inWorkspace<T>(
    purpose: string,
    tree: string,
    work: (workspace: Workspace, site: Site) => Promise<T>,
  ): Promise<T> {
    const { host, part, options } = this;
    return host.testQueue(() =>
      withSite(host, { ...options, purpose, tree }, async (site) => {
        const workspace = workspaceOf(host, site, part, await readTree(host.repository, tree), options.signal);
        await mkdir(workspace.dir, { recursive: true });
        return work(workspace, site);
      }),
    );
  }

  private runAfresh(tree: string, only?: Selection): Promise<Run> {
    const { host, part } = this;
    return this.inWorkspace("proof", tree, async (workspace, site) => {
      const nothing = { part: part.path, tests: [], exitCode: 0, output: "" };
      if (workspace.tree.paths.length === 0) return { ...nothing, state: "ran" };
      let state: Run["state"] = "setup_failed";
      try {
        await setUp(part, workspace);
        state = "build_failed";
        await part.toolchain.build?.(workspace);
        await rm(workspace.reports, { recursive: true, force: true });
        await mkdir(workspace.reports);
        const started = Date.now();
        const { signal, testSeconds: seconds = host.secondsFor("test") } = this.options;
        const timed: Workspace = {
          ...workspace,
          run: (command, options) => workspace.run(command, { seconds, ...options }),
        };
        const report = await withServices(host, site, signal, () => part.toolchain.test(timed, only));
        if (!only && report.complete)
          host.cache.table<number>("measures").putSync("suite_seconds", (Date.now() - started) / 1000);
        state = report.timedOut ? "hung" : report.complete ? "ran" : "crashed";
        const portable = (text: string, limit: number) => clip(text.replaceAll(`${site.root}/`, ""), limit);
        const tests = numbered(report.tests).map((test) => ({
          ...test,
          message: test.message && portable(test.message, 1500),
        }));
        const rewrote = only ? [] : (await site.modified()).flatMap((path) => inside(part.path, path) ?? []);
        return {
          part: part.path,
          state,
          tests,
          rewrote,
          exitCode: report.exitCode,
          output: portable(report.output, 4000),
        };
      } catch (error) {
        if (!(error instanceof StepFailed)) throw error;
        return { ...nothing, state, exitCode: null, output: clip(error.message.replaceAll(`${site.root}/`, ""), 4000) };
      }
    });
  }
}

/** Tests that share a name are told apart by their order, so that one can't stand in for another. */
function numbered(tests: readonly TestResult[]): TestResult[] {
  const seen = new Map<string, number>();
  return tests.map((test) => {
    const count = (seen.get(test.id) ?? 0) + 1;
    seen.set(test.id, count);
    return count === 1 ? test : { ...test, id: `${test.id} #${count}` };
  });
}

/** Tests every project of a tree. The files of `only` are relative to the repository. */
export async function runTests(
  host: Host,
  request: SuiteOptions & { tree?: string; only?: Selection },
): Promise<Run[]> {
  const tree = await readTree(host.repository, request.tree ?? request.commit);
  const runs: Run[] = [];
  for (const part of await findParts(host, [tree])) {
    const only = request.only && {
      ...request.only,
      files: request.only.files?.flatMap((file) => inside(part.path, file) ?? []),
    };
    if (!only || only.files?.length || only.tests?.length)
      runs.push(await new Suite(host, part, request).run(tree.id, only));
  }
  return runs;
}

/** Each project of a commit, with the versions of its tools. A tool that is missing throws. */
export async function toolsOf(
  host: Host,
  options: SuiteOptions,
): Promise<{ path: string; language: string; tools: Record<string, string> }[]> {
  const tree = await readTree(host.repository, options.commit);
  const describe = async (part: Part) => ({
    path: part.path,
    language: part.toolchain.name,
    tools: await new Suite(host, part, options).tools(tree.id),
  });
  return allEnded((await findParts(host, [tree])).map(describe));
}
