import { readFile, rm } from "node:fs/promises";
import { delimiter, join, posix } from "node:path";
import type { Environment, Formatter, Linter, ProjectFiles, Workspace } from "forge-agent";
import { quote } from "forge-agent/kit";
import {
  filesAbove,
  hasVersion,
  type PreCommitHook,
  prependPath,
  readPinnedVersion,
  readPreCommit,
  readScripts,
  readToml,
  rewriteWith,
  stringsAt,
  valueAt,
  withFailureCache,
} from "#kit";
import { provideDependencies } from "./dependencies.js";
import { readSection } from "./ini.js";
import { findInterpreter } from "./interpreter.js";
import { packageOf, type Requirements, readProjectRequirements, readRequirements } from "./requirements.js";
import { writeFileWithFolders } from "./venv.js";

export const PYTHON_FILE = /\.pyi?$/;

const RUFF_FLAGS = ["--quiet", "--no-cache", "--force-exclude"];

/** For a project that has chosen no formatter. */
export const RUFF_FORMAT: Formatter = {
  name: "ruff format",
  unconfirmed: true,
  select: (paths) => paths.filter((path) => PYTHON_FILE.test(path)),
  format: rewriteWith(["ruff", "format", ...RUFF_FLAGS]),
};

/** Each tool's own settings files, and the packages that extend it. */
const TOOLS = {
  ruff: { files: /^\.?ruff\.toml$/, plugins: undefined },
  black: { files: undefined, plugins: undefined },
  isort: { files: /^\.isort\.cfg$/, plugins: undefined },
  flake8: { files: /^\.flake8$/, plugins: /^flake8-|^pep8-naming$/ },
  mypy: { files: /^\.?mypy\.ini$/, plugins: /^types-|-stubs$/ },
};
type ToolName = keyof typeof TOOLS;

/** What a project says of its tools. */
interface ToolConfig {
  project: ProjectFiles;
  requirements: Requirements;
  hooks: PreCommitHook[];
  /** The requirements of every group and requirements file. */
  declared: string[];
  /** The text of its task files and workflows. */
  scripts: string;
  settings: Record<ToolName, unknown>;
}

export interface PythonLinter extends Linter {
  hook?: PreCommitHook;
  settings?: unknown;
  /** It is installed for the project's own command, which runs it. */
  isInCommand?: boolean;
}

async function readSettings(project: ProjectFiles, tool: ToolName): Promise<unknown> {
  const { top } = project;
  const { files } = TOOLS[tool];
  for (const file of [...(files ? filesAbove(project, files) : []), ...filesAbove(project, /^pyproject\.toml$/)]) {
    if (!file.endsWith(".toml")) return readSection((await top.read(file)) ?? "", tool);
    const table = await readToml(top, file);
    const found = posix.basename(file) === "pyproject.toml" ? valueAt(table, "tool", tool) : table;
    if (found) return found;
  }
  const shared = await project.tree.readAll(["setup.cfg", "tox.ini"]);
  const text = shared.find((one) => one?.includes(`[${tool}]`));
  return text && readSection(text, tool);
}

async function readToolConfig(project: ProjectFiles): Promise<ToolConfig> {
  const { tree } = project;
  const requirements = await readProjectRequirements(tree);
  const lists = tree.paths.filter((path) => /^([^/]*requirements[^/]*|requirements\/[^/]+)\.txt$/.test(path));
  const listed = await Promise.all(lists.map((path) => readRequirements(tree, path)));
  const { groups = {}, requires = [] } = requirements.projects[0] ?? {};
  const names = Object.keys(TOOLS) as ToolName[];
  const settings = await Promise.all(names.map(async (name) => [name, await readSettings(project, name)]));
  return {
    project,
    requirements,
    hooks: await readPreCommit(project),
    declared: [...listed, ...Object.values(groups), requires].flat().filter((line) => /^\w/.test(line)),
    scripts: `${await readScripts(project)}\n${(await tree.read("pyproject.toml"))?.replace(/#.*/g, "")}`,
    settings: Object.fromEntries(settings),
  };
}

