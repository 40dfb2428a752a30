import { existsSync } from "node:fs";
import { readdir, symlink } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { type Commands, type Environment, type Tree, Unavailable, type Workspace } from "forge-agent";
import { quote, readVersion, requireTool, runStep } from "forge-agent/kit";
import { cachedBuildFolder, prepareBuildFolder, writeBuildStamp } from "./build-cache.js";
import { type CMakeCommand, parseCMake } from "./cmake-syntax.js";
import { hasUnregisteredTests, listTargetsToBuild, registerPrograms, UNREGISTERED } from "./programs.js";

const TESTS_OPTION = /^([\w-]+_)?((BUILD|ENABLE|WITH)_)?(UNIT_?)?TEST(S|ING)?$/i;
const OTHER_TESTS =
  /(^|_)(FUZZ(ING|ERS?)?|PERF(ORMANCE)?|BENCH(MARKS?)?|CUDA|GPU|INTEGRATION|SLOW|LONG(RUNNING)?|SKIP|DISABLED?|NO|WITHOUT)_/i;
/** Debug keeps `assert`. Debugging information would only slow the build. */
const CONFIGURE =
  'cmake -S . -B "$FORGE_BUILD_DIR" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG= -DCMAKE_CXX_FLAGS_DEBUG= -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --no-warn-unused-cli';

/** The options that turn on the tests which a library leaves out until asked. */
function testSwitches(script: CMakeCommand[]): string[] {
  // The project's own name says nothing of which tests an option means.
  const own = `${script.find(({ name }) => name === "project")?.args[0]}_`.replaceAll("-", "_").toUpperCase();
  const isOwn = (option: string) => option.replaceAll("-", "_").toUpperCase().startsWith(own);
  const declared = script.filter(({ name }) => name === "option" || name === "set");
  const off = declared.flatMap(({ name, args: [option = "", second = "", third = "OFF"] }) => {
    // A `set` of this kind is as often made for a dependency, so the option must bear the project's name.
    const value = name === "option" ? third : third === "CACHE" && isOwn(option) ? second : "";
    return /^"?(OFF|FALSE|NO|0)"?$/i.test(value) ? option : [];
  });
  // An option that this script only reads is declared in another file, by a macro, or nowhere.
  const known = declared.map(({ args }) => args[0]);
  if (script.some(({ name, args }) => name === "include" && args[0] === "CTest")) known.push("BUILD_TESTING");
  const undeclared = script
    .filter(({ name }) => name === "if")
    .flatMap(({ args }) => args.filter((_, at) => !/^(NOT|TARGET|COMMAND|EXISTS|DEFINED)$/.test(args[at - 1] ?? "")))
    .map((word) => word.replace(/^\$\{(\w+)\}$/, "$1"))
    .filter((word) => word.includes("_") && !known.includes(word));
  return [...new Set([...off, ...undeclared])].filter(
    (option) => TESTS_OPTION.test(option) && !OTHER_TESTS.test(isOwn(option) ? option.slice(own.length) : option),
  );
}

export async function commands(tree: Tree): Promise<Commands> {
  if (!tree.has("CMakeLists.txt")) return {};
  const text = (await tree.read("CMakeLists.txt")) ?? "";
  const project = parseCMake(text).find(({ name }) => name === "project")?.args[0] ?? "";
  // Templates name their options after the project: `${PROJECT_NAME}_BUILD_TESTS`.
  const script = parseCMake(text.replace(/\$\{PROJECT_NAME\}/g, () => project));
  const switches = testSwitches(script).map((option) => ` -D${option}=ON`);
  return {
    setup: `${CONFIGURE}${switches.join("")}`,
    build: 'cmake --build "$FORGE_BUILD_DIR"',
    test: `ctest --test-dir "$FORGE_BUILD_DIR${(await hasUnregisteredTests(tree)) ? `/${UNREGISTERED}` : ""}"`,
  };
}

