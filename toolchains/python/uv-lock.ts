import type { Workspace } from "forge-agent";
import { readToml, tableAt } from "#kit";
import type { Interpreter } from "./interpreter.js";
import { canonical } from "./manifest.js";
import { packageOf, type Requirements, TEST_GROUP } from "./requirements.js";

const EXPORT = ["uv", "export", "--frozen", "--offline", "--quiet", "--no-hashes", "--all-packages"];

/** What `uv sync` would install, with the groups and extras for tests. Empty if uv is missing, or can't read the lock. */
async function exportLock(workspace: Workspace, python: Interpreter): Promise<string[]> {
  const pyproject = await readToml(workspace.tree, "pyproject.toml");
  const select = (flag: string, ...keys: string[]) =>
    Object.keys(tableAt(pyproject, ...keys)).flatMap((name) => (TEST_GROUP.test(canonical(name)) ? [flag, name] : []));
  const forTests = [
    ...select("--group", "dependency-groups"),
    ...select("--extra", "project", "optional-dependencies"),
  ];
  const command = [...EXPORT, "--python", python.executable, ...forTests];
  const { exitCode, stdout } = await workspace.run(command, { seconds: 60, outputLimit: 20_000_000 });
  // The other lines are comments, and the tree's own projects.
  return exitCode === 0 ? stdout.split("\n").filter((line) => /^\w[\w.-]*(==| @ )/.test(line)) : [];
}

/**
 * Lets uv say what its lock file means: the default groups, the version for each platform, and the commit of each git
 * dependency. The manifest's own requirements stay, since a lock file may be out of date.
 */
export async function applyUvLock(
  workspace: Workspace,
  python: Interpreter,
  requirements: Requirements,
): Promise<Requirements> {
  const locked = workspace.tree.has("uv.lock") ? await exportLock(workspace, python) : [];
  if (locked.length === 0) return requirements;
  const names = new Set(locked.map(packageOf));
  const isUnlocked = (line: string) => !names.has(packageOf(line));
  const lockSource = (line: string) =>
    locked.find((one) => one.includes(" @ ") && packageOf(one) === packageOf(line)) ?? line;
  return {
    ...requirements,
    essential: requirements.essential.map(lockSource),
    optional: [...locked, ...requirements.optional.filter(isUnlocked)],
    pins: [...locked.filter((line) => !line.includes(" @ ")), ...requirements.pins.filter(isUnlocked)],
  };
}
