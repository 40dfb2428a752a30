import type { CheckModule, PerFileCheckModule } from "../contracts/check.js";
import { messageOf } from "../errors.js";
import type { CheckResult, CheckTask } from "./check-task.js";
import { createCheckTools } from "./check-tools.js";

/** Runs in a thread of the pool. There is one result for each check, in their order. */
export async function runChecks(task: CheckTask): Promise<CheckResult[]> {
  const { tools, forget } = await createCheckTools(task);
  const results = task.checks.map((): CheckResult => ({ findings: [], facts: [] }));
  const modules: (CheckModule & PerFileCheckModule)[] = [];
  const withEach = async (
    step: (module: CheckModule & PerFileCheckModule, options: unknown, result: CheckResult) => Promise<unknown>,
  ) => {
    for (const [index, { module, options = {} }] of task.checks.entries()) {
      const result = results[index] as CheckResult;
      Atomics.store(task.runningIndex, 0, index);
      try {
        modules[index] ??= await import(module);
        const findings = result.error ? [] : await step(modules[index] as (typeof modules)[number], options, result);
        if (!Array.isArray(findings)) throw new Error("it returned no list of findings");
        for (const finding of findings) result.findings.push(finding);
      } catch (error) {
        result.error = messageOf(error);
      }
    }
  };
  const { facts, files } = task;
  if (facts) await withEach(async (module, options) => module.conclude?.(facts, options, tools) ?? []);
  else if (!task.checks[0]?.perFile) await withEach(async (module, options) => module.default(files, options, tools));
  else
    for (const file of files) {
      await withEach(async (module, options, result) => {
        const seen = await module.each(file, options, tools);
        if (seen && (typeof seen !== "object" || Array.isArray(seen)))
          throw new Error("`each` must return { findings, facts }, or nothing");
        if (seen?.facts !== undefined) result.facts.push({ path: file.path, facts: seen.facts });
        return seen?.findings ?? [];
      });
      forget();
    }
  return results;
}
