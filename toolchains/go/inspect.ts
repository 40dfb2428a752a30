import { join, posix } from "node:path";
import type { Inspection, Workspace } from "forge-agent";
import { inspectCommand, readDiagnostics } from "forge-agent/kit";
import { goFiles, golangciConfigs } from "./linters.js";
import { packageOf, readModules } from "./project.js";

const GOLANGCI = ["golangci-lint", "run", "--color=never", "--allow-parallel-runners", "--fix=false"].concat(
  "--max-issues-per-linter=0",
  "--max-same-issues=0",
);

export async function inspect(workspace: Workspace, paths: string[]): Promise<Inspection[]> {
  const sources = goFiles(paths);
  return [
    await (workspace.commands.lint ? inspectCommand(workspace, "lint", paths) : lint(workspace, sources)),
    await (workspace.commands.format ? inspectCommand(workspace, "format", paths) : format(workspace, sources)),
  ];
}

/** Lints the packages of these files. */
async function lint(workspace: Workspace, sources: string[]): Promise<Inspection> {
  const { tree } = workspace;
  const configured = golangciConfigs(workspace).length > 0;
  const tool = configured ? "golangci-lint" : "go vet";
  const inspection: Inspection = { step: "lint", tool, configured, diagnostics: [] };
  const modules = await readModules(tree);
  const owners = sources.flatMap((path) => packageOf(tree, modules, path) ?? []);
  for (const module of new Set(owners.map((owner) => owner.module))) {
    const cwd = join(workspace.dir, module.folder);
    const packages = owners
      .filter((owner) => owner.module === module)
      .map(({ folder }) => `./${posix.relative(module.folder, folder)}`);
    const { exitCode, output } = await workspace.run(
      [...(configured ? GOLANGCI : ["go", "vet"]), ...new Set(packages)],
      {
        cwd,
        env: { ...module.env, GOLANGCI_LINT_CACHE: join(workspace.cache, "golangci-lint") },
        outputLimit: 20_000_000,
      },
    );
    // Paths start at the module, or at the folder of golangci-lint's config.
    const inModule = readDiagnostics(output, { dir: cwd, tree: tree.within(module.folder) });
    const found =
      inModule.length > 0
        ? inModule.map((one) => ({ ...one, file: posix.join(module.folder, one.file ?? "") }))
        : readDiagnostics(output, workspace);
    inspection.diagnostics.push(...found);
    if (exitCode === 127) inspection.skipped = `${tool} is not on PATH. Install it, or pin its version`;
    else if (exitCode !== 0 && found.length === 0)
      inspection.skipped = `${tool} gave no report: ${output.trim().split("\n")[0]}`;
  }
  return inspection;
}

async function format(workspace: Workspace, sources: string[]): Promise<Inspection> {
  const inspection: Inspection = { step: "format", tool: "gofmt", configured: false, diagnostics: [] };
  if (sources.length === 0) return inspection;
  const { exitCode, stdout } = await workspace.run(["gofmt", "-l", "--", ...sources]);
  if (exitCode === 127) return { ...inspection, skipped: "gofmt is not on PATH" };
  return {
    ...inspection,
    diagnostics: stdout
      .split("\n")
      .filter(workspace.tree.has)
      .map((file) => ({ file, message: "it is not formatted" })),
  };
}
