import { posix } from "node:path";
import type { ProjectFiles, ShellCommands, Tree } from "forge-agent";
import { quote } from "forge-agent/kit";
import { relativeTo } from "#kernel";
import { type Manifest, readPackages } from "./packages.js";
import { roleOf, SOURCE } from "./roles.js";
import { scriptOf } from "./scripts.js";

export const RUNNERS = ["vitest", "jest", "mocha", "_mocha", "ava", "jasmine", "tap", "tape"];
/** A path after one of these is not a test to run. */
const TAKES_PATH = /^(-r|-c|--(require|import|loader|file|config|root|rootDir|dir|project|ignore|exclude|env-file))$/;
const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn|bun)(?: run)?(?: -s| --silent)? ([\w:.-]+)/g;

export async function shellCommands(project: ProjectFiles, tests: string[]): Promise<ShellCommands> {
  const { tree, commands } = project;
  const packages = await readPackages(tree);
  const [{ manifest }] = packages;
  // npm comes with Node, and runs the scripts of any package manager's project.
  const whole = {
    build: commands.build && "npm run build",
    test: commands.test && commands.test === scriptOf(manifest, "test") ? "npm test" : commands.test,
  };
  const sources = tests.filter((path) => SOURCE.test(path));
  const file = sources.find((path) => /[._-](test|spec)\.\w+$/.test(path)) ?? sources[0];
  if (!file) return whole;

  const member = packages.slice(1).find((one) => relativeTo(one.folder, file) && scriptOf(one.manifest, "test"));
  const { folder, manifest: owner } = member ?? packages[0];
  const script = member ? scriptOf(owner, "test") : commands.test;
  const runner = runnerIn(expanded(script ?? "", owner), tree.within(folder));
  const command = runner && `${runner} ${quote(posix.relative(folder, file))}`;
  return { ...whole, someTests: command && member ? `(cd ${quote(folder)} && ${command})` : command };
}

/** A script with the scripts that it runs written out. */
const expanded = (script: string, manifest: Manifest, depth = 3): string =>
  script.replace(RUNS_SCRIPT, (call, name: string) => {
    const called = depth > 0 && scriptOf(manifest, name);
    return called ? expanded(called, manifest, depth - 1) : call;
  });

/** The step that starts the runner, with its variables and flags, and without coverage or the tests that it names. */
function runnerIn(script: string, tree: Tree): string | undefined {
  for (const step of script.split(/&&|\|\|?|[;\n]|(?<=^|\s)[()](?=\s|$)/)) {
    const words: string[] = step.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];
    const startsRunner = (word: string, at: number) =>
      RUNNERS.includes(word) ||
      (["node", "tsx"].includes(word) && words.includes("--test")) ||
      (word === "bun" && words[at + 1] === "test");
    const start = words.findIndex(startsRunner);
    if (start < 0) continue;
    const namesTests = (word: string, at: number) => {
      const path = posix.join(word.replace(/["']/g, ""), ".").replace(/\/$/, "");
      const isTests =
        path.includes("*") || (tree.has(path) ? roleOf(path) === "test" : tree.within(path).paths.length > 0);
      return isTests && !word.startsWith("-") && !TAKES_PATH.test(words[at - 1] ?? "") && words[at - 1] !== "bun";
    };
    const variables = words.slice(0, start).filter((word) => /^\w+=/.test(word));
    const flags = words.filter(
      (word, at) => at > start && !namesTests(word, at) && !/^--(check-)?coverage(=|$)/.test(word),
    );
    const program = words[start] ?? "";
    return [...variables, ["node", "bun"].includes(program) ? program : `npx ${program}`, ...flags].join(" ");
  }
  return undefined;
}
