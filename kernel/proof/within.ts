import type { Project } from "../contracts/project.js";
import { messageOf, UsageError } from "../errors.js";
import { type Change, changeWithin } from "../git/change.js";
import type { Host } from "../host/host.js";
import { type Demands, type Finding, finding, type NotChecked } from "../schema/receipt.js";
import { pathIn } from "../workspace/projects.js";
import type { ProofContext } from "./context.js";
import { type ProjectProof, proveProject } from "./prove-project.js";
import { inProject } from "./results.js";
import { Suite, type SuiteOptions } from "./suite.js";

/** Proves one project, and tells of it in the repository's paths. Whatever goes wrong on the way is `unknown`. */
export async function proveWithin(
  host: Host,
  project: Project,
  change: Change,
  { demands, whole, store, ...options }: SuiteOptions & Pick<ProofContext, "whole" | "store"> & { demands: Demands },
): Promise<ProjectProof & { notChecked: NotChecked[] }> {
  const { signal } = options;
  const context: ProofContext = {
    host,
    suite: new Suite(host, project, options),
    change: changeWithin(project.path, change),
    demands,
    whole,
    store,
    reading: { pool: host.pool, cache: host.cache, signal },
    notChecked: [],
  };
  const proof = await proveProject(context).catch((error: unknown): ProjectProof => {
    signal.throwIfAborted();
    if (error instanceof UsageError) throw error;
    const findings = [finding("proof_unavailable", "unknown", messageOf(error))];
    return { findings, tools: {}, leftOut: 0, testsAtBase: 0, preexisting: [], flaky: [] };
  });

  const named = (text: string) => inProject(project.path, text);
  const placed = <Item extends { file?: string }>(item: Item): Item => ({
    ...item,
    file: item.file && pathIn(project, item.file),
  });
  const placedFinding = (one: Finding): Finding => ({
    ...placed(one),
    message: one.file ? one.message : named(one.message),
    waivable: one.waivable?.map(placed),
  });
  return {
    ...proof,
    notChecked: context.notChecked.map(({ what, why }) => ({ what: named(what), why })),
    findings: proof.findings.map(placedFinding),
    tests: proof.tests?.map((test) => placed({ ...test, id: named(test.id) })),
    preexisting: proof.preexisting.map(named),
    flaky: proof.flaky.map(named),
  };
}
