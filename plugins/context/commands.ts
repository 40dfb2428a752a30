import { posix } from "node:path";
import { type Plugin, type ShellCommands, StepFailed } from "forge-agent";
import { quote } from "forge-agent/kit";
import { type ProjectHandle, relativeTo } from "#kernel";

const MAX_PROJECTS = 12;
const LABELS = { build: "Build", test: "All tests", someTests: "Some tests, for example" } as const;

/** `files` are the task's, relative to the project. */
async function readShellCommands(project: ProjectHandle, files: string[]): Promise<ShellCommands> {
  const { toolchain, tree, commands } = project;
  const stems = files.map((path) => posix.parse(path).name.toLowerCase());
  const isNear = (path: string) => stems.some((stem) => posix.basename(path).toLowerCase().includes(stem));
  const tests = tree.paths.filter((path) => toolchain.roleOf(path) === "test" && !/(fixtures?|data)_*\//.test(path));
  const own = await toolchain
    .shellCommands?.(project, [...tests.filter(isNear), ...tests])
    // The task may be to fix this unreadable manifest.
    .catch((error: unknown) => (error instanceof StepFailed ? undefined : Promise.reject(error)));
  const { build = commands.build, test = commands.test, someTests } = { ...own, ...project.overridden };
  return { build, test, someTests };
}

function describe(project: ProjectHandle, commands: ShellCommands, all: ProjectHandle[]): string {
  const { path, toolchain, envFile } = project;
  const lines = Object.entries(LABELS).flatMap(([key, label]) => {
    const command = commands[key as keyof ShellCommands]?.trim();
    return command ? [`# ${label}`, command] : [];
  });
  if (lines.length === 0) return "";
  // The shell has the variables of the last project of each language.
  const isOneOfSeveral = all.some((other) => other !== project && other.toolchain === toolchain);
  const first = [path !== "." && `cd ${quote(path)}`, isOneOfSeveral && `. "${envFile}"`].filter(Boolean).join(" && ");
  const heading =
    all.length > 1 || first ? `${toolchain.name} in ${path}${first && `, each after \`${first}\``}:\n` : "";
  return `${heading}\`\`\`sh\n${lines.join("\n")}\n\`\`\``;
}

export default {
  name: "build-commands",
  apiVersion: 1,
  description: "Tells a worker the commands that build and test each project in its shell.",
  apply(forge) {
    forge.hooks.prompt.tapPromise("build-commands", async ({ role, subtask, budget, commit, sections }, { signal }) => {
      const builds = ["worker", "fixer"].includes(role) || (subtask && budget);
      if (!builds || !commit) return;
      const all = await forge.listProjects({ commit, signal });
      const filesIn = ({ path }: ProjectHandle) => subtask?.files.flatMap((file) => relativeTo(path, file) ?? []) ?? [];
      const shown = all.toSorted((a, b) => filesIn(b).length - filesIn(a).length).slice(0, MAX_PROJECTS);
      const texts = await Promise.all(
        shown.map(async (one) => describe(one, await readShellCommands(one, filesIn(one)), all)),
      );
      const text = texts.filter(Boolean).join("\n");
      if (text) sections.push({ title: "Commands", text: `Dependencies are installed already.\n${text}` });
    });
  },
} satisfies Plugin;
