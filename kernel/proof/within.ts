import type { Project } from "../contracts/project.js";
import { messageOf, UsageError } from "../errors.js";
import { type Change, changeWithin } from "../git/change.js";
import type { Host } from "../host/host.js";
import { type Finding, finding, type NotChecked } from "../schema/receipt.js";
import type { ProofContext } from "./context.js";
import { pathIn } from "./projects.js";
import { type ProjectProof, proveProject } from "./prove-project.js";
import { inProject } from "./results.js";
import { Suite, type SuiteOptions } from "./suite.js";

export type ProjectProofOptions = SuiteOptions & Pick<ProofContext, "demands" | "whole" | "store">;

/** Proves one project, and converts its paths to the repository's. An unexpected error makes the verdict `unknown`. */
export async function proveWithin(
  host: Host,
  project: Project,
  change: Change,
  { demands, whole, store, ...options }: ProjectProofOptions,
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

  const prefixed = (text: string) => inProject(project.path, text);
  const withRepositoryPath = <Item extends { file?: string }>(item: Item): Item => ({
    ...item,
    file: item.file && pathIn(project, item.file),
  });
  const toRepositoryFinding = (one: Finding): Finding => ({
    ...withRepositoryPath(one),
    message: one.file ? one.message : prefixed(one.message),
    waivable: one.waivable?.map(withRepositoryPath),
  });
  return {
    ...proof,
    notChecked: context.notChecked.map(({ what, why }) => ({ what: prefixed(what), why })),
    findings: proof.findings.map(toRepositoryFinding),
    tests: proof.tests?.map((test) => withRepositoryPath({ ...test, id: prefixed(test.id) })),
    preexisting: proof.preexisting.map(prefixed),
    flaky: proof.flaky.map(prefixed),
  };
}
