import { delimiter, join } from "node:path";
import {
  type Conclusion,
  clip,
  type FindingInput,
  type Forge,
  type NotChecked,
  type Plugin,
  type ProcessResult,
  setting,
  UsageError,
} from "forge-agent";
import picomatch from "picomatch";
import which from "which";
import { z } from "zod";
import { projectFolder, relativeToProject } from "#shared";
import { findNewLines, type Outputs } from "./shared/new-problems.js";

const Step = z.strictObject({
  name: z.string().min(1),
  run: z.string().trim().min(1).describe("A shell command that exits with 0 if the step passes."),
  files: z
    .array(z.string().min(1))
    .default([])
    .describe("Globs. The step runs only if the change touches a matching file."),
  required: z
    .boolean()
    .default(true)
    .describe("If false, a failure is only a note, and the step is skipped if its tool is missing."),
  tools: z.array(z.string()).optional().describe("Programs to look for at start. Default: the first word of `run`."),
});
type Step = z.infer<typeof Step>;

const STEPS = setting(
  "verification.steps",
  z
    .array(Step)
    .default([])
    .describe("Further lint, type and format steps for each epic: {name, run, files, required, tools}."),
);
const NOT_FOUND = 127;
const SHELL_WORDS = ["cd", "for", "if", "while", "case", "set", "export", "exit", "command", "exec"];
/** The one folder of a project's own tools that a step finds on its PATH. */
const LOCAL_TOOLS = "node_modules/.bin";

function missingTools({ run, tools }: Step, { home, env, config }: Forge): string[] {
  // The image has tools of its own.
  if (config.isolation === "docker") return [];
  const first = run.match(/^[\w+-]+(?=\s|$)/)?.filter((word) => !SHELL_WORDS.includes(word));
  const path = [env.PATH, join(home, LOCAL_TOOLS)].join(delimiter);
  return (tools ?? first ?? []).filter((tool) => !which.sync(tool, { path, nothrow: true }));
}

function runSteps(
  forge: Forge,
  steps: readonly Step[],
  { inWorktree }: Conclusion,
  side: "base" | "head",
): Promise<Map<Step, ProcessResult>> {
  return inWorktree(side, ["steps", steps], async (site) => {
    const cwd = projectFolder(forge, site.root);
    const env = { PATH: [join(cwd, LOCAL_TOOLS), site.env.PATH].join(delimiter) };
    const results = new Map<Step, ProcessResult>();
    for (const step of steps) {
      const ran = await site.run(step.run, { cwd, env, seconds: forge.secondsFor("test") });
      results.set(step, { ...ran, output: ran.output.replaceAll(`${site.root}/`, "") });
    }
    return results;
  });
}

function judge(
  { name, run, required }: Step,
  place: Pick<Outputs, "change" | "folder">,
  head: ProcessResult,
  base?: ProcessResult,
): { finding?: FindingInput; gap?: NotChecked } {
  const evidence = clip(head.output.trim(), 3000);
  if (base?.exitCode !== 0 && (head.timedOut || head.exitCode === NOT_FOUND)) {
    const why = head.timedOut ? "ran out of time. Raise timeouts.test" : "needs a program that is missing. Install it";
    const message = `The step ${name} (\`${run}\`) ${why}.`;
    return required
      ? { finding: { code: "step_unavailable", severity: "unknown", message, evidence } }
      : { gap: { what: name, why: message } };
  }
  const outputs = { ...place, head: head.output, base: base?.output ?? "" };
  const fresh = findNewLines(outputs, { ignoreNumbers: true });
  if (base?.exitCode === 0 || fresh.length > 0)
    return {
      finding: {
        code: "step_failed",
        severity: required ? "fail" : "note",
        message: `The step ${name} fails. Run \`${run}\`, and fix what it reports of this change.`,
        evidence: base?.exitCode === 0 ? evidence : clip(fresh.join("\n"), 3000),
      },
    };
  const doubt = findDoubt(outputs, head, base);
  if (!doubt)
    return { gap: { what: name, why: `\`${run}\` fails without this change too, and reports no new problem` } };
  const message = `The step ${name} (\`${run}\`) fails with or without this change, and ${doubt}.`;
  const fix = "Make it pass, if that is part of the task.";
  return required
    ? { finding: { code: "step_inconclusive", severity: "review", message, fix, evidence } }
    : { gap: { what: name, why: message } };
}

/** Why two failures with no new kind of line may still differ. Only a person knows if a number got better or worse. */
function findDoubt(outputs: Outputs, head: ProcessResult, base?: ProcessResult): string | undefined {
  if (head.output.trim() === "") return "prints nothing to compare";
  if (head.exitCode !== base?.exitCode) return `its exit code went from ${base?.exitCode} to ${head.exitCode}`;
  const [changed] = findNewLines(outputs);
  return changed && `a number changed in "${clip(changed.trim(), 200)}"`;
}

export default {
  name: "verification-pipeline",
  apiVersion: 1,
  description:
    "Runs the project's further lint, type and format steps, and checks at start that their tools are there.",
  settings: [STEPS],
  apply(forge) {
    const steps = forge.setting(STEPS);
    if (steps.length === 0) return;
    forge.onStart(() => {
      for (const step of steps) {
        const [tool] = step.required ? missingTools(step, forge) : [];
        if (tool)
          throw new UsageError(
            `verification.steps: ${step.name} needs ${tool}, which is not on PATH. Install it; or set \`required: false\`, or \`tools: []\` if set-up installs it.`,
          );
      }
    });
    forge.hooks.prompt.tap("verification-pipeline", ({ role, sections }) => {
      const text = steps.flatMap(({ run, required }) => (required ? `- \`${run}\`` : [])).join("\n");
      if (["worker", "fixer"].includes(role)) sections.push({ title: "These must pass too", text });
    });
    forge.hooks.conclude.tapPromise("verification-pipeline", async (conclusion) => {
      const { whole, change, findings } = conclusion;
      if (!whole || findings().some(({ check, severity }) => check === "proof" && severity === "fail"))
        return undefined;
      const paths = change.files.map(({ path }) => relativeToProject(forge, path));
      const selected = steps.filter(
        ({ files }) => files.length === 0 || paths.some((path) => picomatch.isMatch(path, files, { dot: true })),
      );
      if (selected.length === 0) return undefined;
      const failed = [...(await runSteps(forge, selected, conclusion, "head"))].filter(
        ([, { exitCode }]) => exitCode !== 0,
      );
      if (failed.length === 0) return undefined;
      const before = await runSteps(
        forge,
        failed.map(([step]) => step),
        conclusion,
        "base",
      );
      const place = { change, folder: projectFolder(forge) };
      const judged = failed.map(([step, ran]) => judge(step, place, ran, before.get(step)));
      return {
        findings: judged.flatMap(({ finding }) => finding ?? []),
        not_checked: judged.flatMap(({ gap }) => gap ?? []),
      };
    });
  },
} satisfies Plugin;
