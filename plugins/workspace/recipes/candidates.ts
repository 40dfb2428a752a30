import { type ProjectFiles, type RecipeRules, StepFailed } from "forge-agent";
import { relativeTo } from "#kernel";
import { classify, type Languages } from "./classify.js";
import { readDevContainerJobs } from "./sources/dev-container.js";
import { readGitHubJobs } from "./sources/github.js";
import { readGitLabJobs } from "./sources/gitlab.js";
import { readTaskJobs } from "./sources/task-files.js";
import { formatStep, type Job, joinTests, readSteps, type Step } from "./steps.js";

/** A recipe that has yet to be tried. */
export interface Candidate {
  source: string;
  /** The steps before the tests, in order. If one installs, they replace Forge's own install. */
  steps: { command: string; installs: boolean }[];
  /** Absent: the detected test command. */
  test?: string;
  /** It may run tests that the detected command doesn't. */
  runsMore: boolean;
}

type ClassifiedStep = Step & { kind: "install" | "prepare" | "test"; runsMore: boolean };

async function readOwnJobs({ tree, path }: ProjectFiles, rules: RecipeRules): Promise<Job[]> {
  // The task may be to fix this unreadable manifest.
  const scripts = await rules
    .scripts?.(tree)
    .catch((error) => (error instanceof StepFailed ? [] : Promise.reject(error)));
  return (scripts ?? []).map(({ source, script }) => ({ source, steps: readSteps(script, path), onlySetsUp: true }));
}

/** A job's steps up to its last test of this project. What follows the tests is never taken. */
async function takeSteps(job: Job, project: ProjectFiles, languages: Languages): Promise<ClassifiedStep[]> {
  const steps: ClassifiedStep[] = [];
  for (const step of job.steps) {
    const command = languages.own.adapt?.(step.command) ?? step.command;
    const { kind, runsMore } = await classify(command, project.top.within(step.folder), languages);
    const isInProject = relativeTo(project.path, `${step.folder}/`) !== undefined;
    if (kind !== "refused" && (kind !== "test" || isInProject)) steps.push({ ...step, command, kind, runsMore });
  }
  const end = steps.findLastIndex(({ kind }) => kind === "test") + 1;
  return end === 0 && job.onlySetsUp ? steps : steps.slice(0, end);
}

/** The ways to use a job, the least intrusive first: its test command, then its other steps too, then its install. */
function listVariants(source: string, steps: ClassifiedStep[], folder: string): Candidate[] {
  const tests = steps.filter(({ kind }) => kind === "test");
  const runsMore = tests.some((step) => step.runsMore);
  const variant = (kinds: ClassifiedStep["kind"][], testSteps: Step[]): Candidate => ({
    source,
    steps: steps
      .filter(({ kind }) => kinds.includes(kind))
      .map((step) => ({ command: formatStep(step, folder), installs: step.kind === "install" })),
    test: joinTests(testSteps.map((step) => formatStep(step, folder))),
    runsMore,
  });
  const withoutVariables = tests.map((step) => ({ ...step, variables: [] }));
  return [variant([], withoutVariables), variant(["prepare"], tests), variant(["install", "prepare"], tests)];
}

/** Reads every recipe that a project's files give, best first. It runs nothing. */
export async function readCandidates(project: ProjectFiles, languages: Languages): Promise<Candidate[]> {
  const sources = await Promise.all([
    readGitHubJobs(project),
    readGitLabJobs(project),
    readOwnJobs(project, languages.own),
    readTaskJobs(project),
    readDevContainerJobs(project),
  ]);
  const distinct = new Map<string, Candidate>();
  for (const job of sources.flat())
    for (const candidate of listVariants(job.source, await takeSteps(job, project, languages), project.path)) {
      const { steps, test } = candidate;
      const key = JSON.stringify([steps, test]);
      if ((test || steps.length > 0) && !distinct.has(key)) distinct.set(key, candidate);
    }
  return [...distinct.values()];
}
