import { join } from "node:path";
import type { ProjectFiles } from "forge-agent";
import {
  listInstallations,
  managedFolders,
  type Pin,
  parseTomlOrEmpty,
  readPin,
  stringsAt,
  type VersionedTool,
} from "#kit";

export const PYTHON: VersionedTool = {
  title: "Python",
  command: ["python3", "--version"],
  lineParts: 2,
  installations() {
    const { PYENV_ROOT = ".pyenv", UV_PYTHON_INSTALL_DIR = ".local/share/uv/python" } = process.env;
    return listInstallations(join(PYENV_ROOT, "versions"), UV_PYTHON_INSTALL_DIR, ...managedFolders("python"));
  },
};

/** A version specifier of Python's, in npm's syntax. Exclusions are left out. */
const toRange = (specifier: string): string =>
  specifier
    .replace(/!=\s*[\d.*]+\s*,?/g, "")
    .replace(/~=\s*(\d+\.\d+\.\d+)/g, "~$1")
    .replace(/~=\s*/g, "^")
    .replace(/===?\s*/g, "")
    .replace(/[,\s]+$/, "");

export async function readPythonPin(project: ProjectFiles): Promise<Pin | undefined> {
  const pyproject = parseTomlOrEmpty((await project.tree.read("pyproject.toml")) ?? "");
  const [declared] = [
    ...stringsAt(pyproject, "project", "requires-python"),
    ...stringsAt(pyproject, "tool", "poetry", "dependencies", "python"),
  ].map((specifier) => ({ range: toRange(specifier), source: "pyproject.toml" }));
  return (await readPin(project, [".python-version"], ["python"])) ?? declared;
}
