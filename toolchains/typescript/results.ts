import { isAbsolute, posix, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { TestResult, Tree } from "forge-agent";
import type { Reported } from "./probe/protocol.js";
import { SOURCE } from "./roles.js";

export const SEPARATOR = " > ";

const MISSING_NAME =
  /\bis not (a function|a constructor|defined)\b|does not provide an export named|Cannot find (module|package)|No ".+" export is defined/;

/** A name that the test itself didn't find. The same words from inside the product are a real fault. */
function lacksName(message: string, file: string | undefined): boolean {
  const lines = message.split("\n");
  const thrownAt = lines.find((line) => /^\s+at /.test(line) && !/\bnode:|node_modules/.test(line));
  return MISSING_NAME.test(lines[0] ?? "") && (!thrownAt || !file || thrownAt.includes(posix.parse(file).name));
}

/** The file in the tree that a test ran from: for a compiled test, the source whose path ends most like its own. */
export function sourceOf(tree: Tree, file: string): string {
  if (tree.has(file)) return file;
  const stepsOf = (path: string) => path.replace(SOURCE, "").split("/").reverse();
  const steps = stepsOf(file);
  const similarity = (path: string) => [...stepsOf(path), ""].findIndex((step, index) => step !== steps[index]);
  const sources = tree.paths.filter(
    (path) => SOURCE.test(path) && path.includes(steps[0] ?? "") && similarity(path) > 0,
  );
  const sharesPackage = (path: string) => Number(path.split("/")[1] === file.split("/")[1]);
  return sources.sort((a, b) => similarity(b) - similarity(a) || sharesPackage(b) - sharesPackage(a))[0] ?? file;
}

/** Gives each test an id that is the same in any checkout, in an order that doesn't depend on which file ended first. */
export function resultsOf(reported: Reported[], dir: string, tree: Tree): TestResult[] {
  const sources = new Map<string, string>();
  const results = reported.map(({ file: path, names, status, line, load, ms, ...test }): TestResult => {
    const ranFrom = path && (isAbsolute(path) ? relative(dir, path) : path);
    if (ranFrom && !sources.has(ranFrom)) sources.set(ranFrom, sourceOf(tree, ranFrom));
    const file = ranFrom && sources.get(ranFrom);
    const message = test.message && withoutRunnerFrames(stripVTControlCharacters(test.message));
    const id = [...(file ? [file] : []), ...names].join(SEPARATOR).replaceAll(`${dir}/`, "");
    const cause = load ? "load" : status === "failed" && lacksName(message ?? "", file) ? "missing_name" : undefined;
    return { id, status, file, line: file === ranFrom ? line : undefined, message, cause, seconds: ms && ms / 1000 };
  });
  return results.sort(({ file: a = "" }, { file: b = "" }) => Number(a > b) - Number(a < b));
}

const withoutRunnerFrames = (message: string): string =>
  message
    .split("\n")
    .filter((line) => !/^\s+at .*(\bnode:|node_modules\/|<anonymous>\))/.test(line))
    .join("\n")
    .trim();
