import { join, posix } from "node:path";
import type { Environment, Formatter, Linter, ProjectFiles, Workspace } from "forge-agent";
import { languageOf, runStep } from "forge-agent/kit";
import {
  filesAbove,
  hasVersion,
  installTool,
  prependPath,
  readPinnedVersion,
  readPreCommit,
  readScripts,
  rewriteWith,
} from "#kit";

export const FORMAT_CONFIG = /^[._]clang-format$/;
export const TIDY_CONFIG = /^\.clang-tidy$/;

/** The paths to which a config file of this name applies. */
export function coveredByConfig(project: ProjectFiles, paths: readonly string[], config: RegExp): string[] {
  if (filesAbove(project, config).length > 0) return [...paths];
  const folders = project.tree.paths.filter((path) => config.test(posix.basename(path))).map(posix.dirname);
  return paths.filter((path) => folders.some((folder) => path.startsWith(`${folder}/`)));
}

export async function linters(project: ProjectFiles): Promise<Linter[]> {
  const hook = (await readPreCommit(project)).find(({ id }) => id === "clang-format");
  const sources = (paths: readonly string[]) => paths.filter((path) => languageOf(path) === "cpp");
  const uses = (config: RegExp) => coveredByConfig(project, sources(project.tree.paths), config).length > 0;
  const tidy: Linter = { name: "clang-tidy", install: (workspace) => install(workspace, "clang-tidy") };
  const format: Formatter = {
    name: "clang-format",
    install: (workspace) => install(workspace, "clang-format"),
    select: (paths) => coveredByConfig(project, sources(hook?.select(paths) ?? paths), FORMAT_CONFIG),
    format: rewriteWith(["clang-format", "-i", "--style=file"]),
  };
  return [...(uses(TIDY_CONFIG) ? [tidy] : []), ...(uses(FORMAT_CONFIG) ? [format] : [])];
}

async function readToolVersion(project: ProjectFiles, tool: string): Promise<string | undefined> {
  const hook = (await readPreCommit(project)).find(({ repo }) => repo.includes(tool));
  const lists = await project.top.readAll(filesAbove(project, /^(.*requirements.*\.txt|pyproject\.toml)$/));
  const listed = lists.join("\n").match(`${tool} *== *(\\d[\\d.]*\\d)`)?.[1];
  // Debian's packages carry the major version in their names.
  const ofPackage = (await readScripts(project)).match(`${tool}-(\\d\\d)\\b`)?.[1];
  return hook?.version ?? listed ?? (await readPinnedVersion(project, tool)) ?? ofPackage;
}

/** Each major version formats differently. The pinned one comes as a Python wheel, as it does for pre-commit. */
async function install(workspace: Workspace, tool: string): Promise<Environment | undefined> {
  const version = await readToolVersion(workspace, tool);
  if (!version || (await hasVersion(workspace, tool, version))) return undefined;
  const wanted = `${tool}==${version}${version.split(".").length < 3 ? ".*" : ""}`;
  const pip = (await hasVersion(workspace, "uv"))
    ? ["uv", "pip", "install", "--link-mode=copy"]
    : ["python3", "-m", "pip", "install", "--no-input", "--retries=1"];
  const folder = await installTool(workspace, ["linter", wanted], (target) =>
    runStep(workspace, [...pip, "--quiet", "--only-binary=:all:", "--target", target, wanted]),
  );
  return prependPath(workspace, join(folder, tool.replace("-", "_"), "data/bin"));
}
