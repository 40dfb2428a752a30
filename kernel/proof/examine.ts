import type { Examination } from "../contracts/proof.js";
import type { Results } from "../contracts/results.js";
import type { Overlay } from "../contracts/toolchain.js";
import { PluginFailed } from "../errors.js";
import { withInnermostDeadlinePaused } from "../process/deadline.js";
import { type Finding, finding } from "../schema/receipt.js";
import type { ProofContext } from "./context.js";
import { pathIn } from "./projects.js";
import type { Suite } from "./suite.js";
import { trace } from "./trace.js";

/** What the kernel's clean run provides to the `examine` taps. */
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
  const awaitCopy = async <Value>(pending: () => Promise<Value>) =>
    structuredClone(await withInnermostDeadlinePaused(pending));
  return {
    project: project.path,
    change,
    demands,
    whole,
    reading,
    toolchain: project.toolchain,
    commands: project.commands,
    overridden: project.overridden,
    recipe: project.recipe,
    treeOf,
    results: () => awaitCopy(() => results),
    async passed() {
      const { isSound, head } = (await awaitCopy(() => results)) ?? {};
      return isSound && head ? { tests: head.tests, suiteSeconds: host.suiteSeconds } : undefined;
    },
    baseline: (options) =>
      awaitCopy(async () =>
        options?.stored ? suite.stored(change.base.id, tools).get() : suite.baseline(change.base.id),
      ),
    test: async (overlay, seconds) =>
      structuredClone(await suite.within(seconds).run(await treeOf(overlay), overlay.only)),
    trace(overlay, seconds) {
      const traced = (ownCommand ?? suite).within(seconds);
      const { only, ...edits } = overlay;
      // A result holds its test's duration, which differs from run to run.
      const key = ["trace", change.head.id, edits, only?.files, only?.tests?.map(({ id }) => id)];
      return awaitCopy(() => traced.remember(key, () => trace(traced, host.cache.folder, overlay, treeOf)));
    },
    run: (tree, options = {}) =>
      awaitCopy(() => ((options.ownCommand && ownCommand) || suite).run(tree, options.only, options.round)),
    inspect(side, paths = change.files.map(({ path }) => path).filter(change[side].has)) {
      return withInnermostDeadlinePaused(() => suite.inspect(change[side].id, paths));
    },
    shared<Value>(key: string, make: () => Value) {
      const name = `${key}\0${project.path}\0${project.toolchain.name}`;
      if (!store.has(name)) store.set(name, make());
      return store.get(name) as Value;
    },
  };
}

/** Runs the `examine` taps. They can only add findings, and one that throws makes the verdict `unknown`. */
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
