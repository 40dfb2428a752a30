import { mkdir, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { quote } from "forge-agent/kit";
import type { Interpreter } from "./interpreter.js";
import { canonical, type Manifest } from "./manifest.js";

/** Programs that must start in Forge's virtualenv, and not in the one that installed them. */
const RUNNERS = { pytest: "pytest:console_main", "py.test": "pytest:console_main" };
const MODULES = { coverage: "coverage", "django-admin": "django", mypy: "mypy", pip: "pip", pip3: "pip" };

export async function writeFileWithFolders(path: string, text: string, mode?: number): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text, { mode });
}

/** A virtualenv is a link and a few lines of text, so writing it costs less than starting Python would. */
export async function writeVenv(venv: string, python: Interpreter, hooks: string, projects: Manifest[]): Promise<void> {
  const bin = join(venv, "bin");
  const site = join(venv, python.venvSite);
  const settings = [
    `home = ${dirname(python.base)}`,
    "include-system-site-packages = false",
    `version = ${python.version.join(".")}`,
  ];
  await writeFileWithFolders(join(venv, "pyvenv.cfg"), `${settings.join("\n")}\n`);
  await writeFileWithFolders(join(site, "forge.pth"), `${hooks}\nimport forge_start\n`);
  await writeFileWithFolders(join(bin, "activate"), `export VIRTUAL_ENV=${quote(venv)} PATH=${quote(bin)}:"$PATH"\n`);
  for (const name of ["python", "python3", `python3.${python.version[1]}`]) await symlink(python.base, join(bin, name));
  const script = (name: string, args: string[]) =>
    writeFileWithFolders(
      join(bin, name),
      `#!/bin/sh\nexec ${[join(bin, "python"), ...args].map(quote).join(" ")} "$@"\n`,
      0o755,
    );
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
    await writeFileWithFolders(join(info, "METADATA"), `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`);
    await writeFileWithFolders(join(info, "entry_points.txt"), `${groups.flat().join("\n")}\n`);
    // With its files listed, an installer can replace this with the real thing.
    const listed = ["METADATA", "entry_points.txt", "RECORD"].map((file) => `${basename(info)}/${file},,\n`);
    await writeFileWithFolders(join(info, "RECORD"), listed.join(""));
  }
}
