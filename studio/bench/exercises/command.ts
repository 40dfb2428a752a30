import { resolve } from "node:path";
import { suggest, UsageError } from "forge-agent";
import { type Call, listOption } from "../../cli/call.js";
import { asLine } from "../../cli/terminal.js";
import { Benchmark, chosen } from "../benchmark.js";
import { attempt } from "./attempt.js";
import { answersOf, type Exercise, findExercises } from "./find.js";
import { isFalseClaim, Result, summarize, summaryText } from "./report.js";
import { projectOf, stage } from "./stage.js";

export async function run(call: Call): Promise<number> {
  const all = await findExercises(resolve(call.cwd, call.args[0] ?? "."));
  const exercises = chosen(call, inLanguages(all, listOption(call, "language")), ({ id }) => id);
  const hidden = await answersOf(all);
  const benchmark = await Benchmark.open(call);
  const { agent, mode } = benchmark;
  const { file, rows, add } = await benchmark.results(Result, { name: "exercise-results.jsonl", agentField: "agent" });
  const resultOf = ({ id }: Exercise) => rows.findLast((row) => row.id === id);
  // Errors come last, or with --limit one that recurs would hold up all the rest.
  const open = () =>
    [undefined, "error"].flatMap((status) => exercises.filter((one) => resultOf(one)?.status === status));

  for (const exercise of benchmark.due(open())) {
    const { id, language } = exercise;
    const { result, fault, ...spent } = await benchmark.measure(
      { seed: (repository) => stage(exercise, repository), overrides: { project: projectOf(exercise) }, hidden },
      (session, base) => attempt(exercise, mode, session, base, call.signal),
    );
    const row: Result = { id, language, agent, ...(result ?? { status: "error", reason: fault, caught: 0 }), ...spent };
    await add(row);
    const details = [id, isFalseClaim(row) && "false claim", row.reason].filter(Boolean).join(": ");
    call.write(`${row.status.padEnd(7)}  ${asLine(details)}\n`);
  }

  const results = exercises.flatMap((exercise) => resultOf(exercise) ?? []);
  const summary = summarize(results);
  const lines = [`\n${summaryText(summary)}\n`, `The results of ${agent} are in ${file}.`];
  return benchmark.finish({ ...summary, results }, lines, { left: open().length, errors: summary.total.errors });
}

function inLanguages(exercises: Exercise[], wanted: string[]): Exercise[] {
  const present = [...new Set(exercises.map(({ language }) => language))];
  const absent = wanted.find((language) => !present.includes(language));
  if (absent !== undefined) throw new UsageError(`No exercise is in "${absent}". ${suggest(absent, present)}`);
  return exercises.filter(({ language }) => wanted.length === 0 || wanted.includes(language));
}
