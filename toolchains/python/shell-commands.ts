import { posix } from "node:path";
import type { ProjectFiles, ShellCommands } from "forge-agent";
import { quote } from "forge-agent/kit";
import { DJANGO, discoveryRoots, UNITTEST } from "./layout.js";

/** The commands that make up a whole run. */
export function testCommands({ commands, overridden, tree }: ProjectFiles): string[] {
  if (overridden.test || commands.test !== UNITTEST) return commands.test ? [commands.test] : [];
  return discoveryRoots(tree).map((folder) => `${UNITTEST} -s ${quote(`./${folder}`)}`);
}

export function shellCommands(project: ProjectFiles, tests: string[]): ShellCommands {
  const file = tests.find((path) => /(^|\/)(test[^/]*|[^/]*_tests?)\.py$/.test(path));
  return { test: testCommands(project).join(" && ") || undefined, someTests: file && forFile(project, file) };
}

function forFile({ commands: { test = "" }, tree }: ProjectFiles, file: string): string | undefined {
  // What stands before `pytest` may matter, as in `uv run pytest`. What follows it may name all the tests.
  const pytest = test.match(/^[^;&|]*?\bpytest(?=\s|$)/)?.[0];
  if (pytest) return `${pytest} ${quote(file)}`;
  if (test === DJANGO) return `${DJANGO} ${quote(file.replace(/\.py$/, "").replaceAll("/", "."))}`;
  const root = discoveryRoots(tree).findLast((folder) => folder === "." || file.startsWith(`${folder}/`)) ?? ".";
  return test === UNITTEST ? `${UNITTEST} -s ${quote(`./${root}`)} -p ${quote(posix.basename(file))}` : undefined;
}
