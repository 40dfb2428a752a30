import { type Commands, clip, type Forge, type Run, StepFailed, Unavailable } from "forge-agent";
import { z } from "zod";
import type { ProjectHandle } from "#kernel";
import { messageOf } from "#kernel";
import { describeFailures } from "#shared";
import type { Choice } from "./choose.js";
import { classify } from "./classify.js";
import { countPassed, isBetter, isHealthy, listFailed } from "./score.js";
import { loadLanguages } from "./service.js";

const MAX_ROUNDS = 4;
const FAILURES_SHOWN = 3;

const Answer = z.object({
  setup: z.string().nullish(),
  build: z.string().nullish(),
  test: z.string().nullish(),
  /** Why no commands can fix it. */
  cannot: z.string().nullish(),
});

const fenced = (text: string) => `<output>\n${clip(text.trim(), 4000)}\n</output>`;

function describeRun(run: Run): string {
  const failed = listFailed(run);
  const counts = `State: ${run.state}. ${countPassed(run)} passed, ${failed.length} failed.`;
  const examples = failed.slice(0, FAILURES_SHOWN).map(({ id, message }) => `${id}\n${message ?? ""}`);
  return `${counts}\n${fenced(failed.length > 0 ? [describeFailures(failed).errors, ...examples].join("\n\n") : run.output)}`;
}

/** Runs an answer's commands in a fresh worktree. Returns the run, or why there is none. */
async function replay(forge: Forge, project: ProjectHandle, commands: Commands): Promise<Run | string> {
  const languages = await loadLanguages(forge, project.toolchain);
  for (const command of Object.values(commands))
    if ((await classify(command, project.tree, languages)).kind === "refused")
      return `Not run, because it would publish, deploy, or act outside the worktree: ${command}`;
  return project.baseline(commands).catch((error: unknown) => {
    if (error instanceof StepFailed || error instanceof Unavailable) return fenced(messageOf(error));
    throw error;
  });
}

/**
 * Asks a model for commands, shows it what they did, and asks again. Its word counts for nothing: only a run that beats
 * `start` is returned. `reason` is the model's, if it gave up.
 */
export async function workOutRecipe(
  forge: Forge,
  project: ProjectHandle,
  start: Choice,
  { commit, signal }: { commit: string; signal: AbortSignal },
): Promise<Choice & { reason?: string }> {
  const models = await forge.use("models");
  const history = [
    `Project: ${project.toolchain.name} in ${project.path}. Tools: ${JSON.stringify(await project.tools())}`,
    `Commands so far: ${JSON.stringify({ ...project.commands, ...start.recipe?.commands })}\n${describeRun(start.run)}`,
  ];
  let best = start;
  for (let round = 0; round < MAX_ROUNDS && !isHealthy(best.run); round++) {
    const question = { role: "setup", prompt: history.join("\n\n"), commit, schema: Answer };
    const { cannot, ...given } = (await models.ask(question, { signal, emit: forge.emit })) ?? {};
    const commands: Commands = Object.fromEntries(Object.entries(given).filter(([, command]) => command));
    if (Object.keys(commands).length === 0) return { ...best, reason: cannot ?? undefined };
    const run = await replay(forge, project, commands);
    const wins = typeof run !== "string" && isBetter(run, best.run, project);
    if (wins) best = { recipe: { source: "forge setup", commands }, run };
    const result = typeof run === "string" ? run : describeRun(run);
    history.push(
      `You answered: ${JSON.stringify(commands)}\n${result}\n${wins ? "The best so far." : "Not accepted."}`,
    );
  }
  return best;
}
