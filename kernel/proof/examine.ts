import { PluginFailed } from "../errors.js";
import type { Change } from "../git/change.js";
import { offOwnClock } from "../process/deadline.js";
import type { Demands, Finding } from "../schema/receipt.js";
import type { Run } from "./suite.js";
import type { Inspection, Overlay, Reading, TestResult, Toolchain } from "./toolchain.js";
import { finding, type Trial, treeOf } from "./trial.js";

/** One project's share of a change, as an `examine` tap gets it. Paths are relative to the project's folder. */
export interface Examination {
  change: Change;
  demands: Demands;
  toolchain: Toolchain;
  reading: Reading;
  /** Waits for the kernel's own steps. Nothing where they found the change broken, or with no code or test to run. */
  passed(): Promise<{ tests: TestResult[]; suiteSeconds: number } | undefined>;
  /** Tests the tree that an overlay makes of the head, in a fresh checkout. */
  test(overlay: Overlay, seconds?: number): Promise<Run>;
  /** Runs the toolchain's linters on one side of the change. */
  inspect(side: "base" | "head"): Promise<Inspection[]>;
}

/** The steps of the proof that plugins bring. They can only add findings, and one that fails makes the verdict `unknown`. */
export async function examine(trial: Trial, sound: Promise<TestResult[] | undefined>): Promise<Finding[]> {
  const { host, suite, change, demands, reading } = trial;
  const examination: Examination = {
    change,
    demands,
    reading,
    toolchain: suite.part.toolchain,
    async passed() {
      const tests = await offOwnClock(() => sound);
      return tests && { tests: structuredClone(tests), suiteSeconds: host.suiteSeconds };
    },
    test: async (overlay, seconds) =>
      structuredClone(await suite.within(seconds).run(await treeOf(trial, overlay), overlay.only)),
    inspect(side) {
      const paths = change.files.map(({ path }) => path).filter(change[side].has);
      return offOwnClock(() => suite.inspect(change[side].id, paths));
    },
  };
  const seconds = host.secondsFor("plugin") + host.secondsFor("mutation");
  const { answers, failures } = await host.dispatcher.all("examine", examination, { signal: reading.signal, seconds });
  const crashes = failures.map((failure) => {
    if (!(failure instanceof PluginFailed)) throw failure;
    return finding("check_crashed", "unknown", `${failure.message}. Mend it, or disable it.`, {
      check: failure.plugin,
    });
  });
  trial.notChecked.push(...answers.flatMap(({ answer }) => answer.not_checked));
  const found = answers.flatMap(({ plugin, answer }) =>
    answer.findings.map((one) => ({ ...one, check: one.check ?? plugin })),
  );
  return [...crashes, ...found];
}
