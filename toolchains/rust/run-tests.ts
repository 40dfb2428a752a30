import { relative, resolve } from "node:path";
import type { Selection, TestReport, TestResult, Workspace } from "forge-agent";
import { reportFromJUnit } from "forge-agent/kit";
import { Cargo, type CargoRun } from "./cargo.js";
import { readNextestResults } from "./nextest.js";
import { doctestOf, type HarnessRun, listedIn, readHarness } from "./output.js";
import { MAX_NAMES, planCalls } from "./selection.js";
import type { Target } from "./targets.js";

const MAX_RESTARTS = 20;

export async function runTests(workspace: Workspace, only?: Selection): Promise<TestReport> {
  const cargo = await Cargo.open(workspace);
  const report: TestReport = { tests: [], complete: true, exitCode: 0, output: "" };
  for (const { command, names } of await planCalls(cargo, only)) {
    const ran = await cargo.run(command, names);
    if (!ran.isKnown && !ran.ranNextest) return reportFromJUnit(workspace, ran);
    if (ran.timedOut) return { ...ran, tests: [], complete: false };
    for (const section of ran.sections) report.tests.push(...(await collectResults(cargo, section, names)));
    const fromNextest = ran.ranNextest ? await readNextestResults(cargo) : [];
    report.tests.push(...(fromNextest ?? []));
    report.output += ran.output;
    report.complete &&= ran.exitCode !== null && fromNextest !== undefined;
    if (report.exitCode === 0) report.exitCode = ran.exitCode;
  }
  return report;
}

/** A result for each test of one program, and one for the program itself where its tests don't explain how it ended. */
async function collectResults(
  cargo: Cargo,
  { target, source, isDoc, failed, text }: CargoRun["sections"][number],
  asked?: string[],
): Promise<TestResult[]> {
  const { dir, commands } = cargo.workspace;
  const id = isDoc ? `${target?.package ?? source}/doc` : (target?.id ?? relative(dir, source));
  const run = readHarness(text);
  if (target?.harness === false && !isDoc && !run.addsUp)
    return [
      failed ? { id, file: target.root, status: "failed", message: text } : { id, file: target.root, status: "passed" },
    ];
  const canRecover = run.started && target && !isDoc && !commands.test;
  const isWhole = run.addsUp || (canRecover && (await recover(cargo, target, run, asked)));

  const crate = target && (await cargo.loadCrate(target));
  // The stable harness times only the whole program.
  const seconds = Number(text.match(/; finished in ([\d.]+)s\s*$/m)?.[1]) / run.results.size || undefined;
  const results = [...run.results].map(([name, result]): TestResult => {
    const doctest = isDoc ? doctestOf(name) : undefined;
    const place = doctest
      ? { file: relative(dir, resolve(cargo.top, doctest.path)), line: doctest.line }
      : crate?.placeOf(name);
    return { id: `${id}::${doctest?.item ?? name}`, ...result, ...place, seconds };
  });
  // The doctests of one item share an id, and are told apart by their order in the file.
  results.sort((a, b) => (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0));
  if ((failed || !isWhole) && results.every(({ status }) => status !== "failed"))
    results.push({
      id,
      status: "failed",
      cause: "load",
      message: `The test program ended without a full report.\n${text}`,
    });
  return results;
}

/**
 * Compares an inconsistent report with `--list`. Tests that an exit or abort hid run again one at a time, which also
 * shows the one that caused it. Returns whether each test now has a result.
 */
async function recover(cargo: Cargo, target: Target, { results }: HarnessRun, asked?: string[]): Promise<boolean> {
  const runTarget = async (...args: string[]) =>
    (await cargo.run(cargo.command([target], ...args))).sections.find((section) => section.target === target)?.text ??
    "";
  const listed = new Set(listedIn(await runTarget("--list")));
  for (const name of results.keys()) if (!listed.has(name)) results.delete(name);
  for (let round = 0; round < MAX_RESTARTS; round++) {
    const hidden = [...listed].filter((name) => !results.has(name) && asked?.includes(name) !== false);
    if (hidden.length === 0) return listed.size > 0;
    const text = await runTarget("--test-threads=1", "--exact", ...hidden.slice(0, MAX_NAMES));
    const again = readHarness(text);
    if (again.unfinished)
      again.results.set(again.unfinished, {
        status: "failed",
        message: `The test process ended during this test.\n${text}`,
      });
    const found = [...again.results].filter(([name]) => hidden.includes(name));
    if (found.length === 0) break;
    for (const [name, result] of found) results.set(name, result);
  }
  return false;
}
