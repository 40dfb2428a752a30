import type { Reported } from "./probe/protocol.js";

const POINT = /^( *)(not )?ok\b(?: \d+)?(?: -)? ?(.*?)(?:\s*(?<!\\)#\s*(skip|todo|time=).*)?$/i;
const SUMMARY = /^# (tests|pass|fail|skip|ok\b)\s*\d*$/;

/**
 * The tests of a TAP stream, or undefined if a plan is missing or unmet. Tape and similar ones print a comment for each
 * test and a point for each assertion, so points under a comment are one test. It may be the output of several programs,
 * of which tap-parser would read only the first.
 */
export function parseTap(text: string): Reported[] | undefined {
  const tests: Reported[] = [];
  let planned = 0;
  let points = 0;
  let plans = 0;
  let heading: string | undefined;
  let current: Reported | undefined;
  let inDetails = false;
  for (const line of text.split(/\r?\n/)) {
    if (/^\s+---$/.test(line) || inDetails) {
      inDetails = !/^\s+\.\.\.$/.test(line);
      if (current?.status === "failed") current.message += `\n${line}`;
      continue;
    }
    if (line.startsWith("Bail out!")) return undefined;
    const plan = line.match(/^1\.\.(\d+)/);
    if (plan) {
      planned = planned + Number(plan[1]);
      plans = plans + 1;
    }
    if (line.startsWith("# ") && !SUMMARY.test(line)) {
      heading = line.startsWith("# Subtest") ? undefined : line.slice(2);
      current = undefined;
    }
    const [point, indent, not, name = "", directive = ""] = line.match(POINT) ?? [];
    if (!point) continue;
    if (!indent) points++;
    const status = /^(skip|todo)$/i.test(directive) ? "skipped" : not ? "failed" : "passed";
    if (!current || !heading) {
      current = { names: [heading ?? name], status };
      tests.push(current);
    }
    if (status === "failed") Object.assign(current, { status, message: name });
    else if (status === "skipped" && current.status === "passed") current.status = status;
  }
  return plans > 0 && planned === points ? tests : undefined;
}
