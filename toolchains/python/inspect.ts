import { join, relative } from "node:path";
import { clip, type Inspection, type Ran, type Workspace } from "forge-agent";
import { inspectCommand, readDiagnostics, readToml, valueAt } from "forge-agent/kit";
import { readSection } from "./ini.js";
import { roleOf } from "./layout.js";

const OUTPUT = { outputLimit: 20_000_000 };
const COMPILE = `
import sys
for path in sys.argv[1:]:
    try:
        with open(path, "rb") as file:
            compile(file.read(), path, "exec", dont_inherit=True)
    except SyntaxError as error:
        print("%s:%d: %s" % (path, error.lineno or 1, error.msg))`;

const whyNot = (tool: string, { exitCode, output }: Ran) =>
  exitCode === 127 || output.includes(`No module named ${tool}`)
    ? `${tool} is not installed`
    : `${tool} did not run: ${clip(output.trim(), 300)}`;

async function lint(workspace: Workspace, files: string[], configured: boolean): Promise<Inspection> {
  const about = { step: "lint", tool: "ruff", configured } as const;
  const flags = ["--no-fix", "--no-cache", "--force-exclude", "--exit-zero", "--output-format=json"];
  const ran = await workspace.run(["ruff", "check", ...flags, "--", ...files], OUTPUT);
  if (ran.exitCode !== 0) return { ...about, diagnostics: [], skipped: whyNot("ruff", ran) };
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

async function format(workspace: Workspace, files: string[], configured: boolean): Promise<Inspection> {
  const about = { step: "format", tool: "ruff format", configured } as const;
  const ran = await workspace.run(
    ["ruff", "format", "--diff", "--no-cache", "--force-exclude", "--", ...files],
    OUTPUT,
  );
  if (ran.exitCode !== 0 && ran.exitCode !== 1) return { ...about, diagnostics: [], skipped: whyNot("ruff", ran) };
  const headers = new Set(ran.stdout.split("\n"));
  const unformatted = files.filter((file) => headers.has(`--- ${file}`));
  return { ...about, diagnostics: unformatted.map((file) => ({ file, message: "this file is not formatted" })) };
}

async function types(workspace: Workspace, files: string[]): Promise<Inspection> {
  const about = { step: "types", tool: "mypy", configured: true } as const;
  const flags = ["--no-pretty", "--no-error-summary", "--cache-dir", join(workspace.cache, "mypy")];
  const ran = await workspace.run(["mypy", ...flags, "--", ...files], OUTPUT);
  const diagnostics = readDiagnostics(ran.stdout, workspace);
  if (ran.exitCode !== 0 && diagnostics.length === 0) return { ...about, diagnostics, skipped: whyNot("mypy", ran) };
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
  const { tree, commands } = workspace;
  const files = paths.filter((path) => /\.pyi?$/.test(path));
  const code = files.filter(
    (path) => roleOf(path) === "code" && !/(^|\/)(docs?|examples?|templates?)\/|\{\{/.test(path),
  );
  const tool = (await readToml(tree, "pyproject.toml")).tool;
  const ruffFile = ["ruff.toml", ".ruff.toml"].find(tree.has);
  const ruff = ruffFile ? await readToml(tree, ruffFile) : valueAt(tool, "ruff");
  const [hooks = "", ...inis] = (
    await tree.readAll([".pre-commit-config.yaml", "mypy.ini", ".mypy.ini", "setup.cfg"])
  ).map((text) => text ?? "");
  const mypy =
    valueAt(tool, "mypy") ?? inis.flatMap((text) => (text.includes("[mypy]") ? [readSection(text, "mypy")] : []))[0];
  const namesFiles = ["files", "packages", "modules"].some((key) => valueAt(mypy, key));

  const inspections = await Promise.all([
    ...(code.length > 0 ? [syntax(workspace, code)] : []),
    ...(files.length > 0 && !commands.lint
      ? [lint(workspace, files, Boolean(ruff) || /id: ruff(-check)?\s/.test(hooks))]
      : []),
    ...(files.length > 0 && !commands.format
      ? [format(workspace, files, Boolean(valueAt(ruff, "format")) || hooks.includes("id: ruff-format"))]
      : []),
    ...(mypy && (namesFiles ? files : code).length > 0 ? [types(workspace, namesFiles ? [] : code)] : []),
  ]);
  // These may rewrite files, so they come last and one at a time.
  for (const step of ["lint", "format"] as const)
    if (commands[step]) inspections.push(await inspectCommand(workspace, step, paths));
  return inspections;
}
