import type { Conclusion } from "../contracts/proof.js";
import { digest } from "../data.js";
import { messageOf, Unavailable } from "../errors.js";
import type { Host } from "../host/host.js";
import { withInnermostDeadlinePaused } from "../process/deadline.js";
import { type Criterion, type FileLines, type Finding, finding, type NotChecked } from "../schema/receipt.js";
import { crashFinding } from "./examine.js";
import { runTests } from "./run-tests.js";
import { memoized, type SuiteOptions } from "./suite.js";

interface Concluded {
  findings: Finding[];
  notChecked: NotChecked[];
  redToGreen: string[];
  criteria: Criterion[];
  heldOut?: string;
  unexecuted: FileLines[];
}

/** Runs the `conclude` taps one after another. They judge the change as a whole. */
export async function conclude(
  host: Host,
  facts: Omit<Conclusion, "findings" | "shared" | "inWorktree" | "testWith">,
  { earlier, store, ...options }: SuiteOptions & { earlier: Finding[]; store: Map<string, unknown> },
): Promise<Concluded> {
  const { signal, isolation, memo = new Map() } = options;
  const concluded: Concluded = { findings: [], notChecked: [], redToGreen: [], criteria: [], unexecuted: [] };
  const conclusion: Conclusion = {
    ...facts,
    inWorktree(side, key, work) {
      const tree = facts.change[side].id;
      const request = { purpose: "gate", commit: options.commit, tree, ready: true, isolation, signal };
      return withInnermostDeadlinePaused(() =>
        memoized(memo, digest([tree, key]), () => host.testQueue(() => host.withSite(request, work))),
      );
    },
    async testWith(files, { side = "head", round, seconds: testSeconds } = {}) {
      const tree = await host.repository.edit(facts.change[side].id, files);
      const only = { files: Object.keys(files).filter((path) => files[path] !== null && host.roleOf(path) === "test") };
      const request = { ...options, memo, purpose: "held-out", tree, only, round, testSeconds };
      return structuredClone(await withInnermostDeadlinePaused(() => runTests(host, request)));
    },
    findings: () => structuredClone([...earlier, ...concluded.findings]),
    shared: <Value>(key: string) =>
      [...store].flatMap(([name, value]) => (name.startsWith(`${key}\0`) ? [value as Value] : [])),
  };
  const call = { signal, scope: facts.task && { epic: facts.epic } };
  const { failures } = await host.dispatcher.all("conclude", conclusion, call, ({ plugin, answer }) => {
    concluded.findings.push(...answer.findings.map((one) => ({ ...one, check: one.check ?? plugin })));
    concluded.notChecked.push(...answer.not_checked);
    concluded.redToGreen.push(...answer.red_to_green);
    concluded.criteria.push(...answer.criteria);
    concluded.heldOut ??= answer.held_out;
    concluded.unexecuted.push(...answer.unexecuted);
  });
  for (const failure of failures)
    concluded.findings.push(
      failure instanceof Unavailable
        ? finding("proof_unavailable", "unknown", messageOf(failure))
        : crashFinding(failure),
    );
  return concluded;
}

/** Lists the plugins that add steps to the proof. With `required`, only those that a landing's receipt must list. */
export function stepNames(host: Pick<Host, "dispatcher" | "project">, { required = false } = {}): string[] {
  const names = new Set(
    (["examine", "conclude"] as const).flatMap((hook) => host.dispatcher.taps(hook).map(({ plugin }) => plugin)),
  );
  const isRequired = (name: string) =>
    host.project.plugins.some(({ plugin }) => plugin.name === name && plugin.required);
  return [...names].filter((name) => !required || isRequired(name));
}
