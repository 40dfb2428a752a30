import type { Check, CheckedFile, CheckModule, CheckTools, PerFileCheckModule } from "forge-agent";
import { messageOf } from "#thread";
import type { CheckResult, CheckTask } from "./check-task.js";
import { createCheckTools } from "./check-tools.js";

/** Runs one check on its module, and returns its findings. */
type Step = (module: CheckModule & PerFileCheckModule, options: unknown, result: CheckResult) => Promise<unknown>;

/** Runs in a thread of the pool. Returns one result for each check, in their order. */
export async function runChecks(task: CheckTask): Promise<CheckResult[]> {
  const { checks, files, facts } = task;
  const { tools, forget } = await createCheckTools(task);
  const states = checks.map((check): CheckState => ({ check, result: { findings: [], facts: [] } }));
  const runStep = async (step: Step) => {
    for (const [index, state] of states.entries()) {
      Atomics.store(task.runningIndex, 0, index);
      await applyStep(state, step);
    }
  };

  if (facts) await runStep(async (module, options) => module.conclude?.(facts, options, tools) ?? []);
  else if (checks[0]?.perFile)
    for (const file of files) {
      await runStep(checkFile(file, tools));
      forget();
    }
  else await runStep(async (module, options) => module.default(files, options, tools));
  return states.map(({ result }) => result);
}

interface CheckState {
  check: Check;
  module?: CheckModule & PerFileCheckModule;
  result: CheckResult;
}

/** A check that has failed once is not called again. */
async function applyStep(state: CheckState, step: Step): Promise<void> {
  const { check, result } = state;
  const { options = {} } = check;
  if (result.error) return;
  try {
    state.module ??= (await import(check.module)) as CheckModule & PerFileCheckModule;
    const findings = await step(state.module, options, result);
    if (!Array.isArray(findings)) throw new Error("it returned no list of findings");
    for (const found of findings) result.findings.push(found);
  } catch (error) {
    result.error = messageOf(error);
  }
}

const checkFile =
  (file: CheckedFile, tools: CheckTools): Step =>
  async (module, options, result) => {
    const answer = await module.each(file, options, tools);
    if (answer && (typeof answer !== "object" || Array.isArray(answer)))
      throw new Error("`each` must return { findings, facts }, or nothing");
    if (answer?.facts !== undefined) result.facts.push({ path: file.path, facts: answer.facts });
    return answer?.findings ?? [];
  };
