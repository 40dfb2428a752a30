import { join, posix, relative } from "node:path";
import { Unavailable } from "forge-agent";
import type { ProjectSetup } from "forge-agent/api";
import { stringify } from "yaml";
import type { Session } from "#internal";
import { describeFailures, editYaml, excerptEvidence } from "#shared";
import type { Call } from "../call.js";
import { openEngine } from "../engine.js";
import { indent, sanitizeText } from "../terminal.js";

const withStatus = ({ run }: ProjectSetup, status: string) => run.tests.filter((test) => test.status === status);
const works = (project: ProjectSetup) => project.run.state === "ran" && withStatus(project, "failed").length === 0;

async function setUp(call: Call, session: Session, afresh: boolean): Promise<ProjectSetup[]> {
  const { forge } = session;
  const commit = await forge.repository.resolve(`refs/heads/${await session.target()}`);
  const onAsk = (path: string) =>
    call.log(`The tests in ${sanitizeText(path)} don't all work. Asking a model how to set them up.`);
  return (await forge.use("setup"))({ commit, signal: call.signal, afresh, onAsk });
}

function describe(project: ProjectSetup): string {
  const { language, path, recipe, run, reason } = project;
  const counts = ["passed", "failed", "skipped"].map((status) => `${withStatus(project, status).length} ${status}`);
  const result = run.state === "ran" ? counts.join(", ") : run.state.replace("_", " ");
  const errors = describeFailures(withStatus(project, "failed")).errors || excerptEvidence(run.output);
  const heading = `${language} in ${path}: ${result}, with ${recipe ? `commands from ${recipe.source}` : "the usual commands"}.`;
  return [heading, ...(works(project) ? [] : [indent(errors, "  | "), reason ?? []].flat())].join("\n");
}

/** The keys of the config's `project` that fix these recipes. Undefined if there is none. */
function toConfig({ project: { root, home } }: Session, projects: ProjectSetup[]) {
  if (projects.every(({ recipe }) => !recipe)) return undefined;
  const parts = projects.map(({ path, language, overridden, recipe }) => ({
    path: posix.relative(relative(root, home), path) || ".",
    language,
    commands: { ...overridden, ...recipe?.commands },
  }));
  const [only] = parts;
  return parts.length === 1 && only?.path === "." ? { language: only.language, commands: only.commands } : { parts };
}

/** Writes the keys to the config if the user asked for that. Returns the sentence that introduces them. */
async function offer(call: Call, file: string, keys: object): Promise<string> {
  const shown = relative(call.cwd, file);
  if (!/\.ya?ml$/.test(file)) return `Forge uses them on this machine. To keep them, add these keys to ${shown}:`;
  if (!call.options.write)
    return `Forge uses them on this machine. To keep them, run \`forge setup --write\`, which adds this to ${shown}:`;
  await editYaml(file, null, (document) => {
    if (!document.get("project")) document.set("project", document.createNode({}));
    for (const [key, value] of Object.entries(keys)) document.setIn(["project", key], value);
  });
  return `Added this to ${shown}. Read it, and commit it:`;
}

export async function run(call: Call): Promise<number> {
  const session = await openEngine(call);
  const projects = await setUp(call, session, true);
  const config = toConfig(session, projects);
  const file = session.project.configFile ?? join(session.project.home, "studio/config.yaml");
  const lines = projects.map(describe);
  if (projects.length === 0)
    lines.push("No supported project was detected. Set project.language, or project.commands.test.");
  if (config) lines.push(await offer(call, file, config), stringify({ project: config }, { lineWidth: 0 }).trimEnd());
  const ok = projects.length > 0 && projects.every(works);
  const summaries = projects.map((project) => {
    const { path, language, recipe, reason, run } = project;
    const [passed, failed] = ["passed", "failed"].map((status) => withStatus(project, status).length);
    return { path, language, recipe, reason, state: run.state, passed, failed };
  });
  call.print({ ok, projects: summaries, config: config && { project: config } }, sanitizeText(lines.join("\n\n")));
  return ok ? 0 : 1;
}

/** Fixes a broken set-up before a worker is paid. It does nothing without a model or an agent to ask. */
export async function setUpBeforeWork(call: Call, session: Session): Promise<void> {
  const { forge } = session;
  if (!forge.has("setup") || forge.config.isolation === "none") return;
  if (!forge.has("models") || !(await forge.use("models")).available()) return;
  // The run itself says why it can't start.
  if (session.engine() || (await session.tryStart(call.signal)).length > 0) return;
  call.log("Checking that the project's tests run here. The first time, this installs its dependencies.");
  const projects = await setUp(call, session, false).catch((error: unknown) =>
    error instanceof Unavailable ? [] : Promise.reject(error),
  );
  for (const project of projects.filter((one) => one.recipe || !works(one))) call.log(sanitizeText(describe(project)));
}
