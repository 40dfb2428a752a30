import { posix } from "node:path";
import type { ProjectFiles, ShellCommands } from "forge-agent";
import { outermost, quote } from "forge-agent/kit";
import { THIRD_PARTY } from "./layout.js";
import { UNREGISTERED } from "./programs.js";

const ENABLES_TESTING = /^[^#\n]*\b(enable_testing\s*\(|include\s*\(\s*CTest\s*\))/im;

export async function shellCommands({ tree, commands, overridden }: ProjectFiles): Promise<ShellCommands> {
  // The config's own commands may build anywhere.
  if (!commands.build || overridden.test) return {};
  const scripts = tree.paths.filter((path) => posix.basename(path) === "CMakeLists.txt" && !THIRD_PARTY.test(path));
  const texts = await tree.readAll(scripts);
  const enabling = scripts.filter((_, at) => ENABLES_TESTING.test(texts[at] ?? "")).map(posix.dirname);
  const folders = commands.test?.includes(UNREGISTERED) ? [UNREGISTERED] : outermost(enabling);
  const ctest = (folder = ".") =>
    `ctest --test-dir "$FORGE_BUILD_DIR"${folder === "." ? "" : quote(`/${folder}`)} --output-on-failure`;
  // ctest builds nothing, so alone it would test the code as it was.
  const built = `${commands.build} && `;
  return {
    test: built + (folders.length > 0 ? folders.map((folder) => ctest(folder)).join(" && ") : ctest()),
    someTests: `${built}${ctest(folders[0])} -R PART_OF_A_NAME`,
  };
}
