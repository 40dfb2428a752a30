import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { clip, EpicStopped, type Repository, type Session, Unavailable } from "forge-agent";
import { type Call, listOption } from "../cli/call.js";
import type { Allowance } from "./allowance.js";
import { commitFolder, inArena } from "./arena.js";
import { type Comparison, compare, readBaseline, saveBaseline } from "./baseline.js";
import { epicOf, projectOf, readScenarios, SCENARIO_FOLDER, type Scenario, type Suite } from "./scenarios.js";
import { type Result, runScenario } from "./trial.js";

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
    title: epicOf(scenario).title,
  }));
  const lines = rows.map(({ id, expect, title }) => `${id.padEnd(24)}${expect.join(" or ").padEnd(22)}${title}`);
  call.print(rows, lines.join("\n"));
  return 0;
}

/** Runs a suite's scenarios, one at a time, and compares them with the baseline or stores them as it. */
export async function runSuite(call: Call, user: Session, suite: Suite, allowance: Allowance): Promise<Report> {
  const scenarios = readScenarios(suite, listOption(call, "only"));
  const saves = call.options.saveBaseline === true;
  const baseline = saves ? {} : readBaseline(user.project.home, suite, scenarios);
  const recordings = await user.forge.use("recordings");

  const rows: Row[] = [];
  const measured: ({ id: string } & Awaited<ReturnType<typeof measure>>)[] = [];
  let stopped: string | undefined;
  for (const scenario of scenarios) {
    const { id } = scenario;
    stopped = allowance.refusal();
    if (stopped) break;
    try {
      const { result, kept, traffic } = await measure(call, user, scenario, allowance);
      const row = { id, ...result, ...compare(baseline[id], result), kept };
      rows.push(row);
      measured.push({ id, result, kept, traffic });
      call.write(lineOf(row));
      // A replay holds prompts to what was recorded, which must not be the very work that regressed.
      if (!saves && row.change !== "regressed") recordings.keep(traffic);
    } catch (error) {
      // What was paid for until now is still reported, and saved.
      if (!(call.signal.aborted || error instanceof Unavailable || error instanceof EpicStopped)) throw error;
      const why = call.signal.aborted ? "The run was interrupted." : (error as Error).message;
      stopped = `${id} could not be measured. ${allowance.refusal() ?? why}`;
      break;
    }
  }

  const unfit = saves ? unfitAsBaseline(rows) : undefined;
  const results = Object.fromEntries(measured.map(({ id, result }) => [id, result]));
  const saved = saves && !unfit ? await saveBaseline(user.project.home, suite, results) : undefined;
  for (const { id, traffic } of saved ? measured : []) recordings.pin(`${suite}-${id}`, traffic);

  const count = (test: (row: Row) => boolean) => rows.filter(test).length;
  const passed = count((row) => row.passed);
  const regressions = count(({ change }) => change === "regressed");
  const false_done = count((row) => !row.passed && row.outcome === "done");
  const fresh = saves ? 0 : count(({ change }) => change === "new");
  const text = [
    `\n${passed} of ${rows.length} passed, ${false_done} landed wrong work, ${regressions} regressed. Cost: ${allowance.text}.`,
    stopped && `Stopped with ${scenarios.length - rows.length} left: ${stopped}`,
    fresh > 0 && `The baseline lacks ${fresh} of them, which can't regress. Add each with --only ID --save-baseline.`,
    regressions > 0 && `Models vary, so run it again, and read its journal: forge ${suite} --only ID --keep`,
    saved && `Saved to ${saved}. Commit it.`,
    unfit && `No baseline was saved: ${unfit}`,
  ];
  const ok = !stopped && regressions === 0 && !unfit;
  const totals = { passed, false_done, regressions, usd: allowance.usd };
  return { ok, suite, ...totals, stopped, saved, unfit, scenarios: rows, text: text.filter(Boolean).join("\n") };
}

function measure(call: Call, user: Session, scenario: Scenario, allowance: Allowance) {
  const seed = async (repository: Repository) => {
    for (const [path, text] of Object.entries(projectOf(scenario))) await writeFile(join(repository.root, path), text);
    return commitFolder(repository, "Start");
  };
  const keep = call.options.keep === true;
  const overrides = { ...allowance.overrides, project: { language: "typescript" } };
  return inArena(user, { seed, overrides, hidden: [SCENARIO_FOLDER], keep }, async (session) => ({
    result: await runScenario(session, scenario, call.signal).finally(() => allowance.settle(session)),
    kept: keep ? session.project.root : undefined,
    traffic: (await session.forge.use("recordings")).read(),
  }));
}

function unfitAsBaseline(rows: readonly Row[]): string | undefined {
  // A worker that can't start "passes" each scenario that must be shelved.
  const crash = rows.every((row) => row.crash) && rows[0]?.crash;
  if (crash)
    return `the worker failed in every attempt. It runs in a scenario's folder, so name its script by an absolute path. ${clip(crash, 600)}`;
  return rows.some(({ passed }) => passed) ? undefined : "one with no pass can show no regression.";
}

function lineOf({ id, passed, change, stage, fault, kept }: Row): string {
  const news = { new: "", same: "", improved: ": improved", regressed: `: regressed in ${stage}` }[change];
  const details = [fault, kept && `forge -C ${kept} events`].map((line) => (line ? `      ${line}\n` : ""));
  return `${passed ? "pass" : "FAIL"}  ${id}${news}\n${details.join("")}`;
}
