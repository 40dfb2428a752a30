import type { Reported, TapProcess } from "./probe/protocol.js";

const SUBTEST = /^((?: {4})*)# Subtest(?:: (.*))?$/;
const POINT = /^((?: {4})*)(not )?ok\b(?: \d+)?(?: -)? ?(.*?)(?:\s*(?<!\\)#\s*(skip|todo|time=).*?)?( \{)?$/i;

const NO_OUTPUT = "The file failed before it printed a result.";

const plainName = (name: string) => name.replace(/\\([#\\])/g, "$1");

/**
 * The tests of one file that tap ran. A subtest is a test. An assertion is not, since its name often holds a value that
 * changes from run to run. The assertions outside any subtest count as one test, the file's.
 */
export function parseTapFile(text: string, { file, failed, errors }: TapProcess): Reported[] {
  const tests: Reported[] = [];
  /** The subtests that have begun, outermost first. */
  const open: string[] = [];
  let own: Reported | undefined;
  let failures = "";
  let detailsEnd: string | undefined;
  let lastFailed = false;
  for (const line of text.split(/\r?\n/)) {
    if (detailsEnd !== undefined || /^\s+---$/.test(line)) {
      detailsEnd = line === detailsEnd ? undefined : (detailsEnd ?? line.replace("---", "..."));
      if (lastFailed) failures += `${line.trim()}\n`;
      continue;
    }
    if (/^(?: {4})*\}$/.test(line)) open.splice(line.indexOf("}") / 4);
    const [subtest, margin = "", title = ""] = line.match(SUBTEST) ?? [];
    if (subtest) open.splice(margin.length / 4, Infinity, plainName(title));
    if (subtest && !margin) failures = "";
    const [point, indent = "", not, name = "", directive = "", opensBlock] = line.match(POINT) ?? [];
    if (!point) continue;
    const depth = indent.length / 4;
    const status = /^(skip|todo)$/i.test(directive) ? "skipped" : not ? "failed" : "passed";
    lastFailed = status === "failed";
    if (lastFailed) failures += `Assertion failed: ${name}\n`;
    const message = lastFailed ? failures : undefined;
    // A subtest's point follows its assertions, unless it is buffered or was skipped.
    if (open.length > depth || opensBlock || status === "skipped") {
      const names = [...open.slice(0, depth), plainName(name)];
      open.splice(depth, Infinity, ...(opensBlock ? names.slice(-1) : []));
      tests.push({ file, names, status, message });
    } else if (depth === 0 && own?.status !== "failed") own = { file, names: [], status, message };
  }
  const all = own ? [own, ...tests] : tests;
  const isCutShort = !/^1\.\.\d/m.test(text) && all.length > 0;
  if (isCutShort || (failed && all.every(({ status }) => status !== "failed")))
    return [
      { file, names: [], status: "failed", load: true, message: errors || text.slice(-4000) || NO_OUTPUT },
      ...tests,
    ];
  return all;
}
