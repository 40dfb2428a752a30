import picomatch from "picomatch";
import { messageOf, UsageError } from "../errors.js";
import { type Change, changeWithin, readChange } from "../git/change.js";
import { fields } from "../git/git.js";
import { inside } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { allEnded } from "../process/deadline.js";
import type { Claim } from "../schema/epic.js";
import {
  Demands,
  type Finding,
  type NotChecked,
  type Receipt,
  Severity,
  unwaived,
  verdictOf,
} from "../schema/receipt.js";
import { findParts, type Part, partsReached, pathIn } from "../site/parts.js";
import { judgeClaim } from "./claim.js";
import { type PartProof, provePart } from "./prove-part.js";
import { judgeDemands } from "./red-to-green.js";
import { runStaticChecks } from "./static-checks.js";
import { type Memo, Suite } from "./suite.js";
import type { TestResult } from "./toolchain.js";
import { finding } from "./trial.js";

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

const FINDINGS_OF_A_KIND = 25;

/** The proof, for `forge verify` and for the loop alike. It uses no model. */
export async function prove(host: Host, request: ProofRequest): Promise<Receipt> {
  const { base, head, claim, signal, whole = true, waivers = [] } = request;
  const demands = Demands.parse(request.demands ?? {});
  const change = await readChange(host.repository, base, request.tree ?? head ?? base);
  const changed = change.files.map(({ path }) => path);
  const findings: Finding[] = [];
  const notChecked: NotChecked[] = [];

  const all = changed.length > 0 ? await findParts(host, [change.base, change.head]) : [];
  const parts = await partsReached(host, all, change);
  if (changed.length === 0)
    findings.push(
      finding("empty_diff", "fail", "Nothing differs from the base. Make the change, or name another base."),
    );
  else if (parts.length === 0)
    findings.push(
      finding(
        "no_toolchain",
        "unknown",
        "No toolchain knows this project. Set project.language, or project.commands.test.",
      ),
    );
  for (const { path } of all.filter((part) => !parts.includes(part)))
    notChecked.push({ what: `tests of ${path}`, why: "the change can't reach them" });
  const isProven = (path: string) =>
    parts.some((part) => part.toolchain.fallback || part.toolchain.roleOf(inside(part.path, path) ?? "") !== "other");
  const strays = changed.filter((path) => parts.length > 0 && host.roleOf(path) === "code" && !isProven(path));
  if (strays.length > 0)
    notChecked.push({ what: strays.slice(0, 5).join(", "), why: "no project of that language holds it" });

  const checks = host.checks.filter(({ scope }) => changed.length > 0 && (whole || scope !== "epic"));
  const [statics, ...proofs] = await allEnded([
    runStaticChecks(host, checks, change, signal),
    ...parts.map((part) => proveWithin(host, part, change, { ...request, demands }, notChecked)),
  ]);
  findings.push(...proofs.flatMap((proof) => proof.findings), ...statics.findings);
  notChecked.push(...statics.notChecked);

  const results = proofs.flatMap((proof) => proof.tests ?? []);
  const red = proofs.flatMap((proof) => proof.red);
  const flaky = proofs.flatMap((proof) => proof.flaky);
  const counted = proofs.length > 0 && proofs.every((proof) => proof.tests);
  const changesCode = changed.some((path) => host.roleOf(path) === "code");
  if (whole && counted) findings.push(...judgeDemands(demands, results, red, changesCode));

  const count = (status: TestResult["status"]) =>
    results.filter((test) => test.status === status && !flaky.includes(test.id)).length;
  const tests = {
    passed: count("passed"),
    failed: count("failed"),
    skipped: count("skipped"),
    red_to_green: red.map(({ test }) => test.id),
    preexisting_failures: proofs.flatMap((proof) => proof.forgiven),
    flaky,
  };
  const touched =
    request.from && request.from !== base
      ? fields(await host.repository.git(["diff-tree", "-r", "-z", "--name-only", request.from, change.head.id]))
      : [];
  const unrun = proofs.reduce((sum, { leftOut = 0 }) => sum + leftOut, 0);
  const total = counted && parts.length === all.length ? results.length + unrun : undefined;
  if (claim) findings.push(...judgeClaim(claim, { findings, total, changed, touched }));

  const listed = worstFirst(findings);
  return {
    version: 1,
    verdict: verdictOf(unwaived(listed, waivers)),
    base,
    head,
    tree: change.head.id,
    tests,
    findings: listed,
    not_checked: notChecked,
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

/** Proves one project, and tells of it in the repository's paths. Whatever goes wrong on the way is `unknown`. */
async function proveWithin(
  host: Host,
  part: Part,
  change: Change,
  request: ProofRequest & { demands: Demands },
  notChecked: NotChecked[],
): Promise<PartProof> {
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
  notChecked.push(...skipped.map(({ what, why }) => ({ what: prefix + what, why })));
  return {
    ...proof,
    findings: proof.findings.map((one) => placed(one.file ? one : { ...one, message: prefix + one.message })),
    tests: proof.tests?.map(named),
    red: proof.red.map(({ test, weak }) => ({ test: named(test), weak })),
    forgiven: proof.forgiven.map((id) => prefix + id),
    flaky: proof.flaky.map((id) => prefix + id),
  };
}

/** Sorts, drops repeats, and sums up what is past the first few of each kind. */
function worstFirst(findings: readonly Finding[]): Finding[] {
  const kinds = new Map<string, Map<string, Finding>>();
  for (const one of findings.toSorted(
    (a, b) => Severity.options.indexOf(a.severity) - Severity.options.indexOf(b.severity),
  )) {
    const kind = `${one.severity} ${one.check} ${one.code}`;
    kinds.set(kind, (kinds.get(kind) ?? new Map()).set(`${one.file}:${one.line} ${one.message}`, one));
  }
  return [...kinds.values()].flatMap((kind) => {
    const shown = [...kind.values()];
    const rest = shown.splice(FINDINGS_OF_A_KIND);
    const [next] = rest;
    return next
      ? [
          ...shown,
          {
            check: next.check,
            code: next.code,
            severity: next.severity,
            message: `And ${rest.length} more of this kind.`,
          },
        ]
      : shown;
  });
}
