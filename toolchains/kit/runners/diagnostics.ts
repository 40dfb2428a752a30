import { readFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { clip, type Diagnostic, type Inspection, type Workspace } from "forge-agent";

type Place = Pick<Workspace, "dir" | "tree">;

/** `file:1:2: message`, `file(1,2): message` and `[ERROR] file:[1,2] message`. */
const ONE_LINE =
  /^(?:\[\w+\] |\w+: )?(.+?)(?::(\d+)(?::\d+)?|\((\d+)(?:,\d+)?\)|:\[(\d+)(?:,\d+)?\])(?::\s*|\s+)(\S.*)$/;
/** ` --> file:1:2`, under its message. */
const ARROW = /^\s*--> (.+?):(\d+):\d+$/;
/** `  1:2  message`, under its file. */
const INDENTED = /^\s+(\d+):\d+\s+(\S.*)$/;

const linesOf = (output: string) => stripVTControlCharacters(output).split(/\r?\n/);

function fileIn({ dir, tree }: Place, name: string): string | undefined {
  const path = relative(dir, resolve(dir, name.trim()));
  return tree.has(path) ? path : undefined;
}

/** A message that reads the same in any checkout, and after lines were added above it. */
const normalizeMessage = ({ dir }: Place, message: string) =>
  message
    .replaceAll(`${dir}/`, "")
    .replace(/\b(lines? |\.\w+:)\d+(:\d+)?/g, "$1N")
    .replace(/\s+/g, " ")
    .trim();

/** Parses a linter's or compiler's output. Only problems in files of the tree are returned. */
export function readDiagnostics(output: string, place: Place): Diagnostic[] {
  let heading: string | undefined;
  return linesOf(output).flatMap((text, index, lines): Diagnostic[] => {
    const found = (file: string | undefined, line: string | undefined, message = "") =>
      file && !/^(note|help):/.test(message)
        ? [{ file, line: Number(line), message: normalizeMessage(place, message) }]
        : [];
    heading = fileIn(place, text) ?? heading;
    const arrow = text.match(ARROW);
    const indented = text.match(INDENTED);
    const one = text.match(ONE_LINE);
    if (arrow) return found(fileIn(place, arrow[1] ?? ""), arrow[2], lines[index - 1]);
    if (indented) return found(heading, indented[1], indented[2]);
    return one ? found(fileIn(place, one[1] ?? ""), one[2] ?? one[3] ?? one[4], one[5]) : [];
  });
}

/** Lines that name a file and no place in it, as formatters print them. */
const readMentions = (output: string, place: Place): Diagnostic[] =>
  linesOf(output).flatMap((text) => {
    const names = [text, text.slice(text.indexOf(": ") + 1), ...text.split(/[\s:]+/)];
    const file = names.map((name) => fileIn(place, name)).find(Boolean);
    if (!file) return [];
    const said = normalizeMessage(place, text).replace(`./${file}`, "").replace(file, "").replace(/\d+/g, "N");
    return [{ file, message: said.replace(/^[\s:]+|[\s:]+$/g, "") || "it lists this file" }];
  });

/**
 * Runs the project's own lint or format command, and returns each problem that it reports and each file that it
 * rewrites.
 */
export async function inspectCommand(
  workspace: Workspace,
  step: "lint" | "format",
  paths: readonly string[] = [],
): Promise<Inspection> {
  const tool = workspace.commands[step];
  const skip = (skipped: string) => ({ step, tool: tool ?? step, configured: !!tool, diagnostics: [], skipped });
  if (!tool) return skip(`project.commands.${step} is not set`);
  const contents = () =>
    Promise.all(paths.map((path) => readFile(join(workspace.dir, path), "latin1").catch(() => "")));
  const before = await contents();
  const { exitCode, timedOut, output } = await workspace.run(tool, { outputLimit: 20_000_000 });
  if (exitCode === 127) return skip(`\`${tool}\` needs a program that is not on PATH: ${clip(output.trim(), 200)}`);
  if (exitCode === 126) return skip(`\`${tool}\` needs a program that can't be run: ${clip(output.trim(), 200)}`);
  if (timedOut) return skip(`\`${tool}\` ran out of time`);
  const after = await contents();
  const rewritten = paths.filter((_, index) => before[index] !== after[index]);
  const diagnostics: Diagnostic[] = rewritten.map((file) => ({ file, message: "it rewrites this file" }));
  if (exitCode !== 0 && diagnostics.length === 0) {
    const placed = readDiagnostics(output, workspace);
    diagnostics.push(...(placed.length > 0 ? placed : readMentions(output, workspace)));
    if (diagnostics.length === 0) diagnostics.push({ message: "it fails" });
  }
  return { step, tool, configured: true, diagnostics };
}
