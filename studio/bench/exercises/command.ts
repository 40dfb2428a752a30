import { resolve } from "node:path";
import { UsageError } from "forge-agent";
import { suggest } from "#config";
import { type Call, listOption } from "../../cli/call.js";
import { sanitizeLine } from "../../cli/terminal.js";
import { Benchmark, filterByOnly } from "../benchmark.js";
import { attempt } from "./attempt.js";
import { type Exercise, findAnswerPaths, findExercises } from "./find.js";
import { formatSummary, isFalseClaim, Result, summarize } from "./report.js";
import { commitExercise, exerciseConfig } from "./setup.js";

export async function run(call: Call): Promise<number> {
  const all = await findExercises(resolve(call.cwd, call.args[0] ?? "."));
  const exercises = filterByOnly(call, filterByLanguage(all, listOption(call, "language")), ({ id }) => id);
  const hidden = await findAnswerPaths(all);
  const benchmark = await Benchmark.open(call);
  const { agent, mode } = benchmark;
  const { file, rows, add } = await benchmark.results(Result, { name: "exercise-results.jsonl", agentField: "agent" });
  const latestResult = ({ id }: Exercise) => rows.findLast((row) => row.id === id);
  // Retry errors last. With --limit, a recurring error would otherwise block the rest.
  const pending = () =>
    [undefined, "error"].flatMap((status) => exercises.filter((one) => latestResult(one)?.status === status));

  for (const exercise of benchmark.nextTasks(pending())) {
    const { id, language } = exercise;
    const { result, error, ...spent } = await benchmark.measure(
      {
        seed: (repository) => commitExercise(exercise, repository),
        overrides: { project: exerciseConfig(exercise) },
        hidden,
      },
      (session, base) => attempt(exercise, mode, session, base, call.signal),
    );
    const row: Result = { id, language, agent, ...(result ?? { status: "error", reason: error, caught: 0 }), ...spent };
    await add(row);
    const details = [id, isFalseClaim(row) && "false claim", row.reason].filter(Boolean).join(": ");
    call.write(`${row.status.padEnd(7)}  ${sanitizeLine(details)}\n`);
  }

  const results = exercises.flatMap((exercise) => latestResult(exercise) ?? []);
  const summary = summarize(results);
  const lines = [`\n${formatSummary(summary)}\n`, `The results of ${agent} are in ${file}.`];
  return benchmark.finish({ ...summary, results }, lines, { left: pending().length, errors: summary.total.errors });
}

function filterByLanguage(exercises: Exercise[], wanted: string[]): Exercise[] {
  const present = [...new Set(exercises.map(({ language }) => language))];
  const absent = wanted.find((language) => !present.includes(language));
  if (absent !== undefined) throw new UsageError(`No exercise is in "${absent}". ${suggest(absent, present)}`);
  return exercises.filter(({ language }) => wanted.length === 0 || wanted.includes(language));
}
