import picomatch from "picomatch";
import { messageOf, UsageError } from "../errors.js";
import { type Change, changeWithin } from "../git/change.js";
import type { Host } from "../host/host.js";
import type { Demands, NotChecked } from "../schema/receipt.js";
import { type Part, pathIn } from "../site/parts.js";
import type { ProofRequest } from "./prove.js";
import { type PartProof, provePart } from "./prove-part.js";
import { Suite } from "./suite.js";
import type { TestResult } from "./toolchain.js";
import { finding } from "./trial.js";

/** Proves one project, and tells of it in the repository's paths. Whatever goes wrong on the way is `unknown`. */
export async function proveWithin(
  host: Host,
  part: Part,
  change: Change,
  request: ProofRequest & { demands: Demands },
): Promise<PartProof & { notChecked: NotChecked[] }> {
  const { demands, signal, isolation, memo, whole = true } = request;
  const matches = picomatch(demands.changes_tests.filter(Boolean), { dot: true });
  const allows = (path?: string) => path !== undefined && (matches(pathIn(part, path)) || matches(path));
  const suite = new Suite(host, part, { commit: request.head ?? request.base, signal, isolation, memo });
  const skipped: NotChecked[] = [];
  const trial = {
    host,
    suite,
    change: changeWithin(part.path, change),
    demands,
    whole,
    reading: { pool: host.pool, cache: host.cache, signal },
    allows,
    notChecked: skipped,
  };
  const proof = await provePart(trial).catch((error: unknown): PartProof => {
    signal.throwIfAborted();
    if (error instanceof UsageError) throw error;
    return {
      findings: [finding("proof_unavailable", "unknown", messageOf(error))],
      tools: {},
      red: [],
      forgiven: [],
      flaky: [],
    };
  });
  const prefix = part.path === "." ? "" : `${part.path}: `;
  const placed = <Item extends { file?: string }>(item: Item): Item => ({
    ...item,
    file: item.file && pathIn(part, item.file),
  });
  const named = (test: TestResult) => placed({ ...test, id: prefix + test.id });
  return {
    ...proof,
    notChecked: skipped.map(({ what, why }) => ({ what: prefix + what, why })),
    findings: proof.findings.map((one) => placed(one.file ? one : { ...one, message: prefix + one.message })),
    tests: proof.tests?.map(named),
    red: proof.red.map(({ test, weak }) => ({ test: named(test), weak })),
    forgiven: proof.forgiven.map((id) => prefix + id),
    flaky: proof.flaky.map((id) => prefix + id),
  };
}
