import { posix, relative, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Diagnostic, Inspection, Tree, Workspace } from "forge-agent";
import { inspectCommand } from "forge-agent/kit";
import { callIn, programFor, variablesFor } from "./launcher.js";
import { commands, roleOf } from "./layout.js";
import { checkGoals } from "./pom.js";

const LINTERS = [
  {
    step: "lint",
    name: "checkstyle",
    artifact: "maven-checkstyle-plugin",
    tasks: ["checkstyleMain", "checkstyleTest"],
  },
  { step: "format", name: "spotless", artifact: "spotless-maven-plugin", tasks: ["spotlessCheck"] },
] as const;
type Linter = (typeof LINTERS)[number];

const VIOLATIONS = [
  /^\[(?:ERROR|WARNING)\] (.+?):\[(\d+)(?:,\d+)?\] (\(\w+\) .*)$/,
  /^\[ant:checkstyle\] \[ERROR\] (.+?):(\d+)(?::\d+)?: (.*)$/,
];

/** What Checkstyle and Spotless say, under either build tool. Both may name a file from its module's folder. */
export function diagnosticsIn(output: string, dir: string, paths: readonly string[]): Diagnostic[] {
  const fileOf = (named: string) => {
    const path = relative(dir, resolve(dir, named));
    return paths.includes(path) ? path : paths.find((other) => other.endsWith(`/${path}`));
  };
  const found = stripVTControlCharacters(output)
    .split(/\r?\n/)
    .flatMap((text): Diagnostic[] => {
      const [, named, line, message] = VIOLATIONS.map((pattern) => text.match(pattern)).find(Boolean) ?? [];
      if (named && message) return [{ file: fileOf(named), line: Number(line), message }];
      const listed = text.match(/^(?:\[ERROR\])? {4,}([^\s@+-].*\.\w+)$/)?.[1];
      const file = listed && fileOf(listed);
      return file ? [{ file, message: "the file is not formatted" }] : [];
    });
  return [...new Map(found.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic])).values()];
}

async function goalsOf(tree: Tree, { name, artifact, tasks }: Linter): Promise<readonly string[]> {
  if (tree.has("pom.xml")) return checkGoals((await tree.read("pom.xml")) ?? "", artifact, name);
  const scripts = tree.paths.filter((path) => roleOf(path) === "runner" && /\.gradle/.test(posix.basename(path)));
  return (await tree.readAll(scripts)).some((text) => text?.includes(name)) ? tasks : [];
}

async function inspectWith(workspace: Workspace, linter: Linter, changed: string[]): Promise<Inspection> {
  const { tree, dir } = workspace;
  if (workspace.commands[linter.step]) return inspectCommand(workspace, linter.step, changed);
  const inspection = { step: linter.step, tool: linter.name, configured: true, diagnostics: [] };
  const call = callIn((await commands(tree)).test ?? "");
  const goals = await goalsOf(tree, linter);
  const flags = call?.tool === "mvn" ? "--batch-mode --fail-at-end" : "--no-daemon --continue --console=plain";
  const command = call && goals.length > 0 && `${await programFor(workspace, call)} ${flags} ${goals.join(" ")}`;
  if (!command) return { ...inspection, configured: false, skipped: `the project has no ${linter.name}` };
  const ran = await workspace.run(command, { env: variablesFor(workspace, call?.tool), outputLimit: 20_000_000 });
  if (ran.exitCode === 0) return inspection;
  const diagnostics = diagnosticsIn(ran.output, dir, [...changed, ...tree.paths]);
  if (diagnostics.length > 0) return { ...inspection, diagnostics };
  return { ...inspection, skipped: `\`${command}\` exited with ${ran.exitCode} and named no file` };
}

export async function inspect(workspace: Workspace, paths: string[]): Promise<Inspection[]> {
  const inspections: Inspection[] = [];
  // One after the other: two builds can't share a folder.
  for (const linter of LINTERS) inspections.push(await inspectWith(workspace, linter, paths));
  return inspections;
}
