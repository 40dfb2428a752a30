import { isDeepStrictEqual } from "node:util";
import { type Commands, type Recipe, type Run, StepFailed, Unavailable } from "forge-agent";
import type { ProjectHandle } from "#kernel";
import type { Candidate } from "./candidates.js";
import { createProbe, NOTHING } from "./probe.js";
import { countPassed, describeFault, isBetter, isHealthy, listFailed } from "./score.js";

const MAX_TRIALS = 6;
const MAX_TRIALS_AFTER_HANG = 2;
const MAX_INSTALL_TRIALS = 2;
/** A recipe that takes this much longer than the detected tests is waiting for something. */
const SLOWDOWN = 10;
const MIN_TRIAL_SECONDS = 300;
/** With more failures than this share, the tests did need the build. */
const FAILURES_WITHOUT_BUILD = 0.05;

export interface Options {
  /** One that `forge setup` worked out earlier. */
  learned?: Recipe;
  candidates: Candidate[];
  guessesBuild: boolean;
  guessesPackages?: boolean;
}

export interface Choice {
  /** Absent where the detected commands are the best. */
  recipe?: Recipe;
  run: Run;
}

/** Resolves to undefined if a command fails or its program is missing. */
export const unlessFailed = <T>(pending: Promise<T>): Promise<T | undefined> =>
  pending.catch((error: unknown) => {
    if (error instanceof StepFailed || error instanceof Unavailable) return undefined;
    throw error;
  });

/** The time that a recipe's tests get, if the detected ones show how long the suite takes. */
function limitSeconds(detected: Run): number | undefined {
  const seconds = detected.tests.reduce((sum, test) => sum + (test.seconds ?? 0), 0);
  return isHealthy(detected) ? Math.max(MIN_TRIAL_SECONDS, seconds * SLOWDOWN) : undefined;
}

async function tryWithoutBuild(project: ProjectHandle): Promise<Choice | undefined> {
  const recipe = { source: "the tests, which need no build", commands: { build: NOTHING } };
  const run = await unlessFailed(project.baseline(recipe.commands));
  const works = run && countPassed(run) > 0 && listFailed(run).length <= run.tests.length * FAILURES_WITHOUT_BUILD;
  return works ? { recipe, run } : undefined;
}

/** The first recipes that install something, each cut down to its install. */
function listInstalls(candidates: Candidate[]): Candidate[] {
  const installs = candidates.flatMap(({ source, steps: all }) => {
    const steps = all.filter((step) => step.installs);
    return steps.length > 0 ? { source, steps, runsMore: false } : [];
  });
  const isFirst = (one: Candidate) => one === installs.find(({ steps }) => isDeepStrictEqual(steps, one.steps));
  return installs.filter(isFirst).slice(0, MAX_INSTALL_TRIALS);
}

/** Runs the detected commands on the base, and then recipes until one has no failing test. The best run wins. */
export async function chooseRecipe(project: ProjectHandle, options: Options): Promise<Choice> {
  const detected = await project.baseline();
  const needless = options.guessesBuild && detected.state === "build_failed" && (await tryWithoutBuild(project));
  let best: Choice = needless || { run: detected };

  const tried = new Set(["{}"]);
  // A set-up that failed would fail again, whatever follows it. Forge's own is `undefined`.
  const failedSetUps = new Set<string | undefined>(detected.state === "setup_failed" ? [undefined] : []);
  const attempt = async (source: string, commands: Commands | undefined) => {
    if (!commands || tried.has(JSON.stringify(commands)) || failedSetUps.has(commands.setup)) return;
    tried.add(JSON.stringify(commands));
    const run = await unlessFailed(project.baseline(commands, limitSeconds(detected)));
    if (run?.state === "setup_failed") failedSetUps.add(commands.setup);
    if (run && isBetter(run, best.run, project)) best = { recipe: { source, commands }, run };
  };

  if (options.learned) await attempt(options.learned.source, options.learned.commands);
  // If the set-up works, a recipe can only win by running more tests.
  const isSetUp = countPassed(detected) > 0 && !describeFault(detected);
  const candidates = isSetUp
    ? options.candidates.filter(({ runsMore, steps }) => runsMore && steps.every(({ installs }) => !installs))
    : options.candidates;
  // Each trial of a suite that hangs may take the whole time limit.
  const maxTrials = detected.state === "hung" ? MAX_TRIALS_AFTER_HANG : MAX_TRIALS;
  const probe = createProbe(project);
  for (const candidate of candidates) {
    if (tried.size > maxTrials || (best.recipe && isHealthy(best.run))) break;
    if (failedSetUps.has(undefined) && !candidate.steps.some(({ installs }) => installs)) continue;
    await attempt(candidate.source, await unlessFailed(probe(candidate)));
  }
  // A test that lacks an optional package skips itself, so only an install shows whether it could run.
  for (const install of isSetUp && options.guessesPackages ? listInstalls(options.candidates) : []) {
    const { recipe, run } = best;
    if (recipe?.commands.setup || run.tests.every(({ status }) => status === "passed")) break;
    const commands = await unlessFailed(probe(install));
    await attempt(install.source, commands?.setup ? { ...recipe?.commands, ...commands } : undefined);
  }
  return best;
}
