import { PluginFailed } from "../errors.js";
import type { Change } from "../git/change.js";
import { withInnermostDeadlinePaused } from "../process/deadline.js";
import type { Commands, Demands, Finding } from "../schema/receipt.js";
import { pathIn } from "../workspace/projects.js";
import type { Comparison } from "./compare.js";
import { finding, type ProofContext } from "./context.js";
import type { Run } from "./results.js";
import type { Suite } from "./suite.js";
import type { Inspection, Overlay, Reading, Selection, TestResult, Toolchain } from "./toolchain.js";

/** The clean run of a change, held against the baseline. */
export interface Results {
  base: Run;
  head: Run;
  comparison: Comparison;
  /** The same under the head's own test command, where the change alters it. */
  ownCommand?: { head: Run; comparison: Comparison };
  /** No test is broken, and the change holds code that tests can run. */
  isSound: boolean;
}

/** Runs of both sides that hold only the tests which can reach a change. */
export interface PartialRuns {
  base: Run;
  head: Run;
  /** How many other tests the base has. */
  leftOut: number;
}

/** One project's share of a change, as an `examine` tap gets it. Paths are relative to the project's folder. */
export interface Examination {
  /** The project's folder in the repository; "." for the top. */
  project: string;
  change: Change;
  demands: Demands;
  /** False for one subtask's share of an epic. */
  whole: boolean;
  toolchain: Toolchain;
  commands: Commands;
  reading: Reading;
  /** Waits for the clean run. Nothing where it gave no report that can be compared with the base's. */
  results(): Promise<Results | undefined>;
  /** Waits for the clean run. Nothing where it found the change broken, or with no code or test to run. */
  passed(): Promise<{ tests: TestResult[]; suiteSeconds: number } | undefined>;
  /** The base's whole run. With `stored`, only one that is known already. */
  baseline(options?: { stored: boolean }): Promise<Run | undefined>;
  /** Tests the tree that an overlay makes of the head, in a fresh checkout. */
  test(overlay: Overlay, seconds?: number): Promise<Run>;
  /** The id of the tree that an overlay makes of the head. */
  treeOf(overlay: Overlay): Promise<string>;
  /** Tests a tree, once for each `round`. With `ownCommand`, under the head's test command. */
  run(tree: string, options?: { only?: Selection; round?: number; ownCommand?: boolean }): Promise<Run>;
  /** Runs the toolchain's linters on one side of the change. */
  inspect(side: "base" | "head"): Promise<Inspection[]>;
  /** Makes a value once for each project of a proof, for steps that need the same. */
  shared<Value>(key: string, make: () => Value): Value;
}

/** What the kernel's own steps give the others. */
export interface CleanRun {
  tools: Record<string, string>;
  ownCommand?: Suite;
  results: Promise<Results | undefined>;
}

export function createExamination(context: ProofContext, { tools, ownCommand, results }: CleanRun): Examination {
  const { host, suite, change, demands, whole, reading, store } = context;
  const { project } = suite;
  const treeOf = ({ restore = [], edits = {} }: Overlay) => {
    const placed = Object.entries(edits).map(([path, text]) => [pathIn(project, path), text]);
    const paths = restore.map((path) => pathIn(project, path));
    return host.repository.edit(change.head.id, Object.fromEntries(placed), { from: change.base.id, paths });
  };
  // A step gets copies, so that it can't alter what the kernel judges.
  const copyOf = async <Value>(pending: () => Promise<Value>) =>
    structuredClone(await withInnermostDeadlinePaused(pending));
  return {
    project: project.path,
    change,
    demands,
    whole,
    reading,
    toolchain: project.toolchain,
    commands: project.commands,
    treeOf,
    results: () => copyOf(() => results),
    async passed() {
      const { isSound, head } = (await copyOf(() => results)) ?? {};
      return isSound && head ? { tests: head.tests, suiteSeconds: host.suiteSeconds } : undefined;
    },
    baseline: (options) =>
      copyOf(async () =>
        options?.stored ? suite.stored(change.base.id, tools).get() : suite.baseline(change.base.id),
      ),
    test: async (overlay, seconds) =>
      structuredClone(await suite.within(seconds).run(await treeOf(overlay), overlay.only)),
    run: (tree, options = {}) =>
      copyOf(() => ((options.ownCommand && ownCommand) || suite).run(tree, options.only, options.round)),
    inspect(side) {
      const paths = change.files.map(({ path }) => path).filter(change[side].has);
      return withInnermostDeadlinePaused(() => suite.inspect(change[side].id, paths));
    },
    shared<Value>(key: string, make: () => Value) {
      const name = `${key}\0${project.path}\0${project.toolchain.name}`;
      if (!store.has(name)) store.set(name, make());
      return store.get(name) as Value;
    },
  };
}

/** Runs the steps that plugins bring. They can only add findings, and one that fails makes the verdict `unknown`. */
export async function examine(
  { host, reading, notChecked }: ProofContext,
  examination: Examination,
): Promise<Finding[]> {
  const seconds = host.secondsFor("plugin") + host.secondsFor("mutation");
  const { answers, failures } = await host.dispatcher.all("examine", examination, { signal: reading.signal, seconds });
  notChecked.push(...answers.flatMap(({ answer }) => answer.not_checked));
  const found = answers.flatMap(({ plugin, answer }) =>
    answer.findings.map((one) => ({ ...one, check: one.check ?? plugin })),
  );
  return [...failures.map(crashFinding), ...found];
}

export function crashFinding(failure: unknown): Finding {
  if (!(failure instanceof PluginFailed)) throw failure;
  const message = `${failure.message}. Fix that plugin, or disable it.`;
  return finding("check_crashed", "unknown", message, { check: failure.plugin });
}
