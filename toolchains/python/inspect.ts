import { join, relative } from "node:path";
import type { Formatter, Inspection, Workspace } from "forge-agent";
import { inspectCommand, readDiagnostics } from "forge-agent/kit";
import { inspectFormatters, isFormatter, valueAt, whyNotRun } from "#kit";
import { roleOf } from "./layout.js";
import { linters, PYTHON_FILE, type PythonLinter, RUFF_FORMAT } from "./linters.js";

const OUTPUT = { outputLimit: 20_000_000 };
const COMPILE = `
import sys
for path in sys.argv[1:]:
    try:
        with open(path, "rb") as file:
            compile(file.read(), path, "exec", dont_inherit=True)
    except SyntaxError as error:
        print("%s:%d: %s" % (path, error.lineno or 1, error.msg))`;

async function lint(workspace: Workspace, files: string[], configured: boolean): Promise<Inspection> {
  const about = { step: "lint", tool: "ruff", configured } as const;
  const flags = ["--no-fix", "--no-cache", "--force-exclude", "--exit-zero", "--output-format=json"];
  const ran = await workspace.run(["ruff", "check", ...flags, "--", ...files], OUTPUT);
  if (ran.exitCode !== 0) return { ...about, diagnostics: [], skipped: whyNotRun("ruff", ran) };
  const faults: { filename: string; code: string | null; message: string; location: { row: number } }[] = JSON.parse(
    ran.stdout || "[]",
  );
  const diagnostics = faults.map(({ filename, code, message, location }) => ({
    file: relative(workspace.dir, filename),
    line: location.row,
    // Lengths and line numbers in a message change while the fault stays.
    message: `${code ?? "syntax"} ${message.replace(/ \(\d+ > \d+\)| from line \d+/g, "")}`,
  }));
  return { ...about, diagnostics };
}

async function flake8(workspace: Workspace, files: string[], { hook }: PythonLinter): Promise<Inspection> {
  const about = { step: "lint", tool: "flake8", configured: true } as const;
  const own = hook?.select(files) ?? files;
  if (own.length === 0) return { ...about, diagnostics: [] };
  const ran = await workspace.run(["flake8", ...(hook?.args ?? []), "--format=default", "--", ...own], OUTPUT);
  const found = readDiagnostics(ran.stdout, workspace);
  if (ran.exitCode !== 0 && found.length === 0) return { ...about, diagnostics: [], skipped: whyNotRun("flake8", ran) };
  return { ...about, diagnostics: found.map((one) => ({ ...one, message: one.message.replace(/ \(\d+.*\)$/, "") })) };
}

async function types(workspace: Workspace, files: string[]): Promise<Inspection> {
  const about = { step: "types", tool: "mypy", configured: true } as const;
  const flags = ["--no-pretty", "--no-error-summary", "--cache-dir", join(workspace.cache, "mypy")];
  const ran = await workspace.run(["mypy", ...flags, "--", ...files], OUTPUT);
  const diagnostics = readDiagnostics(ran.stdout, workspace);
  if (ran.exitCode !== 0 && diagnostics.length === 0) return { ...about, diagnostics, skipped: whyNotRun("mypy", ran) };
  // A library's missing stubs say more of this machine than of the change.
  return {
    ...about,
    diagnostics: diagnostics.filter(({ message }) => !/\[import-(untyped|not-found)\]$/.test(message)),
  };
}

/** Python has no build to refuse a module that no test imports. */
async function syntax(workspace: Workspace, files: string[]): Promise<Inspection> {
  const { stdout } = await workspace.run(["python", "-ISWignore", "-c", COMPILE, ...files], OUTPUT);
  return { step: "lint", tool: "python", configured: true, diagnostics: readDiagnostics(stdout, workspace) };
}

export async function inspect(workspace: Workspace, paths: string[]): Promise<Inspection[]> {
  const { commands } = workspace;
  const files = paths.filter((path) => PYTHON_FILE.test(path));
  const code = files.filter(
    (path) => roleOf(path) === "code" && !/(^|\/)(docs?|examples?|templates?)\/|\{\{/.test(path),
  );
  const chosen = await linters(workspace);
  const [ruff, flake, mypy] = ["ruff", "flake8", "mypy"].map((tool) =>
    chosen.find(({ name, isInCommand }) => name === tool && !isInCommand),
  );
  const namesFiles = ["files", "packages", "modules"].some((key) => valueAt(mypy?.settings, key));
  const lints = files.length > 0 && !commands.lint;
  const forRuff = ruff?.hook?.select(files) ?? files;

  const inspections = await Promise.all([
    ...(code.length > 0 ? [syntax(workspace, code)] : []),
    ...(lints && forRuff.length > 0 && (ruff || !flake) ? [lint(workspace, forRuff, Boolean(ruff))] : []),
    ...(lints && flake ? [flake8(workspace, files, flake)] : []),
    ...(mypy && (namesFiles ? files : code).length > 0 ? [types(workspace, namesFiles ? [] : code)] : []),
  ]);
  // `ruff check` itself reports unsorted imports.
  const formatters: Formatter[] = chosen.filter(isFormatter).filter(({ name }) => name !== "ruff");
  const confirmed = formatters.filter(({ unconfirmed }) => !unconfirmed);
  if (files.length > 0 && !commands.format)
    inspections.push(await inspectFormatters(workspace, confirmed.length > 0 ? confirmed : [RUFF_FORMAT], files));
  // These may rewrite files, so they come last and one at a time.
  for (const step of ["lint", "format"] as const)
    if (commands[step]) inspections.push(await inspectCommand(workspace, step, paths));
  return inspections;
}
