import { existsSync } from "node:fs";
import { cp, readdir, readFile, realpath, rm, symlink } from "node:fs/promises";
import { delimiter, dirname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import type { Environment, Workspace } from "forge-agent";
import { runStep } from "forge-agent/kit";
import { digest } from "#kernel";
import { installer, provideDependencies, RUNTIME } from "./dependencies.js";
import { checkoutRootOf, findInterpreter, type Interpreter, VENV_NAMES } from "./interpreter.js";
import { DJANGO } from "./layout.js";
import { canonical, type Manifest } from "./manifest.js";
import { packageOf, type Requirements, readProjectRequirements } from "./requirements.js";
import { applyUvLock } from "./uv-lock.js";
import { writeFileWithFolders, writeVenv } from "./venv.js";

/** Where the user's Python has the project itself installed: the checkout that it leads to, and modules that this tree lacks. */
async function findInstalledCopies({ tree, dir }: Workspace, python: Interpreter, [project]: Manifest[]) {
  const infos = python.installed.filter(
    ({ name }) => name.endsWith(".dist-info") && canonical(name.split("-")[0] ?? "") === canonical(project?.name ?? ""),
  );
  const read = (file: string) =>
    Promise.all(infos.map(({ site, name }) => readFile(join(site, name, file), "utf8").catch(() => "")));
  const urls: string[] = (await read("direct_url.json")).filter(Boolean).map((text) => JSON.parse(text).url);
  const modules = (await read("RECORD")).join("\n").match(/^[a-z]\w*(?=\/__init__\.py,|\.py,)/gim) ?? [];
  const present = new Set(tree.paths.flatMap((path) => path.replace(/\.py$/, "").split("/")));
  return {
    checkouts: urls.filter((url) => url.startsWith("file:")).map((url) => [fileURLToPath(url), dir]),
    absent: [...new Set(modules)].filter((module) => !present.has(module)),
  };
}

/** The runner is needed too, where the project doesn't say so. */
function withRunner(requirements: Requirements, command = ""): Requirements {
  const runner = /\bpytest\b/.test(command) ? "pytest" : command === DJANGO ? "django" : undefined;
  const isDeclared = requirements.essential.some((line) => packageOf(line) === runner);
  return runner && !isDeclared ? { ...requirements, essential: [...requirements.essential, runner] } : requirements;
}

/** The project's own set-up installs the rest. It may need pip for that, which a virtualenv of uv's lacks. */
function requireInstaller({ projects }: Requirements, setup: string): Requirements {
  return { projects, essential: [], optional: /(?<!uv )\bpip3?\b/.test(setup) ? ["pip"] : [], pins: [], options: [] };
}

/** Makes the fresh checkout what a developer's would be: no old bytecode, the build's version file, a `.venv` if a command names one. */
async function prepareTree({ tree, dir, commands }: Workspace, projects: Manifest[], venv: string): Promise<void> {
  // Python takes some compiled files on trust, whatever their source now says.
  const compiled = tree.paths.filter((path) => path.split("/").includes("__pycache__"));
  await Promise.all(compiled.map((path) => rm(join(dir, path), { force: true })));
  const folders = new Set(tree.paths.map(dirname));
  for (const { version = "0.0.0", versionFiles } of projects) {
    const text = `__version__ = version = "${version}"\n__version_tuple__ = version_tuple = (0, 0, 0)\n`;
    for (const path of versionFiles)
      if (!tree.has(path) && folders.has(dirname(path))) await writeFileWithFolders(join(dir, path), text);
  }
  const words = Object.values(commands).flatMap((command) => command?.split(/[\s;&(]+/).map(normalize) ?? []);
  const named = VENV_NAMES.find((name) => words.some((word) => word.startsWith(`${name}/bin/`)));
  if (named && !commands.setup && !(await readdir(dir)).includes(named)) await symlink(venv, join(dir, named));
}

/** Gives the worktree a virtualenv of its own, which sees the worktree's code, then what Forge installed, then the user's packages. */
export async function setup(workspace: Workspace): Promise<Environment> {
  const { cache, commands, dir, root, tree } = workspace;
  const hooks = join(cache, "hooks");
  const venv = join(cache, "venv");
  const python = await findInterpreter(workspace);
  const requirements = withRunner(await readProjectRequirements(tree), commands.test);
  const { projects } = requirements;
  // Tests can write here, so nothing is trusted to be as it was left.
  await rm(hooks, { recursive: true, force: true });
  await cp(RUNTIME, hooks, { recursive: true });
  const needed = commands.setup
    ? requireInstaller(requirements, commands.setup)
    : await applyUvLock(workspace, python, requirements);
  const installed = await provideDependencies(workspace, python, needed);

  // What the project's own set-up installed is kept while its needs stay the same.
  const stamp = join(venv, digest([python.base, requirements, commands.setup]));
  if (!commands.setup || !existsSync(stamp)) {
    await rm(venv, { recursive: true, force: true });
    await writeVenv(venv, python, hooks, projects);
    await writeFileWithFolders(stamp, "");
  }
  const copies = await findInstalledCopies(workspace, python, projects);
  const layout = {
    venv,
    version: python.version.slice(0, 2),
    roots: [...new Set(projects.flatMap(({ roots }) => roots.map((folder) => join(dir, folder, "."))))],
    installed,
    lent: python.sites,
    checkouts: [[await realpath(checkoutRootOf(workspace)), root], ...copies.checkouts],
    fixed: [...python.prefixes, root, cache, workspace.shared, workspace.temp],
    absent: copies.absent,
  };
  await writeFileWithFolders(join(hooks, "layout.json"), JSON.stringify(layout));

  await prepareTree(workspace, projects, venv);

  const bins = [venv, ...installed].map((folder) => join(folder, "bin"));
  const env = {
    PATH: [...bins, dirname(python.executable), workspace.env.PATH].join(delimiter),
    VIRTUAL_ENV: venv,
    UV_PROJECT_ENVIRONMENT: venv,
    PYTHONPATH: hooks,
    PYTHONDONTWRITEBYTECODE: "1",
  };
  if (commands.setup) await runStep(workspace, commands.setup, { env });
  else if (projects[0]?.isNative)
    await runStep(workspace, [...(await installer(workspace, join(venv, "bin/python"))), "--no-deps", "-e", "."], {
      env,
    });
  return { ...env, UV_NO_SYNC: "1" };
}
