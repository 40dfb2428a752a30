import { posix } from "node:path";
import {
  clip,
  type Formatter,
  type Linter,
  type ProcessResult,
  type ProjectFiles,
  StepFailed,
  type Tree,
  type Workspace,
} from "forge-agent";
import { installTool } from "#kit";
import { callIn, findProgram, variablesFor } from "./launcher.js";
import { commands, roleOf, SOURCE } from "./layout.js";
import { checkGoals } from "./pom.js";

/** A plugin of Maven's or Gradle's. */
export interface BuildPlugin {
  name: string;
  artifact: string;
  /** Of its Maven goals. Default: `name`. */
  prefix?: string;
  /** What a Gradle script names it by, and its tasks that check. */
  gradle?: { id: string; check: string[]; apply?: string };
  /** The Maven goals that rewrite files, and that only check. Default for `check`: "check". */
  apply?: string;
  check?: string;
}

export const CHECKSTYLE: BuildPlugin = {
  name: "checkstyle",
  artifact: "maven-checkstyle-plugin",
  gradle: { id: "checkstyle", check: ["checkstyleMain", "checkstyleTest"] },
};
export const SPOTLESS: BuildPlugin = {
  name: "spotless",
  artifact: "spotless-maven-plugin",
  apply: "apply",
  gradle: { id: "spotless", check: ["spotlessCheck"], apply: "spotlessApply" },
};
const FORMATTERS: BuildPlugin[] = [
  SPOTLESS,
  {
    name: "spring-javaformat",
    artifact: "spring-javaformat-maven-plugin",
    apply: "apply",
    check: "validate",
    gradle: { id: "io.spring.javaformat", check: ["checkFormat"], apply: "format" },
  },
  { name: "fmt-maven-plugin", artifact: "fmt-maven-plugin", prefix: "fmt", apply: "format" },
  {
    name: "formatter-maven-plugin",
    artifact: "formatter-maven-plugin",
    prefix: "formatter",
    apply: "format",
    check: "validate",
  },
];
const NOT_FETCHED = /could not (be )?(resolve|transfer|find artifact)|No plugin found|was not found\b.*\bplugin/i;

/** The goals or tasks that check with this plugin. None if the project doesn't use it. */
export async function readCheckGoals(
  tree: Tree,
  { name, artifact, prefix = name, gradle }: BuildPlugin,
): Promise<string[]> {
  if (tree.has("pom.xml")) return checkGoals((await tree.read("pom.xml")) ?? "", artifact, prefix);
  const scripts = tree.paths.filter((path) => roleOf(path) === "runner" && /\.gradle/.test(posix.basename(path)));
  return gradle && (await tree.readAll(scripts)).some((text) => text?.includes(gradle.id)) ? gradle.check : [];
}

export async function runGoals(
  workspace: Workspace,
  goals: readonly string[],
): Promise<ProcessResult & { command: string }> {
  const call = callIn((await commands(workspace.tree)).test ?? "");
  const flags = call?.tool === "gradle" ? "--no-daemon --continue --console=plain" : "--batch-mode --fail-at-end";
  const command = `${call ? await findProgram(workspace, call) : "mvn"} ${flags} ${goals.join(" ")}`;
  const ran = await workspace.run(command, { env: variablesFor(workspace), outputLimit: 20_000_000 });
  return { ...ran, command };
}

export async function linters({ tree }: ProjectFiles): Promise<Linter[]> {
  const found: Linter[] = [];
  const checkstyle = await readCheckGoals(tree, CHECKSTYLE);
  if (checkstyle.length > 0)
    found.push({ name: CHECKSTYLE.name, install: (workspace) => fetch(workspace, checkstyle) });
  for (const plugin of FORMATTERS) {
    const checks = await readCheckGoals(tree, plugin);
    if (checks.length === 0) continue;
    const named = (goal = "check") => checks.map((check) => check.replace(":check", `:${goal}`));
    const goals = tree.has("pom.xml") ? named(plugin.apply) : [plugin.gradle?.apply ?? ""];
    const formatter: Formatter = {
      name: plugin.name,
      install: (workspace) => fetch(workspace, named(plugin.check)),
      select: (paths) => paths.filter((path) => SOURCE.test(path) && roleOf(path) !== "runner"),
      format: (workspace) => runGoals(workspace, goals),
    };
    return [...found, formatter];
  }
  return found;
}

/** The build pins these plugins, and downloads them when they first run. Only set-up is sure to have the network. */
async function fetch(workspace: Workspace, goals: readonly string[]): Promise<undefined> {
  const { tree } = workspace;
  const build = tree.paths.filter((path) => ["runner", "lock"].includes(roleOf(path))).map(tree.blobId);
  await installTool(workspace, ["linter", goals, build], async () => {
    const { exitCode, timedOut, output, command } = await runGoals(workspace, goals);
    const reason = output.split("\n").find((line) => exitCode !== 0 && NOT_FETCHED.test(line));
    if (timedOut || reason)
      throw new StepFailed(`\`${command}\` ${reason ? `failed: ${clip(reason, 300)}` : "ran out of time"}`);
  });
  return undefined;
}
