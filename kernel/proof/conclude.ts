import { messageOf, Unavailable } from "../errors.js";
import type { Change } from "../git/change.js";
import type { Host } from "../host/host.js";
import { digest } from "../journal/cache.js";
import { withInnermostDeadlinePaused } from "../process/deadline.js";
import type { Claim } from "../schema/epic.js";
import type { Demands, Finding, NotChecked } from "../schema/receipt.js";
import { type Site, withSite } from "../workspace/site.js";
import { finding } from "./context.js";
import { crashFinding } from "./examine.js";
import type { Run } from "./results.js";
import { runTests } from "./run-tests.js";
import { memoized, type SuiteOptions } from "./suite.js";
import type { TestResult } from "./toolchain.js";

/** A whole change once each project has been examined, as a `conclude` tap gets it. Paths are the repository's. */
export interface Conclusion {
  /** The id of the epic, where the change is one's. */
  epic?: string;
  base: string;
  /** The commit that is proven. Null where no commit holds `change.head`. */
  head: string | null;
  change: Change;
  demands: Demands;
  /** False for one subtask's share of an epic. */
  whole: boolean;
  /** The results of every project that was tested. Absent where one gave no complete report. */
  tests?: TestResult[];
  /** How many tests there are, and how many pass. Absent where that isn't known for some project. */
  counts?: { total: number; passing: number };
  /** How many tests the base has, as far as is known. */
  testsAtBase: number;
  claim?: Claim;
  /** The commit that the claim's author started from. */
  from: string;
  /** Lends an isolated worktree of one side, set up and with its services. What `work` gives is kept for the tree and `key`. */
  inWorktree<Value>(side: "base" | "head", key: unknown, work: (site: Site) => Promise<Value>): Promise<Value>;
  /** Runs the tests of some further files, laid over the head. */
  testWith(files: Record<string, string>): Promise<Run[]>;
  /** The findings so far, those of earlier taps included. */
  findings(): Finding[];
  /** What the `examine` taps kept under a key with `shared`, one value for each project. */
  shared<Value>(key: string): Value[];
}

interface Concluded {
  findings: Finding[];
  notChecked: NotChecked[];
  redToGreen: string[];
}

/** Runs, in turn, the steps that judge a change as a whole. */
export async function conclude(
  host: Host,
  facts: Omit<Conclusion, "findings" | "shared" | "inWorktree" | "testWith">,
  { earlier, store, ...options }: SuiteOptions & { earlier: Finding[]; store: Map<string, unknown> },
): Promise<Concluded> {
  const { signal, isolation, memo = new Map() } = options;
  const concluded: Concluded = { findings: [], notChecked: [], redToGreen: [] };
  const conclusion: Conclusion = {
    ...facts,
    inWorktree(side, key, work) {
      const tree = facts.change[side].id;
      const request = { purpose: "gate", commit: options.commit, tree, ready: true, isolation, signal };
      return withInnermostDeadlinePaused(() =>
        memoized(memo, digest([tree, key]), () => host.testQueue(() => withSite(host, request, work))),
      );
    },
    async testWith(files) {
      const tree = await host.repository.edit(facts.change.head.id, files);
      return withInnermostDeadlinePaused(() =>
        runTests(host, { ...options, tree, only: { files: Object.keys(files) } }),
      );
    },
    findings: () => structuredClone([...earlier, ...concluded.findings]),
    shared: <Value>(key: string) =>
      [...store].flatMap(([name, value]) => (name.startsWith(`${key}\0`) ? [value as Value] : [])),
  };
  const { failures } = await host.dispatcher.all("conclude", conclusion, { signal }, ({ plugin, answer }) => {
    concluded.findings.push(...answer.findings.map((one) => ({ ...one, check: one.check ?? plugin })));
    concluded.notChecked.push(...answer.not_checked);
    concluded.redToGreen.push(...answer.red_to_green);
  });
  for (const failure of failures)
    concluded.findings.push(
      failure instanceof Unavailable
        ? finding("proof_unavailable", "unknown", messageOf(failure))
        : crashFinding(failure),
    );
  return concluded;
}

/** The plugins that bring steps of the proof. With `required`, those without which nothing may land. */
export function stepNames(host: Host, { required = false } = {}): string[] {
  const names = new Set(
    (["examine", "conclude"] as const).flatMap((hook) => host.dispatcher.taps(hook).map(({ plugin }) => plugin)),
  );
  const isRequired = (name: string) =>
    host.project.plugins.some(({ plugin }) => plugin.name === name && plugin.required);
  return [...names].filter((name) => !required || isRequired(name));
}
