import { relative, resolve } from "node:path";
import type { Diagnostic, Inspection, Workspace } from "forge-agent";
import { inspectCommand } from "forge-agent/kit";
import { ABSENT, usesClippy } from "./linters.js";
import { messageOf } from "./output.js";
import { readWorkspaceFlags } from "./project.js";

export async function inspect(workspace: Workspace, paths: string[]): Promise<Inspection[]> {
  const { commands } = workspace;
  const hasRust = paths.some((path) => path.endsWith(".rs") || path.endsWith("Cargo.toml"));
  const inspections: Inspection[] = [];
  if (commands.lint) inspections.push(await inspectCommand(workspace, "lint", paths));
  else if (hasRust) inspections.push(await clippy(workspace));
  if (commands.format) inspections.push(await inspectCommand(workspace, "format", paths));
  else if (hasRust) inspections.push(await rustfmt(workspace));
  return inspections;
}

async function clippy(workspace: Workspace): Promise<Inspection> {
  const { tree, dir } = workspace;
  const configured = await usesClippy(tree);
  const inspection: Inspection = { step: "lint", tool: "clippy", configured, diagnostics: [] };
  // A denied lint would otherwise stop the build, and hide the crates that come after it.
  const command = [
    "cargo",
    "clippy",
    ...(await readWorkspaceFlags(tree)),
    "--tests",
    "--message-format=json",
    "--",
    "--cap-lints=warn",
  ];
  const { exitCode, stdout, stderr } = await workspace.run(command, { outputLimit: 100_000_000 });
  // A file is checked once for each crate that holds it.
  const found = new Map<string, Diagnostic>();
  for (const { message } of stdout.split("\n").flatMap((line) => messageOf(line) ?? [])) {
    const span = message?.spans.find(({ is_primary }) => is_primary);
    const file = span && relative(dir, resolve(dir, span.file_name));
    if (message?.level === "warning" && span && file && tree.has(file))
      found.set(`${file}:${span.line_start}:${message.message}`, {
        file,
        line: span.line_start,
        message: message.message,
      });
  }
  if (exitCode === 0) return { ...inspection, diagnostics: [...found.values()] };
  return {
    ...inspection,
    skipped: ABSENT.test(stderr)
      ? "clippy is not installed. Run `rustup component add clippy`"
      : "clippy could not build the project",
  };
}

async function rustfmt(workspace: Workspace): Promise<Inspection> {
  const configured = ["rustfmt.toml", ".rustfmt.toml"].some(workspace.tree.has);
  const { exitCode, stdout, stderr } = await workspace.run(["cargo", "fmt", "--all", "--", "--check", "-l"]);
  const diagnostics = [...new Set(stdout.split("\n"))]
    .map((path) => relative(workspace.dir, path))
    .filter(workspace.tree.has)
    .map((file) => ({ file, message: "it is not formatted" }));
  const why = ABSENT.test(stderr)
    ? "rustfmt is not installed. Run `rustup component add rustfmt`"
    : "rustfmt could not read the project";
  return {
    step: "format",
    tool: "cargo fmt",
    configured,
    diagnostics,
    skipped: exitCode !== 0 && diagnostics.length === 0 ? why : undefined,
  };
}
