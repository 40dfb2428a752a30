import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { digest, type Environment, type Workspace } from "forge-agent";
import { quote, runStep } from "forge-agent/kit";
import { installer, provideDependencies, RUNTIME } from "./dependencies.js";
import { type Interpreter, interpreterOf, VENV_NAMES } from "./interpreter.js";
import { DJANGO } from "./layout.js";
import { canonical, type Manifest } from "./manifest.js";
import { type Needs, readNeeds } from "./needs.js";

/** Programs that must start in Forge's virtualenv, and not in the one that installed them. */
const RUNNERS = { pytest: "pytest:console_main", "py.test": "pytest:console_main" };
const MODULES = { coverage: "coverage", "django-admin": "django", mypy: "mypy", pip: "pip", pip3: "pip" };

async function put(path: string, text: string, mode?: number): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text, { mode });
}

/** A virtualenv is a link and a few lines of text, so writing it costs less than starting Python would. */
async function writeVenv(venv: string, python: Interpreter, hooks: string, projects: Manifest[]): Promise<void> {
  const [bin, site] = [join(venv, "bin"), join(venv, python.venvSite)];
  const settings = [
    `home = ${dirname(python.base)}`,
    "include-system-site-packages = false",
    `version = ${python.version.join(".")}`,
  ];
  await put(join(venv, "pyvenv.cfg"), `${settings.join("\n")}\n`);
  await put(join(site, "forge.pth"), `${hooks}\nimport forge_start\n`);
  await put(join(bin, "activate"), `export VIRTUAL_ENV=${quote(venv)} PATH=${quote(bin)}:"$PATH"\n`);
  for (const name of ["python", "python3", `python3.${python.version[1]}`]) await symlink(python.base, join(bin, name));
  const script = (name: string, args: string[]) =>
    put(join(bin, name), `#!/bin/sh\nexec ${[join(bin, "python"), ...args].map(quote).join(" ")} "$@"\n`, 0o755);
  for (const [name, module] of Object.entries(MODULES)) await script(name, ["-m", module]);
  const scripts = Object.assign({}, ...projects.map(({ entryPoints }) => entryPoints.console_scripts), RUNNERS);
  for (const [name, target] of Object.entries(scripts)) {
    const [, module, main] = String(target).match(/^([\w.]+):([\w.]+)/) ?? [];
    if (!main || !/^\w[\w.-]*$/.test(name) || name.startsWith("python")) continue;
    const code = `import sys; del sys.path[0]; sys.argv[0] = "${name}"; import importlib; sys.exit(importlib.import_module("${module}").${main}())`;
    await script(name, ["-c", code]);
  }
  for (const { name, version = "0.0.0", entryPoints, isNative } of projects) {
    if (!name || isNative) continue;
    const info = join(site, `${canonical(name).replace(/\W/g, "_")}-0.dist-info`);
    const groups = Object.entries(entryPoints).map(([group, table]) => [
      `[${group}]`,
      ...Object.entries(table).map((entry) => entry.join(" = ")),
    ]);
    await put(join(info, "METADATA"), `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`);
    await put(join(info, "entry_points.txt"), `${groups.flat().join("\n")}\n`);
    await put(join(info, "RECORD"), "");
  }
}

/** Where the user's Python has the project itself installed: the checkout that it leads to, and modules that this tree lacks. */
async function copiesOf({ tree, dir }: Workspace, python: Interpreter, [project]: Manifest[]) {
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
function withRunner(needs: Needs, command = ""): Needs {
  const runner = /\bpytest\b/.test(command) ? "pytest" : command === DJANGO ? "django" : undefined;
  const isDeclared = needs.essential.some((line) => canonical(line.match(/^[\w.-]+/)?.[0] ?? "") === runner);
  return runner && !isDeclared ? { ...needs, essential: [...needs.essential, runner] } : needs;
}

/** Gives the worktree a virtualenv of its own, which sees the worktree's code, then what Forge installed, then the user's packages. */
export async function setup(workspace: Workspace): Promise<Environment> {
  const { cache, commands, dir, root, tree, checkout } = workspace;
  const [hooks, venv] = [join(cache, "hooks"), join(cache, "venv")];
  const python = await interpreterOf(workspace);
  const needs = withRunner(await readNeeds(tree), commands.test);
  const { projects } = needs;
  // Tests can write here, so nothing is trusted to be as it was left.
  await rm(hooks, { recursive: true, force: true });
  await cp(RUNTIME, hooks, { recursive: true });
  const installed = commands.setup ? [] : await provideDependencies(workspace, python, needs);

  // What the project's own set-up installed is kept while its needs stay the same.
  const stamp = join(venv, digest([python.base, needs, commands.setup]));
  if (!commands.setup || !existsSync(stamp)) {
    await rm(venv, { recursive: true, force: true });
    await writeVenv(venv, python, hooks, projects);
    await put(stamp, "");
  }
  const copies = await copiesOf(workspace, python, projects);
  const layout = {
    venv,
    version: python.version.slice(0, 2),
    roots: [...new Set(projects.flatMap(({ roots }) => roots.map((folder) => join(dir, folder, "."))))],
    installed,
    lent: python.sites,
    checkouts: [
      [await realpath(checkout.slice(0, checkout.length - (dir.length - root.length))), root],
      ...copies.checkouts,
    ],
    fixed: [...python.prefixes, root, cache, workspace.shared, workspace.temp],
    absent: copies.absent,
  };
  await put(join(hooks, "layout.json"), JSON.stringify(layout));

  // Python takes some compiled files on trust, whatever their source now says.
  for (const path of tree.paths.filter((path) => /(^|\/)__pycache__\//.test(path)))
    await rm(join(dir, path), { force: true });
  for (const { version = "0.0.0", versionFiles } of projects)
    for (const path of versionFiles.filter(
      (path) => !tree.has(path) && tree.paths.some((other) => dirname(other) === dirname(path)),
    ))
      await put(
        join(dir, path),
        `__version__ = version = "${version}"\n__version_tuple__ = version_tuple = (0, 0, 0)\n`,
      );
  const named = VENV_NAMES.find((name) =>
    Object.values(commands).some((command) =>
      command?.split(/[\s;&(]+(?:\.\/)?/).some((word) => word.replace(/^\.\//, "").startsWith(`${name}/bin/`)),
    ),
  );
  if (named && !commands.setup && !(await readdir(dir)).includes(named)) await symlink(venv, join(dir, named));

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
