import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { clip, StepFailed, Unavailable, type Workspace } from "forge-agent";
import { readVersion, runStep } from "forge-agent/kit";
import { digest } from "#kernel";
import { FORGE_FOLDER } from "#kit";
import { fingerprintOf, type Interpreter } from "./interpreter.js";
import type { Requirements } from "./requirements.js";

/** Forge's own Python modules. */
export const RUNTIME = join(FORGE_FOLDER, "toolchains/python/runtime");

const OFFLINE =
  /dns error|failed to lookup|connection (refused|reset)|network is unreachable|NewConnectionError|name resolution|error sending request|network was disabled|timed out/i;

async function findMissing(
  workspace: Workspace,
  python: Interpreter,
  wanted: string[],
  pins: Requirements["pins"],
): Promise<string[]> {
  const isThere = (line: string) =>
    pins.length === 0 &&
    python.installed.some(({ name }) => name.toLowerCase().startsWith(`${line}-`) && /^[^-]+-\d/.test(name));
  if (wanted.every(isThere)) return [];
  const input = JSON.stringify({ wanted, pins });
  const { stdout } = await runStep(
    workspace,
    [python.executable, "-B", join(workspace.cache, "hooks/forge_missing.py")],
    { input },
  );
  return JSON.parse(stdout.trim().split("\n").at(-1) ?? "");
}

/** The command that installs for `python`, up to its packages. */
export async function installer(workspace: Workspace, python: string): Promise<string[]> {
  if (await readVersion(workspace, ["uv", "--version"]))
    return ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--link-mode=copy", "--python", python];
  for (const pip of [
    [python, "-m", "pip"],
    ["python3", "-m", "pip", "--python", python],
  ])
    if (await readVersion(workspace, [...pip, "--version"]))
      return [...pip, "install", "--quiet", "--no-input", "--retries=1"];
  throw new Unavailable(
    "The project needs packages that are not installed, and neither uv nor pip is here. Install one.",
  );
}

/** A wheel in the tree may change under one name. */
const archivesOf = ({ tree }: Workspace, packages: string[]) =>
  packages.map((line) => tree.blobId(posix.normalize(line)));

/** Installs into a folder of Forge's own, once for each list and lock file. */
function install(
  workspace: Workspace,
  python: Interpreter,
  packages: string[],
  { pins, options }: Requirements,
): Promise<string> {
  const archives = archivesOf(workspace, packages);
  return workspace.once([python.base, python.version, packages, archives, pins, options], async (folder) => {
    const list = join(workspace.temp, "requirements.txt");
    const constraints = join(workspace.temp, "constraints.txt");
    // An installer reads a relative folder of wheels from the place of the list.
    const placed = options.map((line) => line.replace(/^(-f|--find-links)[\s=]+(?!\/|\w+:)/, `$1 ${workspace.dir}/`));
    await writeFile(list, [...placed, ...packages].join("\n"));
    await writeFile(constraints, pins.join("\n"));
    const command = [
      ...(await installer(workspace, python.executable)),
      "--target",
      folder,
      "-r",
      list,
      "-c",
      constraints,
    ];
    // `python -m pip` would take the project's own pip.py, which could then write what other trees use.
    await runStep(workspace, command, { env: { PYTHONSAFEPATH: "1" } }).catch((error: unknown) => {
      if (!(error instanceof StepFailed) || !OFFLINE.test(error.message)) throw error;
      throw new Unavailable(
        `The package index can't be reached to install ${clip(packages.join(", "), 200)}. Go online, or install them in your virtualenv.`,
      );
    });
  });
}

async function provide(workspace: Workspace, python: Interpreter, requirements: Requirements): Promise<string[]> {
  const { essential, optional, pins } = requirements;
  const missing = await findMissing(workspace, python, [...essential, ...optional], pins);
  if (missing.length === 0) return [];
  try {
    return [await install(workspace, python, missing, requirements)];
  } catch (error) {
    if (!(error instanceof StepFailed || error instanceof Unavailable)) throw error;
    // Retry without the development tools, and, if offline, without the lock file's exact versions.
    const looser = error instanceof Unavailable ? [] : pins;
    const lacking = await findMissing(workspace, python, essential, looser);
    if (lacking.length === missing.length) throw error;
    return lacking.length === 0 ? [] : [await install(workspace, python, lacking, { ...requirements, pins: looser })];
  }
}

const provided = new Map<string, string[]>();

/** The folders that hold what the user's Python lacks. If it lacks nothing, the network isn't needed. */
export async function provideDependencies(
  workspace: Workspace,
  python: Interpreter,
  requirements: Requirements,
): Promise<string[]> {
  const key = digest([
    workspace.shared,
    fingerprintOf(python),
    { ...requirements, projects: [] },
    archivesOf(workspace, requirements.essential),
  ]);
  const known = provided.get(key);
  const folders = known?.every(existsSync) ? known : await provide(workspace, python, requirements);
  provided.set(key, folders);
  return folders;
}
