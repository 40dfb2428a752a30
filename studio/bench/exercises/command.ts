import { resolve } from "node:path";
import { clip, Repository, type Session, suggest, UsageError } from "forge-agent";
import { type Call, listOption, textOption } from "../../cli/call.js";
import { asLine } from "../../cli/terminal.js";
import { Benchmark, chosen } from "../benchmark.js";
import { openRows } from "../json-rows.js";
import { type Mode, solve } from "../solve.js";
import { type Exercise, findExercises, shelvesOf } from "./find.js";
import { failureOf, mustPassOf, obstacleOf } from "./judge.js";
import { isFalseClaim, Result, summarize, summaryText } from "./report.js";
import { epicOf, projectOf, solutionPaths, stage } from "./stage.js";

export async function run(call: Call): Promise<number> {
  const top = resolve(call.cwd, call.args[0] ?? ".");
  const all = await findExercises(top);
  const exercises = chosen(call, inLanguages(all, listOption(call, "language")), ({ id }) => id);
  const benchmark = await Benchmark.open(call);
  const { agent, mode } = benchmark;
  const file = resolve(call.cwd, textOption(call, "out") ?? "exercise-results.jsonl");
  const { rows, add } = await openRows(file, Result);
  benchmark.claim(
    file,
    rows.map((row) => row.agent),
  );
  const resultOf = ({ id }: Exercise) => rows.findLast((row) => row.id === id);
  const history = await Repository.open(top).then(
    ({ gitDir }) => [gitDir],
    () => [],
  );
  const hidden = [...shelvesOf(all), ...history];

  for (const exercise of benchmark.due(exercises.filter((one) => (resultOf(one)?.status ?? "error") === "error"))) {
    const { id, language } = exercise;
    const { result, fault, ...spent } = await benchmark.measure(
      { seed: (repository) => stage(exercise, repository), overrides: { project: projectOf(exercise) }, hidden },
      (session, base) => attempt(exercise, mode, session, base, call.signal),
    );
    const row: Result = { id, language, agent, ...(result ?? { status: "error", reason: fault, caught: 0 }), ...spent };
    await add(row);
    const details = [id, isFalseClaim(row) && "false claim", row.reason].filter(Boolean).join(": ");
    call.write(`${row.status.padEnd(6)}  ${asLine(details)}\n`);
  }

  const results = exercises.flatMap((exercise) => resultOf(exercise) ?? []);
  const summary = summarize(results);
  const [left, { stopped }] = [exercises.length - summary.total.measured, benchmark];
  const rest = left > 0 && `${left} of ${exercises.length} exercises are not measured. Run the same command to go on.`;
  call.print(
    { agent, ...summary, left, stopped, results },
    [`\n${summaryText(summary)}\n`, `The results of ${agent} are in ${file}.`, stopped, rest]
      .filter(Boolean)
      .join("\n"),
  );
  return stopped || summary.total.errors > 0 ? 1 : 0;
}

function inLanguages(exercises: Exercise[], wanted: string[]): Exercise[] {
  const present = [...new Set(exercises.map(({ language }) => language))];
  const absent = wanted.find((language) => !present.includes(language));
  if (absent !== undefined) throw new UsageError(`No exercise is in "${absent}". ${suggest(absent, present)}`);
  return exercises.filter(({ language }) => wanted.length === 0 || wanted.includes(language));
}

async function attempt(exercise: Exercise, mode: Mode, session: Session, base: string, signal: AbortSignal) {
  const { forge } = session;
  // Before any worker is paid: a missing tool or library is not the agent's failure.
  await forge.toolsOf({ commit: base, signal });
  const stub = await forge.runTests({ commit: base, signal });
  const obstacle = obstacleOf(stub);
  if (obstacle) throw new Error(obstacle);

  const kind = failureOf(stub, stub) ? "feature" : "refactor";
  const epic = epicOf(exercise, { kind, must_pass: mustPassOf(stub) });
  const { delivered, said, why, caught } = await solve(mode, session, epic, base, signal);
  const judge = async (from: string) => {
    const tree = await forge.repository.edit(base, {}, { from, paths: solutionPaths(exercise) });
    if (tree === (await forge.repository.read.treeOf(base))) return "no solution file changed";
    return failureOf(await forge.runTests({ commit: base, tree, signal }), stub);
  };
  const failure = delivered ? await judge(delivered) : `the epic ended ${said}`;
  const reason = failure && why ? `${failure} (${clip(why, 300)})` : failure;
  return { status: reason ? ("failed" as const) : ("passed" as const), reason, said, caught };
}
