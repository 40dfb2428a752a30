import { EpicStopped, type Plan, readTree, UsageError } from "forge-agent";
import picomatch from "picomatch";
import { suggest } from "#config";
import { readOverview } from "../../overview.js";
import type { Call } from "../call.js";
import { openEngine } from "../engine.js";
import { sanitizeLine } from "../terminal.js";

export async function run(call: Call): Promise<number> {
  const session = await openEngine(call);
  const [named] = call.args;
  const backlog = session.backlog();
  if (named && !backlog.some(({ id }) => id === named))
    throw new UsageError(
      `The backlog has no epic "${named}". ${suggest(
        named,
        backlog.map(({ id }) => id),
      )}`,
    );
  const done = new Set((await readOverview(session)).epics.filter(({ state }) => state === "done").map(({ id }) => id));
  const epics = [];
  for (const epic of backlog.filter(({ id }) => (named ? id === named : !done.has(id)))) {
    const plan = await session.plan(epic, call.signal).catch(readQuestion);
    if (typeof plan === "string") {
      epics.push({ id: epic.id, subtasks: [], notes: {}, problems: [`It would ask you: ${plan}`] });
      continue;
    }
    const { paths } = await readTree(session.forge.repository, plan.base);
    const unmatched = epic.changes_tests.filter(
      (glob) => !paths.some((path) => picomatch.isMatch(path, [glob, `**/${glob}`], { dot: true })),
    );
    const problems = [
      ...overBudget(plan),
      ...unmatched.map((glob) => `changes_tests names ${glob}, which matches no file.`),
    ];
    epics.push({ id: epic.id, subtasks: plan.subtasks, notes: plan.notes, problems });
  }
  const lines = epics.flatMap(({ id, subtasks, problems }) => [
    `${id}: ${problems.length > 0 ? "would be stopped" : "passes the gates"}, as ${subtasks.length > 1 ? `${subtasks.length} subtasks` : "one subtask"}`,
    ...subtasks.map((subtask) => `  ${sanitizeLine(`${subtask.id}: ${subtask.title} ${subtask.files.join(" ")}`)}`),
    ...problems.map((problem) => `  ! ${sanitizeLine(problem)}`),
  ]);
  const ok = epics.every(({ problems }) => problems.length === 0);
  call.print({ ok, epics }, lines.join("\n") || "There are no epics to plan.");
  return ok ? 0 : 1;
}

function readQuestion(error: unknown): string {
  if (error instanceof EpicStopped && error.stop.question) return error.stop.question;
  throw error;
}

function overBudget({ subtasks, budget }: Plan): string[] {
  return subtasks.flatMap(({ id, files, estimated_lines = 0 }) => [
    ...(files.length > budget.max_files
      ? [`${id} names ${files.length} files, and the limit is ${budget.max_files}. Split it.`]
      : []),
    ...(estimated_lines > budget.max_lines
      ? [`${id} is estimated at ${estimated_lines} lines, and the limit is ${budget.max_lines}. Split it.`]
      : []),
  ]);
}
