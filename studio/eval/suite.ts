import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { clip, EpicStopped, type Repository, Unavailable } from "forge-agent";
import type { Session } from "#internal";
import { type Call, listOption } from "../cli/call.js";
import { type Comparison, compare, readBaseline, saveBaseline } from "./baseline.js";
import type { CommandBudget } from "./budget.js";
import { type Result, runScenario } from "./run-scenario.js";
import { readScenarios, SCENARIO_FOLDER, type Scenario, type Suite, scenarioEpic, scenarioFiles } from "./scenarios.js";
import { commitFolder, withTaskRepository } from "./task-repository.js";

type Row = Result & Comparison & { id: string; kept?: string };

export interface Report {
  ok: boolean;
  text: string;
  [field: string]: unknown;
}

export function finish(call: Call, { text, ...report }: Report): number {
  call.print(report, text);
  return report.ok ? 0 : 1;
}

export function listSuite(call: Call, suite: Suite): number {
  const rows = readScenarios(suite, listOption(call, "only")).map((scenario) => ({
    id: scenario.id,
    expect: scenario.expect,
    title: scenarioEpic(scenario).title,
  }));
  const lines = rows.map(({ id, expect, title }) => `${id.padEnd(24)}${expect.join(" or ").padEnd(22)}${title}`);
  call.print(rows, lines.join("\n"));
  return 0;
}

/** Runs a suite's scenarios one at a time. Compares the results with the baseline, or saves them as the baseline. */
export async function runSuite(call: Call, user: Session, suite: Suite, budget: CommandBudget): Promise<Report> {
  const scenarios = readScenarios(suite, listOption(call, "only"));
  const isSaving = call.options.saveBaseline === true;
  const baseline = isSaving ? {} : readBaseline(user.project.home, suite, scenarios);
  const recordings = await user.forge.use("recordings");

  const rows: Row[] = [];
  const measured: Measurement[] = [];
  const stopped = await measureEach(call, user, scenarios, budget, (measurement) => {
    const { id, result, kept, traffic } = measurement;
    const row = { id, ...result, ...compare(baseline[id], result), kept };
    rows.push(row);
    measured.push(measurement);
    call.write(formatRow(row));
    // Don't keep a regression's traffic: replays treat recordings as the expected behaviour.
    if (!isSaving && row.change !== "regressed") recordings.keep(traffic);
  });

  const unfit = isSaving ? findBaselineProblem(rows) : undefined;
  let saved: string | undefined;
  if (isSaving && !unfit) {
    const results = Object.fromEntries(measured.map(({ id, result }) => [id, result]));
    saved = await saveBaseline(user.project.home, suite, results);
    for (const { id, traffic } of measured) recordings.pin(`${suite}-${id}`, traffic);
  }

  const { passed, regressions, false_done, unmatched } = countRows(rows);
  const text = [
    `\n${passed} of ${rows.length} passed, ${false_done} landed wrong work, ${regressions} regressed. Cost: ${budget.text}.`,
    stopped && `Stopped with ${scenarios.length - rows.length} left: ${stopped}`,
    !isSaving &&
      unmatched > 0 &&
      `The baseline lacks ${unmatched} of them, which can't regress. Add each with --only ID --save-baseline.`,
    regressions > 0 &&
      `Model output varies. Run the scenario again, and keep its journal: forge ${suite} --only ID --keep`,
    saved && `Saved to ${saved}. Commit it.`,
    unfit && `No baseline was saved: ${unfit}`,
  ];
  const ok = !stopped && regressions === 0 && !unfit;
  const totals = { passed, false_done, regressions, usd: budget.usd };
  return { ok, suite, ...totals, stopped, saved, unfit, scenarios: rows, text: text.filter(Boolean).join("\n") };
}

const countRows = (rows: readonly Row[]) => ({
  passed: rows.filter((row) => row.passed).length,
  regressions: rows.filter((row) => row.change === "regressed").length,
  false_done: rows.filter((row) => !row.passed && row.outcome === "done").length,
  unmatched: rows.filter((row) => row.change === "new").length,
});

type Measurement = { id: string } & Awaited<ReturnType<typeof measure>>;

/** Returns why it stopped early, if it did. It doesn't throw for that, so the results so far can still be saved. */
async function measureEach(
  call: Call,
  user: Session,
  scenarios: readonly Scenario[],
  budget: CommandBudget,
  onMeasured: (measurement: Measurement) => void,
): Promise<string | undefined> {
  for (const scenario of scenarios) {
    const overBudget = budget.stopReason();
    if (overBudget) return overBudget;
    try {
      onMeasured({ id: scenario.id, ...(await measure(call, user, scenario, budget)) });
    } catch (error) {
      if (!(call.signal.aborted || error instanceof Unavailable || error instanceof EpicStopped)) throw error;
      const why = call.signal.aborted ? "The run was interrupted." : (error as Error).message;
      return `${scenario.id} could not be measured. ${budget.stopReason() ?? why}`;
    }
  }
  return undefined;
}

function measure(call: Call, user: Session, scenario: Scenario, budget: CommandBudget) {
  const seed = async (repository: Repository) => {
    for (const [path, text] of Object.entries(scenarioFiles(scenario)))
      await writeFile(join(repository.root, path), text);
    return commitFolder(repository, "Start");
  };
  const keep = call.options.keep === true;
  const overrides = { ...budget.overrides, project: { language: "typescript" } };
  return withTaskRepository(user, { seed, overrides, hidden: [SCENARIO_FOLDER], keep }, async (session) => ({
    result: await runScenario(session, scenario, call.signal).finally(() => budget.chargeSession(session)),
    kept: keep ? session.project.root : undefined,
    traffic: (await session.forge.use("recordings")).read(),
  }));
}

function findBaselineProblem(rows: readonly Row[]): string | undefined {
  // A worker that can't start "passes" each scenario that must be shelved.
  const crash = rows.every((row) => row.crash) && rows[0]?.crash;
  if (crash)
    return `the worker failed in every attempt. It runs in a scenario's folder, so use an absolute path for its script. ${clip(crash, 600)}`;
  return rows.some(({ passed }) => passed) ? undefined : "no scenario passed, so none could regress.";
}

function formatRow({ id, passed, change, stage, fault, kept }: Row): string {
  const changeLabel = { new: "", same: "", improved: ": improved", regressed: `: regressed in ${stage}` }[change];
  const details = [fault, kept && `forge -C ${kept} events`].map((line) => (line ? `      ${line}\n` : ""));
  return `${passed ? "pass" : "FAIL"}  ${id}${changeLabel}\n${details.join("")}`;
}