/** The tools that the project uses: linters first, then formatters in the order in which they run. */
export async function linters(project: ProjectFiles): Promise<PythonLinter[]> {
  const toolConfig = await readToolConfig(project);
  const { hooks, declared, scripts, settings } = toolConfig;
  const isDeclared = (name: string) => declared.some((line) => packageOf(line) === name);
  const hookFor = (id: RegExp, command: RegExp) => hooks.find((hook) => id.test(hook.id) || command.test(hook.entry));
  const tool = (name: ToolName, hook?: PreCommitHook, shownAs: string = name): PythonLinter => ({
    name: shownAs,
    hook,
    settings: settings[name],
    reads: (path) => PYTHON_FILE.test(path),
    // One hook's release pins a tool for all its uses.
    install: (workspace) => install(workspace, toolConfig, name, hook ?? hooks.find(({ id }) => id.startsWith(name))),
  });
  const formatter = (linter: PythonLinter, command: string[], args = linter.hook?.args ?? []): Formatter => ({
    ...linter,
    select: (paths) => (linter.hook?.select(paths) ?? paths).filter((path) => PYTHON_FILE.test(path)),
    format: rewriteWith([...command, ...args]),
  });

  const ruffHook = hookFor(/^ruff(-check)?$/, /\bruff check\b/);
  const formatHook = hookFor(/^ruff-format$/, /\bruff format\b/);
  const blackHook = hookFor(/^black$/, /\bblack\b/);
  const isortHook = hookFor(/^isort$/, /\bisort\b/);
  const flake8Hook = hookFor(/^flake8$/, /\bflake8\b/);
  const usesRuff = Boolean(settings.ruff || ruffHook);
  const namesRuffFormat = valueAt(settings.ruff, "format") || /\bruff["', ]+format\b/.test(scripts);
  const usesRuffFormat = Boolean(formatHook || (!blackHook && namesRuffFormat));
  const usesBlack = !usesRuffFormat && Boolean(blackHook || settings.black || isDeclared("black"));
  // A project that moves to ruff often leaves the old tools' settings behind.
  const usesIsort = isortHook || (settings.isort && (isDeclared("isort") || !usesRuff));
  const usesFlake8 = flake8Hook || (settings.flake8 && (isDeclared("flake8") || !usesRuff));
  const mayUseRuffFormat = !usesBlack && (usesRuff || isDeclared("ruff"));

  const ruff = tool("ruff", ruffHook);
  const sortsImports = /"(I|I0|I00|I001|ALL)"/.test(JSON.stringify(settings.ruff ?? ""));
  const ruffFormat = formatter(tool("ruff", formatHook, "ruff format"), ["ruff", "format", ...RUFF_FLAGS]);
  const chosen = [
    usesRuff && ruff,
    usesFlake8 && tool("flake8", flake8Hook),
    settings.mypy && tool("mypy", hookFor(/^mypy$/, /\bmypy\b/)),
    ...namedInCommands(toolConfig),
    sortsImports && formatter(ruff, ["ruff", "check", "--fix-only", "--fixable=I001", ...RUFF_FLAGS], []),
    usesIsort && formatter(tool("isort", isortHook), ["isort", "--quiet", "--filter-files"]),
    usesBlack && formatter(tool("black", blackHook), ["black", "--quiet", ...blackExclusions(settings.black)]),
    usesRuffFormat ? ruffFormat : mayUseRuffFormat && { ...RUFF_FORMAT, install: ruff.install },
  ];
  return chosen.filter((linter): linter is PythonLinter => Boolean(linter));
}

/** Black applies these only to the folders that it walks, and not to files that it is given. */
function blackExclusions(settings: unknown): string[] {
  const keys = ["exclude", "extend-exclude", "extend_exclude", "force-exclude", "force_exclude"];
  const patterns = keys.flatMap((key) => stringsAt(settings, key)).filter((pattern) => pattern.trim());
  // Black reads a pattern with a line break as a verbose one.
  const joined = patterns.map((pattern) => `(?:${pattern.replace(/^\s*\(\?x\)/, "\n")})`).join("|");
  return joined ? ["--force-exclude", joined] : [];
}

/** Any tool that the project declares, and that `project.commands.lint` or `format` runs. */
function namedInCommands(toolConfig: ToolConfig): PythonLinter[] {
  const { lint, format } = toolConfig.project.commands;
  const words = `${lint} ${format}`.split(/[\s;&|()]+/);
  const declared = new Set([...toolConfig.declared.map(packageOf), ...toolConfig.hooks.map(({ id }) => id)]);
  return [...new Set(words.filter((word) => declared.has(word)))].map((name) => {
    const hook = toolConfig.hooks.find(({ id }) => id === name);
    return { name, isInCommand: true, install: (workspace) => install(workspace, toolConfig, name, hook) };
  });
}

/** What to ask the installer for. Undefined if the project names no version, and doesn't depend on the tool. */
async function resolveToolRequirements(
  { project, requirements, declared, settings }: ToolConfig,
  name: string,
  hook?: PreCommitHook,
): Promise<Pick<Requirements, "essential" | "pins"> | undefined> {
  const plugins = Object.hasOwn(TOOLS, name) ? TOOLS[name as ToolName].plugins : undefined;
  const extensions = declared.filter((line) => plugins?.test(packageOf(line)));
  const lines = declared.filter((line) => packageOf(line) === name);
  const [required] = stringsAt(valueAt(settings, name), "required-version");
  const exactly = (version: string) => `${name}==${version}${version.split(".").length < 3 ? ".*" : ""}`;
  const isolated = (line: string, more = extensions) => ({ essential: [line, ...more], pins: [] });

  if (required && /^\d/.test(required)) return isolated(exactly(required));
  // The hook's mypy runs apart from the project's packages, so the project's own version fits better.
  const hookDecides = hook?.version && hook.repo.includes(name) && !(name === "mypy" && lines.length > 0);
  if (hookDecides) return isolated(`${name}==${hook.version}`, name === "mypy" ? extensions : hook.dependencies);
  const isLocked = requirements.pins.some((line) => packageOf(line) === name);
  const elsewhere = !isLocked && lines.every((line) => line === name) && (await readPinnedVersion(project, name));
  if (elsewhere) return isolated(exactly(elsewhere));
  if (required) lines.push(`${name}${required}`);
  if (lines.length === 0 && !isLocked) return undefined;
  // Of several lists, one that gives an exact version is the one that was compiled.
  const line = lines.find((one) => one.includes("==")) ?? lines.find((one) => one !== name) ?? name;
  return {
    essential: [line, ...new Map(extensions.map((one) => [packageOf(one), one])).values()],
    pins: requirements.pins,
  };
}

/** Installs a tool into a folder of its own, so that nothing it depends on reaches the tests. */
async function install(
  workspace: Workspace,
  toolConfig: ToolConfig,
  name: string,
  hook?: PreCommitHook,
): Promise<Environment | undefined> {
  const wanted = await resolveToolRequirements(toolConfig, name, hook);
  if (!wanted) return undefined;
  const [line = name, ...extensions] = wanted.essential;
  const pin = [line, ...wanted.pins].find((one) => packageOf(one) === name && one.includes("=="));
  const version = pin?.match(/==\s*([\d.]*\d)/)?.[1];
  const couldBeOnPath = extensions.length === 0 && (version || line === name);
  if (couldBeOnPath && (await hasVersion(workspace, name, version))) return undefined;

  const python = await findInterpreter(workspace);
  const requirements = { ...toolConfig.requirements, ...wanted, optional: [] };
  const folders = await withFailureCache(workspace, wanted, () => provideDependencies(workspace, python, requirements));
  const [folder] = folders;
  if (!folder) return undefined;
  const program = join(folder, "bin", name);
  const start = await readFile(program).then(
    (bytes) => (bytes.toString("latin1", 0, 2) === "#!" ? `python ${quote(program)}` : quote(program)),
    () => `python -m ${quote(name)}`,
  );
  const bin = join(workspace.cache, `linter-${name}`);
  const path = `${quote(folders.join(delimiter))}${delimiter}"$PYTHONPATH"`;
  // Tests can write here, so nothing is trusted to be as it was left.
  await rm(bin, { recursive: true, force: true });
  await writeFileWithFolders(join(bin, name), `#!/bin/sh\nPYTHONPATH=${path} exec ${start} "$@"\n`, 0o755);
  return prependPath(workspace, bin);
}
