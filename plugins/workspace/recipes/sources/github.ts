import { posix } from "node:path";
import type { ProjectFiles } from "forge-agent";
import { quote } from "forge-agent/kit";
import { listAt, stringsAt, type Table, tableAt, valueAt } from "#kit";
import { type Job, readSteps, type Step } from "../steps.js";
import { isScalar, readYaml } from "./yaml.js";

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
/** Best first. A workflow with none of these isn't run on every change. */
const TRIGGERS = ["pull_request", "merge_group", "push", "workflow_call"];
const OTHER_SYSTEM = /windows|macos/i;
const EXPRESSION = /\$\{\{\s*(.*?)\s*\}\}/g;
const WORKSPACE = /\$GITHUB_WORKSPACE\b|\$\{GITHUB_WORKSPACE\}/g;

/** One cell of a job's matrix: the first value of each key that isn't for another system. */
function chooseCell(matrix: Table): Table {
  const first = (values: unknown[]) => values.find((value) => !OTHER_SYSTEM.test(JSON.stringify(value))) ?? values[0];
  const keys = Object.keys(matrix).filter((key) => !["include", "exclude"].includes(key));
  if (keys.length === 0) return tableAt(first(listAt(matrix, "include")));
  return Object.fromEntries(keys.map((key) => [key, first(listAt(matrix, key))]));
}

/** Fills in `${{ … }}`. Undefined if a value isn't known here, as a secret's isn't. */
function interpolate(text: string, contexts: Table): string | undefined {
  let isKnown = true;
  const filled = text.replace(EXPRESSION, (_, path: string) => {
    const value = valueAt(contexts, ...path.split("."));
    // A key that only some cells of the matrix have is empty in the others.
    if (value === undefined && /^matrix\.[\w-]+$/.test(path)) return "";
    isKnown &&= isScalar(value) && !`${value}`.includes("${{");
    return `${value}`;
  });
  return isKnown ? filled : undefined;
}

/** Whether a step runs on an ordinary change. One that depends on the branch, the event or a secret doesn't. */
function holds(condition: unknown, contexts: Table): boolean {
  const text = `${condition ?? true}`.replace(EXPRESSION, "$1");
  if (/\b(github|secrets|vars|inputs)\.|failure\(|^false$/.test(text)) return false;
  return text.split("||").some((alternative) =>
    alternative.split("&&").every((term) => {
      const [, not, path, operator, wanted] =
        term.trim().match(/^(!?)((?:matrix|runner|env)\.[\w.-]+)(?:\s*([!=]=)\s*'?(.*?)'?)?$/) ?? [];
      if (!path) return true;
      const value = valueAt(contexts, ...path.split("."));
      return operator ? (`${value}` === wanted) === (operator === "==") : Boolean(value) === !not;
    }),
  );
}

function readStep(step: unknown, defaults: Table, inherited: Table): Step[] {
  const env = { ...tableAt(inherited, "env"), ...tableAt(step, "env") };
  const contexts = { ...inherited, env };
  const { run, shell = "bash", "working-directory": place = "." } = { ...defaults, ...tableAt(step) };
  if (typeof run !== "string" || !/^(ba)?sh\b/.test(`${shell}`) || !holds(valueAt(step, "if"), contexts)) return [];
  const script = interpolate(run, contexts);
  const folder = interpolate(`${place}`, contexts)?.replace(WORKSPACE, ".");
  if (script === undefined || folder === undefined) return [];
  const variables = Object.entries(env).flatMap(([name, value]) => {
    const text = isScalar(value) && /^\w+$/.test(name) ? interpolate(`${value}`, contexts) : undefined;
    return text === undefined ? [] : `${name}=${quote(text)}`;
  });
  const top = posix.relative(folder, ".") || ".";
  const local = script.replace(new RegExp(`(?<=\\bcd "?)(?:${WORKSPACE.source})`, "g"), top);
  return readSteps(local, folder, variables).map(inWorktree);
}

/** A recipe runs in many worktrees, so it names the top of the repository from where it stands. */
function inWorktree({ command, folder, variables }: Step): Step {
  const top = ["$PWD", posix.relative(folder, ".")].filter(Boolean).join("/");
  // A variable's value is in single quotes.
  const values = variables.map((variable) =>
    variable.replace(WORKSPACE, () => (variable.endsWith("'") ? `'"${top}"'` : top)),
  );
  return { command: command.replace(WORKSPACE, () => top), folder, variables: values };
}

function readJob(workflow: Table, job: Table): Step[] {
  const contexts = {
    matrix: chooseCell(tableAt(job, "strategy", "matrix")),
    github: { workspace: "$GITHUB_WORKSPACE" },
    runner: { os: "Linux", workspace: "$GITHUB_WORKSPACE" },
    env: { ...tableAt(workflow, "env"), ...tableAt(job, "env") },
  };
  const machine = interpolate(stringsAt(job, "runs-on").join(), contexts) ?? "";
  // A job with an environment, or for some branches or tags only, is a deployment.
  if (job.environment || /\bgithub\.ref/.test(`${job.if}`) || OTHER_SYSTEM.test(machine)) return [];
  const defaults = { ...tableAt(workflow, "defaults", "run"), ...tableAt(job, "defaults", "run") };
  return listAt(job, "steps").flatMap((step) => readStep(step, defaults, contexts));
}

/** The `run` steps of each job in the repository's GitHub Actions workflows. Actions themselves are never run. */
export async function readGitHubJobs({ top }: ProjectFiles): Promise<Job[]> {
  const ranked: [number, Job][] = [];
  for (const path of top.paths.filter((file) => WORKFLOW.test(file))) {
    const workflow = await readYaml(top, path);
    const events = [...stringsAt(workflow, "on"), ...Object.keys(tableAt(workflow, "on"))];
    const push = tableAt(workflow, "on", "push");
    const isForTags = Boolean(push.tags && !push.branches && !push["branches-ignore"]);
    const rank = TRIGGERS.findIndex((trigger) => events.includes(trigger) && !(trigger === "push" && isForTags));
    if (rank < 0) continue;
    for (const [name, job] of Object.entries(tableAt(workflow, "jobs")))
      ranked.push([rank, { source: `${posix.basename(path)}, job ${name}`, steps: readJob(workflow, tableAt(job)) }]);
  }
  return ranked.sort(([a], [b]) => a - b).map(([, job]) => job);
}
