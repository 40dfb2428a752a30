import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { Unavailable, type Workspace } from "forge-agent";
import { digest } from "#kernel";
import { describeUnmet, isOutsideRange, type Pin, selectVersion } from "#kit";
import { downloadPython, lineOf } from "./download.js";
import { PYTHON, readPythonPin } from "./version.js";

/** The user's Python: that of their virtualenv, or the machine's. Forge only ever reads it. */
export interface Interpreter {
  executable: string;
  /** The interpreter behind a virtualenv's. */
  base: string;
  prefixes: string[];
  version: number[];
  /** Its folders of packages, and where a virtualenv has its own. */
  sites: string[];
  venvSite: string;
  /** The names in `sites`, each with its folder. */
  installed: { site: string; name: string }[];
}

export const VENV_NAMES = [".venv", "venv", "env", ".env"];

/** The top of the user's checkout. */
export const checkoutRootOf = ({ checkout, dir, root }: Workspace): string => join(checkout, relative(dir, root));

const PROBE = `
import json, os, site, sys, sysconfig
print(json.dumps({
    "executable": sys.executable,
    "base": os.path.realpath(sys.executable if os.path.islink(sys.executable) else getattr(sys, "_base_executable", sys.executable)),
    "prefixes": [os.path.realpath(sys.prefix), os.path.realpath(sys.base_prefix)],
    "version": sys.version_info[:3],
    "sites": [path for path in sys.path if path in site.getsitepackages() or path == site.USER_SITE or path.endswith("-packages")],
    "venvSite": sysconfig.get_path("purelib", "posix_prefix", {"base": "."}),
}))`;

/** The interpreters of the virtualenvs that the user made. */
function findVenvPythons(workspace: Workspace): string[] {
  const { checkout, env } = workspace;
  const own = [checkout, checkoutRootOf(workspace)].flatMap((folder) => VENV_NAMES.map((name) => join(folder, name)));
  const venvs = [...own, env.VIRTUAL_ENV, env.CONDA_PREFIX];
  return venvs.flatMap((venv) => (venv ? join(venv, "bin/python") : [])).filter(existsSync);
}

/** `preferred` goes before the machine's Python, but after a virtualenv that the user made. */
async function probe(workspace: Workspace, preferred: string[] = []): Promise<Interpreter> {
  const { dir, temp } = workspace;
  // pyenv reads the project's .python-version, which may name one that isn't installed.
  const tries = [...findVenvPythons(workspace), ...preferred, "python3", "python"].flatMap((python) =>
    [dir, temp].map((cwd) => ({ python, cwd })),
  );
  for (const { python, cwd } of tries) {
    // The first entry of the path is the project, whose modules must not answer for the standard library's.
    const { exitCode, stdout } = await workspace.run([python, "-Bc", `import sys; del sys.path[0]${PROBE}`], {
      cwd,
      seconds: 60,
    });
    if (exitCode !== 0) continue;
    const found: Omit<Interpreter, "installed"> = JSON.parse(stdout.trim().split("\n").at(-1) ?? "");
    const listings = found.sites.map(async (site) =>
      (await readdir(site).catch(() => [])).map((name) => ({ site, name })),
    );
    return { ...found, installed: (await Promise.all(listings)).flat().filter(({ name }) => name !== "__pycache__") };
  }
  throw new Unavailable("python3 is not on PATH, or doesn't start. Install Python 3.8 or later.");
}

const meets = ({ version }: Interpreter, pin?: Pin) => !pin || !isOutsideRange(version.join("."), pin.range);

async function probePinned(workspace: Workspace, pin?: Pin): Promise<Interpreter> {
  const usual = await probe(workspace);
  if (!pin || meets(usual, pin)) return usual;
  const selected = await selectVersion(workspace, PYTHON, pin, { refresh: true });
  const serves = findVenvPythons(workspace).length > 0 || meets(usual, { ...pin, range: lineOf(pin.range) });
  const installation = selected.installation ?? (serves ? undefined : await downloadPython(workspace, pin));
  return installation ? probe(workspace, [join(installation, "bin/python3")]) : usual;
}

const probed = new Map<string, Interpreter>();

/** The user's Python. It is probed once, and reused for all the runs of a proof. */
export async function findInterpreter(workspace: Workspace, { refresh = false } = {}): Promise<Interpreter> {
  const pin = await readPythonPin(workspace);
  const key = `${workspace.checkout} ${pin?.range}`;
  const found = (refresh ? undefined : probed.get(key)) ?? (await probePinned(workspace, pin));
  probed.set(key, found);
  return found;
}

export const fingerprintOf = ({ executable, installed }: Interpreter): string =>
  digest([executable, installed]).slice(0, 12);

export async function tools(workspace: Workspace): Promise<Record<string, string>> {
  const python = await findInterpreter(workspace, { refresh: true });
  const pin = await readPythonPin(workspace);
  const unmet = pin && !meets(python, pin) && describeUnmet(PYTHON.title, pin);
  return { python: python.version.join("."), "python packages": fingerprintOf(python), ...unmet };
}
