import { clip, type Run } from "forge-agent";
import type { Session } from "#internal";
import { type Mode, solve } from "../solve.js";
import type { Exercise } from "./find.js";
import {
  describeFailure,
  describeSetupFailure,
  hasNoTests,
  namesAllTests,
  requiredTestIds,
  withoutOwnTests,
} from "./judge.js";
import { readReferenceSolution } from "./reference.js";
import type { Result } from "./report.js";
import { exerciseEpic, solutionPaths } from "./setup.js";

/** Runs the agent on one exercise, and scores its solution files with the exercise's own tests. */
export async function attempt(
  exercise: Exercise,
  mode: Mode,
  session: Session,
  base: string,
  signal: AbortSignal,
): Promise<Pick<Result, "status" | "reason" | "said" | "caught">> {
  const { forge } = session;
  const { repository } = forge;
  const test = async (tree?: string): Promise<Run[]> =>
    withoutOwnTests(await forge.runTests({ commit: base, tree, signal }), exercise.files.solution);

  // Check the tools first: a missing tool or library is not the agent's failure.
  await forge.toolsOf({ commit: base, signal });
  const stub = await test();
  const setupFailure = describeSetupFailure(stub);
  if (setupFailure) throw new Error(setupFailure);
  if (hasNoTests(stub)) return { status: "skipped", reason: "it has no tests", caught: 0 };

  const kind = describeFailure(stub, stub) ? "feature" : "refactor";
  const epic = exerciseEpic(exercise, { kind, must_pass: requiredTestIds(stub) });
  const { delivered, said, why, caught } = await solve(mode, session, epic, base, signal);

  const judge = async (from: string): Promise<string | undefined> => {
    const tree = await repository.edit(base, {}, { from, paths: solutionPaths(exercise) });
    if (tree === (await repository.read.resolveTree(base))) return "no solution file changed";
    const runs = await test(tree);
    const failure = describeFailure(runs, stub);
    if (failure || namesAllTests(stub)) return failure;
    // A solution can turn tests off, as by a macro or a manifest, so the reference says which there are.
    // It is added only now, after the agent has finished.
    const reference = await test(await repository.edit(base, await readReferenceSolution(exercise)));
    return describeFailure(runs, reference);
  };
  const failure = delivered ? await judge(delivered) : `the epic ended ${said}`;
  const reason = failure && why ? `${failure} (${clip(why, 300)})` : failure;
  return { status: reason ? "failed" : "passed", reason, said, caught };
}
