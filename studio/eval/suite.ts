import { type Session, Unavailable } from "forge-agent";
import { type Call, listOption } from "../cli/call.js";
import type { Allowance } from "./allowance.js";
import { type Comparison, compare, readBaseline, saveBaseline } from "./baseline.js";
import { epicOf, projectOf, readScenarios, type Suite } from "./scenarios.js";
import { setupOf, withScratch } from "./scratch.js";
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
  const [saves, keep] = [call.options.saveBaseline === true, call.options.keep === true];
  const baseline = saves ? {} : readBaseline(user.project.home, suite, scenarios);
  const [setup, recordings] = [await setupOf(user), await user.forge.use("recordings")];
  // The keys in the user's .env reach each scenario without being written anywhere.
  Object.assign(process.env, user.forge.env);

  const rows: Row[] = [];
  const results: Record<string, Result> = {};
  let stopped: string | undefined;
  for (const scenario of scenarios) {
    const { id } = scenario;
    stopped ??= allowance.refusal();
    if (stopped) break;
    await withScratch(setup, { files: projectOf(scenario), maxUsd: allowance.left, keep }, async (session) => {
      try {
        const result = await runScenario(session, scenario, call.signal);
        const row = { id, ...result, ...compare(baseline[id], result), kept: keep ? session.project.root : undefined };
        results[id] = result;
        rows.push(row);
        call.write(lineOf(row));
      } catch (error) {
        if (!(error instanceof Unavailable)) throw error;
        stopped = `${id} could not be measured. ${error.message}`;
      }
      const { usd, unpriced_calls } = (await session.forge.use("costs")).total();
      allowance.charge(usd);
      if (unpriced_calls > 0) allowance.charge(null);
      recordings.keep((await session.forge.use("recordings")).read());
    });
  }

  const count = (test: (row: Row) => boolean) => rows.filter(test).length;
  const passed = count((row) => row.passed);
  const regressions = count(({ change }) => change === "regressed");
  const false_done = count((row) => !row.passed && row.outcome === "done");
  const saved = saves && passed > 0 ? await saveBaseline(user.project.home, suite, results) : undefined;
  const text = [
    `\n${passed} of ${rows.length} passed, ${false_done} landed wrong work, ${regressions} regressed. ${allowance.text}`,
    stopped && `Stopped with ${scenarios.length - rows.length} left: ${stopped}`,
    regressions > 0 && `Models vary, so run it again, and read its journal: forge ${suite} --only ID --keep`,
    saves &&
      (saved ? `Saved to ${saved}. Commit it.` : "No baseline was saved: one with no pass can show no regression."),
  ];
  const ok = !stopped && regressions === 0 && (!saves || saved !== undefined);
  const totals = { passed, false_done, regressions, usd: allowance.usd };
  return { ok, suite, ...totals, stopped, saved, scenarios: rows, text: text.filter(Boolean).join("\n") };
}

function lineOf({ id, passed, change, stage, fault, kept }: Row): string {
  const news = { new: "", same: "", improved: ": improved", regressed: `: regressed in ${stage}` }[change];
  const details = [fault, kept && `forge -C ${kept} events`].map((line) => (line ? `      ${line}\n` : ""));
  return `${passed ? "pass" : "FAIL"}  ${id}${news}\n${details.join("")}`;
}
