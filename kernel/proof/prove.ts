import type { Project } from "../contracts/project.js";
import type { Conclusion, ProofRequest } from "../contracts/proof.js";
import type { TestResult } from "../contracts/toolchain.js";
import { readChange } from "../git/change.js";
import { relativeTo } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { settleAll } from "../process/deadline.js";
import { Demands, finding, type NotChecked, type Receipt, unwaived, verdictOf } from "../schema/receipt.js";
import { findAffectedProjects, findProjects } from "../workspace/projects.js";
import { conclude, stepNames } from "./conclude.js";
import type { ProjectProof } from "./prove-project.js";
import { runStaticChecks } from "./static-checks.js";
import { summarizeFindings } from "./summarize.js";
import { proveWithin } from "./within.js";

const EMPTY = finding("empty_diff", "fail", "Nothing differs from the base. Make the change, or name another base.");
const NO_TOOLCHAIN = finding(
  "no_toolchain",
  "unknown",
  "No toolchain knows this project. Set project.language, or project.commands.test.",
);

/** The proof, for `forge verify` and for the loop alike. It uses no model. */
export async function prove(host: Host, request: ProofRequest): Promise<Receipt> {
  const { base, head, epic, claim, signal, isolation, memo, from = base, whole = true, waivers = [] } = request;
  const demands = Demands.parse(request.demands ?? {});
  const change = await readChange(host.repository, base, request.tree ?? head ?? base);
  const changed = change.files.map(({ path }) => path);

  // The static checks, and the tests of each project that the change can reach.
  const all = changed.length > 0 && !change.oversized ? await findProjects(host, [change.base, change.head]) : [];
  const reached = await findAffectedProjects(host, all, change);
  // No search can show that a project doesn't depend on another, so the tree that lands has them all tested.
  const tested = whole ? all : reached;
  const checks = host.checks.filter(({ scope }) => changed.length > 0 && (whole || scope !== "epic"));
  const store = new Map<string, unknown>();
  const options = { commit: head ?? base, demands, whole, store, signal, isolation, memo };
  const [statics, ...attempted] = await settleAll([
    runStaticChecks(host, checks, change, signal),
    ...tested.map((project) => proveWithin(host, project, change, options)),
  ]);
  // A project that the change isn't known to reach, and that can't be tested here on either side, is only listed.
  const counts = tested.map(
    (project, at) => reached.includes(project) || verdictOf(attempted[at]?.findings ?? []) !== "unknown",
  );
  const projects = tested.filter((_, at) => counts[at]);
  const proofs = attempted.filter((_, at) => counts[at]);
  const findings = [...proofs, statics].flatMap((one) => one.findings);
  if (projects.length === 0 && !change.oversized) findings.unshift(changed.length === 0 ? EMPTY : NO_TOOLCHAIN);

  // What the epic demands, and what the worker claims.
  const facts = { epic, base, head, from, change, demands, whole, claim, ...testFacts(proofs, all.length) };
  const concluded = await conclude(host, facts, { ...options, earlier: findings });

  // Redacted before they meet the waivers, which come from the journal.
  const listed = host.redactor.data(summarizeFindings([...findings, ...concluded.findings], changed));
  const skipped = [...proofs, statics, concluded].flatMap((one) => one.notChecked);
  return host.redactor.data<Receipt>({
    version: 1,
    verdict: verdictOf(unwaived(listed, waivers)),
    base,
    head,
    tree: change.head.id,
    tests: tally(proofs, concluded.redToGreen),
    findings: listed,
    not_checked: [...listUntested(host, all, projects, changed, whole), ...skipped],
    ...demands,
    claim,
    parts: projects.map(({ path, toolchain, commands, overridden }, index) => ({
      path,
      language: toolchain.name,
      commands,
      overridden,
      tools: proofs[index]?.tools ?? {},
    })),
    steps: stepNames(host),
    waivers,
    epic,
  });
}

function testFacts(
  proofs: readonly ProjectProof[],
  projectCount: number,
): Pick<Conclusion, "tests" | "counts" | "testsAtBase"> {
  const sum = (count: (proof: ProjectProof) => number) => proofs.reduce((total, proof) => total + count(proof), 0);
  const testsAtBase = sum((proof) => proof.testsAtBase);
  if (proofs.length === 0 || proofs.some(({ tests }) => !tests)) return { testsAtBase };
  const tests = proofs.flatMap((proof) => proof.tests ?? []);
  const total = tests.length + sum(({ leftOut }) => leftOut);
  const passing = total - tests.filter(({ status }) => status !== "passed").length;
  return { tests, testsAtBase, counts: proofs.length === projectCount ? { total, passing } : undefined };
}

function tally(proofs: readonly ProjectProof[], red_to_green: string[]): Receipt["tests"] {
  const flaky = proofs.flatMap((proof) => proof.flaky);
  const steady = proofs.flatMap((proof) => proof.tests ?? []).filter(({ id }) => !flaky.includes(id));
  const count = (status: TestResult["status"]) => steady.filter((test) => test.status === status).length;
  return {
    passed: count("passed"),
    failed: count("failed"),
    skipped: count("skipped"),
    red_to_green,
    preexisting_failures: proofs.flatMap((proof) => proof.preexisting),
    flaky,
  };
}

/** The projects that the change can't reach, and the changed code that no project holds. */
function listUntested(host: Host, all: Project[], proven: Project[], changed: string[], whole: boolean): NotChecked[] {
  const skipped = all
    .filter((project) => !proven.includes(project))
    .map(({ path }) => ({
      what: `tests of ${path}`,
      why: whole ? "they can't be run here, with or without the change" : "the epic's own proof runs them",
    }));
  const holds = ({ toolchain, path: folder }: Project, path: string) =>
    toolchain.fallback || toolchain.roleOf(relativeTo(folder, path) ?? "") !== "other";
  const unowned = changed.filter(
    (path) => host.roleOf(path) === "code" && !proven.some((project) => holds(project, path)),
  );
  if (proven.length === 0 || unowned.length === 0) return skipped;
  return [...skipped, { what: unowned.slice(0, 5).join(", "), why: "no project of that language holds it" }];
}
