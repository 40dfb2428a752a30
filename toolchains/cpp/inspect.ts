import { existsSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import type { Diagnostic, Inspection, Workspace } from "forge-agent";
import { inspectCommand, languageOf, readDiagnostics, readVersion } from "forge-agent/kit";
import { readJsonFile } from "#kit";
import { findBuildFolder } from "./build.js";
import { isCompiled } from "./layout.js";
import { coveredByConfig, FORMAT_CONFIG, TIDY_CONFIG } from "./linters.js";

const FILES_PER_CALL = 200;

/** A file is formatted or not, as in the other languages. So an edit in the style of an unformatted file is no new problem. */
const onePerFile = (diagnostics: Diagnostic[]): Diagnostic[] =>
  diagnostics
    .filter(({ file }, at) => file !== diagnostics[at - 1]?.file)
    .map((first) => ({ ...first, message: "it is not formatted" }));

async function runTool(
  workspace: Workspace,
  step: "lint" | "format",
  args: string[],
  files: string[],
  unconfigured?: string,
  obstacle?: string,
): Promise<Inspection> {
  const [tool = ""] = args;
  const inspection: Inspection = { step, tool, configured: !unconfigured, diagnostics: [] };
  if (unconfigured || obstacle) return { ...inspection, skipped: unconfigured ?? obstacle };
  if (files.length > 0 && !(await readVersion(workspace, [tool, "--version"])))
    return { ...inspection, skipped: `${tool} is not on PATH. Install it, or pin it in .pre-commit-config.yaml` };
  for (let at = 0; at < files.length; at += FILES_PER_CALL) {
    const batch = files.slice(at, at + FILES_PER_CALL).map((file) => `./${file}`);
    const { exitCode, output } = await workspace.run([...args, ...batch], { outputLimit: 20_000_000 });
    // Clang may lack a flag, or a header that only the build generates. The build judges what compiles.
    const named = readDiagnostics(output, workspace).filter(
      ({ message }) => !message.includes("clang-diagnostic-error"),
    );
    if (exitCode !== 0 && named.length === 0) inspection.skipped = `${tool} failed: ${output.trim().split("\n")[0]}`;
    inspection.diagnostics.push(...(step === "format" ? onePerFile(named) : named));
  }
  return inspection;
}

/** The compiled files that changed, and for each changed header, one that includes it. */
async function findTranslationUnits(workspace: Workspace, paths: string[], database: string): Promise<string[]> {
  const entries = (await readJsonFile<{ file: string; directory: string }[]>(database)) ?? [];
  const units = entries
    .map(({ file, directory }) => relative(workspace.dir, resolve(directory, file)))
    .filter(workspace.tree.has);
  const headers = paths.filter((path) => !isCompiled(path));
  const texts = headers.length > 0 ? await workspace.tree.readAll(units) : [];
  const including = headers.flatMap(
    (header) => units.find((_, index) => texts[index]?.includes(posix.basename(header))) ?? [],
  );
  return [...new Set([...paths.filter((path) => units.includes(path)), ...including])];
}

export async function inspect(workspace: Workspace, paths: string[]): Promise<Inspection[]> {
  const sources = paths.filter((path) => languageOf(path) === "cpp");
  const lacks = (name: string, config: RegExp) =>
    coveredByConfig(workspace, [...sources, "CMakeLists.txt"], config).length > 0
      ? undefined
      : `the project has no ${name}`;
  const folder = (await findBuildFolder(workspace)) ?? workspace.dir;
  const database = join(folder, "compile_commands.json");
  const units = await findTranslationUnits(workspace, coveredByConfig(workspace, sources, TIDY_CONFIG), database);
  // One at a time: a formatter that rewrites files would be taken for the linter.
  return [
    workspace.overridden.lint
      ? await inspectCommand(workspace, "lint", paths)
      : await runTool(
          workspace,
          "lint",
          ["clang-tidy", "--quiet", "-p", folder],
          units,
          lacks(".clang-tidy", TIDY_CONFIG),
          existsSync(database) ? undefined : "clang-tidy needs a compile_commands.json, and the build wrote none",
        ),
    workspace.overridden.format
      ? await inspectCommand(workspace, "format", paths)
      : await runTool(
          workspace,
          "format",
          ["clang-format", "--dry-run"],
          coveredByConfig(workspace, sources, FORMAT_CONFIG),
          lacks(".clang-format", FORMAT_CONFIG),
        ),
  ];
}
