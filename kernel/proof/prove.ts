import { readChange } from "../git/change.js";
import { fields } from "../git/git.js";
import { inside } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { allEnded } from "../process/deadline.js";
import type { Claim } from "../schema/epic.js";
import { Demands, type Finding, type NotChecked, type Receipt, unwaived, verdictOf } from "../schema/receipt.js";
import { findParts, type Part, partsReached } from "../site/parts.js";
import { judgeClaim } from "./claim.js";
import { worstFirst } from "./listing.js";
import type { PartProof } from "./prove-part.js";
import { judgeDemands } from "./red-to-green.js";
import { runStaticChecks } from "./static-checks.js";
import type { Memo } from "./suite.js";
import type { TestResult } from "./toolchain.js";
import { finding } from "./trial.js";
import { proveWithin } from "./within.js";

export interface ProofRequest {
  base: string;
  /** The commit to prove, or null with `tree` for files that no commit holds. */
  head: string | null;
  tree?: string;
  demands?: Partial<Demands>;
  claim?: Claim;
  /** The commit that the claim's author started from, where it isn't the base. */
  from?: string;
  /** False for one subtask's share of an epic, which is not asked for red to green, `must_pass` or an end to stubs. */
  whole?: boolean;
  waivers?: Finding[];
  /** Default: the config's. */
  isolation?: string;
  memo?: Memo;
  signal: AbortSignal;
}

const EMPTY = finding("empty_diff", "fail", "Nothing differs from the base. Make the change, or name another base.");
const NO_TOOLCHAIN = finding(
  "no_toolchain",
  "unknown",
  "No toolchain knows this project. Set project.language, or project.commands.test.",
);

/** The proof, for `forge verify` and for the loop alike. It uses no model. */
export async function prove(host: Host, request: ProofRequest): Promise<Receipt> {
  const { base, head, claim, signal, whole = true, waivers = [] } = request;
  const demands = Demands.parse(request.demands ?? {});
  const change = await readChange(host.repository, base, request.tree ?? head ?? base);
  const changed = change.files.map(({ path }) => path);

  // The static checks, and the tests of each project that the change can reach.
  const all = changed.length > 0 && !change.oversized ? await findParts(host, [change.base, change.head]) : [];
  const parts = await partsReached(host, all, change);
  const checks = host.checks.filter(({ scope }) => changed.length > 0 && (whole || scope !== "epic"));
  const [statics, ...proofs] = await allEnded([
    runStaticChecks(host, checks, change, signal),
    ...parts.map((part) => proveWithin(host, part, change, { ...request, demands })),
  ]);
  const findings = [...proofs, statics].flatMap((one) => one.findings);
  if (parts.length === 0 && !change.oversized) findings.unshift(changed.length === 0 ? EMPTY : NO_TOOLCHAIN);

  // What the epic demands, and what the worker claims.
  const results = proofs.flatMap((proof) => proof.tests ?? []);
  const counted = proofs.length > 0 && proofs.every((proof) => proof.tests);
  if (whole && counted) {
    const red = proofs.flatMap((proof) => proof.red);
    const changesCode = changed.some((path) => host.roleOf(path) === "code");
    findings.push(...judgeDemands(demands, results, red, changesCode));
  }
  if (claim) {
    const unrun = proofs.reduce((sum, { leftOut = 0 }) => sum + leftOut, 0);
    const total = counted && parts.length === all.length ? results.length + unrun : undefined;
    const sinceStart = ["diff-tree", "-r", "-z", "--name-only", request.from ?? base, change.head.id];
    const touched = request.from && request.from !== base ? fields(await host.repository.git(sinceStart)) : [];
    findings.push(...judgeClaim(claim, { findings, total, changed, touched }));
  }

  const listed = worstFirst(findings);
  return {
    version: 1,
    verdict: verdictOf(unwaived(listed, waivers)),
    base,
    head,
    tree: change.head.id,
    tests: tally(proofs),
    findings: listed,
    not_checked: [...outOfReach(host, all, parts, changed), ...[...proofs, statics].flatMap((one) => one.notChecked)],
    ...demands,
    claim,
    parts: parts.map(({ path, toolchain, commands, overridden }, index) => ({
      path,
      language: toolchain.name,
      commands,
      overridden,
      tools: proofs[index]?.tools ?? {},
    })),
    waivers,
  };
}

function tally(proofs: readonly PartProof[]): Receipt["tests"] {
  const flaky = proofs.flatMap((proof) => proof.flaky);
  const steady = proofs.flatMap((proof) => proof.tests ?? []).filter(({ id }) => !flaky.includes(id));
  const count = (status: TestResult["status"]) => steady.filter((test) => test.status === status).length;
  return {
    passed: count("passed"),
    failed: count("failed"),
    skipped: count("skipped"),
    red_to_green: proofs.flatMap(({ red }) => red.map(({ test }) => test.id)),
    preexisting_failures: proofs.flatMap((proof) => proof.forgiven),
    flaky,
  };
}

/** The projects that the change can't reach, and the changed code that no project holds. */
function outOfReach(host: Host, all: Part[], proven: Part[], changed: string[]): NotChecked[] {
  const skipped = all
    .filter((part) => !proven.includes(part))
    .map(({ path }) => ({ what: `tests of ${path}`, why: "the change can't reach them" }));
  const holds = ({ toolchain, path: folder }: Part, path: string) =>
    toolchain.fallback || toolchain.roleOf(inside(folder, path) ?? "") !== "other";
  const strays = changed.filter((path) => host.roleOf(path) === "code" && !proven.some((part) => holds(part, path)));
  if (proven.length === 0 || strays.length === 0) return skipped;
  return [...skipped, { what: strays.slice(0, 5).join(", "), why: "no project of that language holds it" }];
}
