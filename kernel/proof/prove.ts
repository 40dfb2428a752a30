import type { Project } from "../contracts/project.js";
import type { Conclusion, Memo, ProofRequest } from "../contracts/proof.js";
import type { TestResult } from "../contracts/toolchain.js";
import { type Change, readChange } from "../git/change.js";
import { relativeTo } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { settleAll } from "../process/deadline.js";
import {
  Demands,
  type Finding,
  finding,
  type NotChecked,
  type Receipt,
  unwaived,
  verdictOf,
} from "../schema/receipt.js";
import { runStaticChecks } from "./checks.js";
import { conclude, stepNames } from "./conclude.js";
import { applyRecipes } from "./project-handle.js";
import { findAffectedProjects, findProjects } from "./projects.js";
import type { ProjectProof } from "./prove-project.js";
import { Suite } from "./suite.js";
import { type ProjectProofOptions, proveWithin } from "./within.js";

const EMPTY = finding("empty_diff", "fail", "Nothing differs from the base.", { fix: "Make the change." });
const NO_TOOLCHAIN = finding(
  "no_toolchain",
  "unknown",
  "No toolchain knows this project. Set project.language, or project.commands.test.",
);

/** Proves a change, and returns its receipt. `forge verify` and the pipeline both call this. Only a `task` brings in a model. */
export async function prove(host: Host, request: ProofRequest): Promise<Receipt> {
  const { base, head, epic, task, claim, signal, isolation, from = base, whole = true, waivers = [] } = request;
  const memo: Memo = request.memo ?? new Map();
  const demands = Demands.parse(request.demands ?? {});
  const change = await readChange(host.repository, base, request.tree ?? head ?? base);
  const changed = change.files.map(({ path }) => path);

  const store = new Map<string, unknown>();
  const options = { commit: head ?? base, demands, whole, store, signal, isolation, memo };

  // The static checks, and beside them the tests of each project.
  const detected = changed.length > 0 && !change.oversized ? await findProjects(host, [change.base, change.head]) : [];
  // A later subtask's base holds workers' files, from which no recipe may be read.
  const all = await applyRecipes(
    host,
    detected,
    { commit: base, signal, isolation, memo },
    { base: whole ? change.base : undefined, head: change.head },
  );
  const checks = host.checks.filter(({ scope }) => changed.length > 0 && (whole || scope !== "epic"));
  const [statics, proofs] = await settleAll([
    runStaticChecks(host, checks, change, signal),
    proveProjects(host, all, change, options),
  ]);
  const projects = proofs.map(({ project }) => project);
  const findings = [...proofs, statics].flatMap((one) => one.findings);
  if (projects.length === 0 && !change.oversized) findings.unshift(changed.length === 0 ? EMPTY : NO_TOOLCHAIN);

  // What the epic demands, and what the worker claims.
  const facts = { epic, task, base, head, from, change, demands, whole, claim, ...testFacts(proofs, all.length) };
  const concluded = await conclude(host, facts, { ...options, earlier: findings });

  // Redacted first, so that they compare equal to the waivers, which come from the journal.
  const listed = host.redactor.data(await summarize(host, [...findings, ...concluded.findings], changed));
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
    criteria: concluded.criteria.length > 0 ? concluded.criteria : undefined,
    unexecuted: concluded.unexecuted.length > 0 ? concluded.unexecuted : undefined,
    ...demands,
    held_out: concluded.heldOut,
    claim,
    parts: proofs.map(({ project: { path, toolchain, commands, overridden, recipe }, tools }) => ({
      path,
      language: toolchain.name,
      commands,
      overridden,
      recipe,
      tools,
    })),
    steps: stepNames(host),
    waivers,
    epic,
  });
}

/** Has the findings shortened for the receipt. A summary with another verdict is not used. */
async function summarize(host: Pick<Host, "use">, findings: Finding[], changed: string[]): Promise<Finding[]> {
  const summary = (await host.use("proof-summary"))(findings, changed);
  return verdictOf(summary) === verdictOf(findings) ? summary : findings;
}

/** Proves the projects that have to be tested, and returns the proofs that count toward the verdict. */
async function proveProjects(host: Host, all: Project[], change: Change, options: ProjectProofOptions) {
  const affected = await findAffectedProjects(host.repository, all, change);
  // No search can show that one project doesn't depend on another, so a whole change tests them all.
  const tested = options.whole ? all : affected;
  const proofs = await settleAll(
    tested.map(async (project) => ({ project, ...(await proveWithin(host, project, change, options)) })),
  );
  // A project that seems unaffected and can't be tested on this machine is listed as not checked, and blocks nothing.
  const counted = await settleAll(
    proofs.map(async (proof) =>
      affected.includes(proof.project) || !(await isUntestable(host, proof, change, options)) ? [proof] : [],
    ),
  );
  return counted.flat();
}

/** Whether a project got no verdict, and its tests can't be run without the change either. */
async function isUntestable(
  host: Host,
  { project, findings }: { project: Project; findings: Finding[] },
  change: Change,
  options: ProjectProofOptions,
): Promise<boolean> {
  if (verdictOf(findings) !== "unknown") return false;
  // These two come from running both sides.
  if (findings.some(({ code }) => code === "BaselineNotReady" || code === "nothing_shown")) return true;
  const base = await new Suite(host, project, options).baseline(change.base.id).catch(() => undefined);
  options.signal.throwIfAborted();
  return base?.state !== "ran";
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

/** Lists the projects that weren't tested, and the changed code that is in no project. */
function listUntested(
  host: Pick<Host, "roleOf">,
  all: Project[],
  proven: Project[],
  changed: string[],
  whole: boolean,
): NotChecked[] {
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
