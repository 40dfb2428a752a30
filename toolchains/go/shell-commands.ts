import { posix } from "node:path";
import type { ProjectFiles, ShellCommands } from "forge-agent";
import { quote } from "forge-agent/kit";
import { type Module, packageOf, readModules } from "./project.js";

const CANDIDATES = 50;
const TEST = /^func (Test(?!Main\()\w*)\(/m;

const goIn = ({ folder, env }: Module, args: string): string =>
  `${env.GOWORK ? "GOWORK=off " : ""}go ${folder === "." ? "" : `-C ${quote(folder)} `}${args}`;

export async function shellCommands({ tree }: ProjectFiles, tests: string[]): Promise<ShellCommands> {
  const modules = await readModules(tree);
  const hasCode = (module: Module) =>
    tree.paths.some((path) => path.endsWith(".go") && packageOf(tree, modules, path)?.module === module);
  const inEach = (args: string) =>
    modules.flatMap((module) => (hasCode(module) ? goIn(module, args) : [])).join(" && ");
  const candidates = tests.filter((path) => path.endsWith("_test.go")).slice(0, CANDIDATES);
  const texts = await tree.readAll(candidates);
  // A file behind a build tag doesn't run unless asked for.
  const at = texts.findIndex((text) => text && TEST.test(text) && !/^\/\/go:build /m.test(text));
  const file = candidates[at];
  const owner = file && packageOf(tree, modules, file);
  // Go runs tests by package and name, never by file.
  const name = texts[at]?.match(TEST)?.[1];
  const folder = owner && quote(`./${posix.relative(owner.module.folder, owner.folder)}`);
  return {
    // With no output named, a lone program would be left among the worker's files.
    build: inEach("build -o /dev/null ./..."),
    test: inEach("test ./..."),
    someTests: owner ? goIn(owner.module, `test ${folder} -run ${name}`) : undefined,
  };
}
