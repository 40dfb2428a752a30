import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { parseCMake, unquoted } from "./cmake-syntax.js";
import { isCMake, isCompiled } from "./layout.js";

/**
 * The main files of test programs with names like `xmltest.cpp`. Such a name doesn't tell one from `latest.cpp`, so ctest
 * must start the program, and the project must not install it.
 */
export async function testPatterns(tree: Tree): Promise<RegExp[]> {
  const commands = (await tree.readAll(tree.paths.filter(isCMake))).flatMap((text) => parseCMake(text ?? ""));
  const argsOf = (command: string) =>
    commands.filter(({ name }) => name === command).flatMap(({ args }) => args.map(unquoted));
  const [built, started, installed] = ["add_executable", "add_test", "install"].map((name) => new Set(argsOf(name)));
  return tree.paths
    .filter(isCompiled)
    .map((path) => posix.parse(path).name)
    .filter((name) => /^\w*test\w*$/i.test(name) && built?.has(name) && started?.has(name) && !installed?.has(name))
    .map((name) => new RegExp(`(^|/)${name}\\.c\\w*$`));
}
