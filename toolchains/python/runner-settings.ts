import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Tree } from "forge-agent";
import { parseToml, printToml, type RunnerFile, readToml, stringsAt, type Table, tableAt, valueAt } from "#kit";
import { readSection, sectionsOf } from "./ini.js";

const RUNNER_KEYS = [
  ["tool", "pytest"],
  ["tool", "coverage"],
  ["project", "entry-points", "pytest11"],
];
const RUNNER_SECTION = /^(pytest|tool:pytest|coverage:.*)$/;

function withValue(table: Table, [key = "", ...rest]: string[], value: unknown): Table {
  const { [key]: _, ...others } = table;
  const inner = rest.length > 0 ? withValue(tableAt(table, key), rest, value) : value;
  return inner === undefined ? others : { ...others, [key]: inner };
}

function mergeToml(before: string | null, after: string): string | undefined {
  try {
    const base = parseToml(before);
    const head = parseToml(after);
    const changed = RUNNER_KEYS.filter((keys) => !isDeepStrictEqual(valueAt(base, ...keys), valueAt(head, ...keys)));
    return changed.length === 0
      ? after
      : printToml(changed.reduce((table, keys) => withValue(table, keys, valueAt(base, ...keys)), head));
  } catch {
    // The run of the tree that holds the broken file reports it.
    return undefined;
  }
}

function mergeIni(before: string, after: string): string {
  const sections = (text: string, isRunnerSection: boolean) =>
    sectionsOf(text).flatMap(([name, body]) => (RUNNER_SECTION.test(name) === isRunnerSection ? body.trim() : []));
  if (isDeepStrictEqual(sections(before, true), sections(after, true))) return after;
  return `${[...sections(after, false), ...sections(before, true)].join("\n\n")}\n`;
}

/** Of a manifest, only the runner's own settings go back to the base's. Any other runner file does so whole. */
export function mergeRunner({ path, before, after }: RunnerFile): string | undefined {
  const name = posix.basename(path);
  if (after === null) return undefined;
  if (name === "pyproject.toml") return mergeToml(before, after);
  if (name === "setup.cfg" || name === "tox.ini") return mergeIni(before ?? "", after);
  return name === "setup.py" && !after.includes("pytest11") ? after : undefined;
}

/** pytest's `python_files`, wherever it is set. `*.py` is ignored, since it matches the product too. */
export async function testPatterns(tree: Tree): Promise<RegExp[]> {
  const inis = await tree.readAll(["pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"]);
  const read = (path: string) => readToml(tree, path).catch(() => ({}));
  const project = valueAt(await read("pyproject.toml"), "tool", "pytest");
  const own = await read("pytest.toml");
  const tables = [
    ...inis.flatMap((text) => ["pytest", "tool:pytest"].map((section) => readSection(text ?? "", section))),
    project,
    valueAt(project, "ini_options"),
    valueAt(own, "pytest"),
  ];
  return tables
    .flatMap((table) => stringsAt(table, "python_files").flatMap((line) => line.split(/\s+/)))
    .map((glob) => posix.basename(glob))
    .filter((glob) => /^[\w*.-]+$/.test(glob) && !/^[*.]*(py)?$/.test(glob))
    .map((glob) => new RegExp(`(^|/)${glob.replaceAll(".", "\\.").replaceAll("*", "[^/]*")}$`));
}