export async function tools(workspace: Workspace): Promise<Record<string, string>> {
  const { CXX, CC } = workspace.env;
  const isC = !workspace.tree.paths.some((path) => /\.(cc|cpp|cxx|c\+\+)$/.test(path));
  const name = isC ? (CC ?? "cc") : (CXX ?? "c++");
  const compiler = await readVersion(workspace, `${name} --version`);
  if (!compiler)
    throw new Unavailable(
      `${name} is not on PATH, or doesn't start. Install a compiler, or set ${isC ? "CC" : "CXX"}.`,
    );
  if (!workspace.tree.has("CMakeLists.txt")) return { compiler };
  const cmake = await requireTool(workspace, ["cmake", "--version"]);
  const [major = 0, minor = 0] = cmake.match(/\d+/g)?.map(Number) ?? [];
  if (major * 100 + minor < 321)
    throw new Unavailable(`${cmake} can't report results as JUnit XML. Install CMake 3.21 or later.`);
  return { compiler, cmake };
}

/** The configured build folder: one that the config's own commands made in the worktree, or else the kept one. */
export async function findBuildFolder(workspace: Workspace): Promise<string | undefined> {
  const entries = await readdir(workspace.dir, { recursive: true, withFileTypes: true });
  const made = entries
    .filter(({ name, parentPath }) => name === "CMakeCache.txt" && existsSync(join(parentPath, "CMakeFiles")))
    .map(({ parentPath }) => parentPath)
    .sort((a, b) => a.length - b.length);
  return [...made, cachedBuildFolder(workspace)].find((folder) => existsSync(join(folder, "CMakeCache.txt")));
}

const configures = (command = "") => /(^|[\s;&|(])cmake\s+(?!--build|-E|--install)/.test(command);

export async function setup(workspace: Workspace): Promise<Environment> {
  const env = {
    FORGE_BUILD_DIR: cachedBuildFolder(workspace),
    CMAKE_BUILD_PARALLEL_LEVEL: workspace.env.CMAKE_BUILD_PARALLEL_LEVEL ?? `${availableParallelism()}`,
  };
  await prepareBuildFolder(workspace);
  try {
    await configure(workspace, env);
    const folder = workspace.commands.test?.includes(UNREGISTERED) && (await findBuildFolder(workspace));
    if (folder) await registerPrograms(workspace.tree, folder);
  } finally {
    await writeBuildStamp(workspace);
  }
  return env;
}

/** Runs the config's set-up, and then CMake unless one of the config's commands does. */
async function configure(workspace: Workspace, env: Environment): Promise<void> {
  const { overridden, tree } = workspace;
  const kept = cachedBuildFolder(workspace);
  if (overridden.setup) await runStep(workspace, overridden.setup, { env });
  const own = [overridden.build, overridden.test].filter((command) => command !== undefined);
  const command = overridden.setup ? (await commands(tree)).setup : workspace.commands.setup;
  const isElsewhere = overridden.setup && ((await findBuildFolder(workspace)) ?? kept) !== kept;
  if (!command || isElsewhere || [overridden.setup, ...own].some(configures)) return;
  const usesNinja = !own.some((one) => /\bmake\b/.test(one)) && (await readVersion(workspace, ["ninja", "--version"]));
  await runStep(workspace, command, { env: { ...env, ...(usesNinja && { CMAKE_GENERATOR: "Ninja" }) } });
  // Commands that leave the configuring to Forge look for its result in the usual place.
  const usual = join(workspace.dir, "build");
  if (own.some((one) => /(?<![\w-])build(?![\w.-])/.test(one)) && !existsSync(usual)) await symlink(kept, usual);
}

async function buildCommand(tree: Tree, folder: string): Promise<string> {
  const targets = await listTargetsToBuild(tree, folder);
  const named = targets.length > 0 ? ["--target", "all", ...targets] : [];
  return ["cmake", "--build", folder, ...named].map(quote).join(" ");
}

export async function build(workspace: Workspace): Promise<void> {
  const folder = configures(workspace.overridden.test) ? undefined : await findBuildFolder(workspace);
  const command = workspace.overridden.build ?? (folder && (await buildCommand(workspace.tree, folder)));
  if (command) await runStep(workspace, command).finally(() => writeBuildStamp(workspace));
}
