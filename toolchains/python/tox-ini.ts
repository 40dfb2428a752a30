import { readSection } from "./ini.js";

/** A line that holds only for some environments, as in `django42: Django<5`. */
const CONDITIONAL = /^([\w{}!,.-]+):\s+(.*)/;
/** A line that stands for another section's value, as in `{[base]deps}`. */
const REFERENCE = /^\{\[(.+?)\]([\w-]+)\}$/;
const MAX_DEPTH = 5;

/** Whether a condition holds for a plain CPython 3: it names no factor but such a Python, or only ones to be absent. */
function holds(condition: string): boolean {
  const [, before = "", choices, after = ""] = condition.match(/^(.*?)\{(.*?)\}(.*)$/) ?? [];
  if (choices === undefined)
    return condition
      .split(",")
      .some((one) => one.split("-").every((factor) => /^(!(?!py3?$)|py(3[\d.]*)?$)/.test(factor)));
  // `py{310,311}` is short for `py310,py311`.
  const start = before.slice(before.lastIndexOf(",") + 1);
  const [, end = "", rest = ""] = after.match(/^((?:[^,{]|\{.*?\})*)(.*)$/) ?? [];
  const expanded = choices.split(",").map((choice) => `${start}${choice}${end}`);
  return [before.slice(0, before.length - start.length), ...expanded, rest].some(holds);
}

/** The settings of tox's default environment, as they are for a plain CPython 3. */
export function readToxEnvironment(ini: string): Record<string, string[]> {
  const text = ini.replace(/\\\r?\n\s*/g, " ");
  const expand = (lines: string[], key: string, depth: number): string[] =>
    lines.flatMap((written) => {
      const [, condition, line = written] = written.match(CONDITIONAL) ?? [];
      // One package too many does no harm, but a command for another Python's version may.
      if (condition && !(key === "deps" && holds(condition))) return [];
      const [, section, name = ""] = line.match(REFERENCE) ?? [];
      return section && depth < MAX_DEPTH ? expand(readSection(text, section)[name] ?? [], key, depth + 1) : line;
    });
  const settings = Object.entries(readSection(text, "testenv"));
  return Object.fromEntries(settings.map(([key, lines]) => [key, expand(lines, key, 0)]));
}
