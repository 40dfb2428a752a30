import type { Change, TestResult } from "forge-agent";
import { parse } from "../syntax.js";
import { groupBy, tokensOf } from "./text.js";

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/.source;
/** Values that nobody writes by hand: a UUID, a time of day with its date, an address, a long number or hash. */
const RANDOM_VALUE = new RegExp(
  `${UUID}|(?:\\d{4}-\\d\\d-\\d\\d[T _])?\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?|0x[\\da-f]{6,}|\\d\\.\\d{9,}|\\d{10,}|[\\da-f]{16,}`,
  "gi",
);
/** In a file that uses random numbers or the clock, any number may be random, and so may a day's or month's name. */
const MAY_BE_RANDOM = new RegExp(
  `${UUID}|(?<![a-z])(?:[\\da-f]{6,}|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?![a-z])|\\d+`,
  "gi",
);
const RANDOM_SOURCE =
  /^(rand(om)?\w*|faker?|secrets|uuid\w*|now|utcnow|today|time|Date|(nano|currentT)ime\w*|(get)?pid)$/i;

/**
 * A toolchain's `successors` for ids that hold a random value or a time, and so differ in each run. If the change
 * itself replaces the value in the source, the test was replaced, and is not matched.
 */
export async function matchRandomTestIds(
  { head, files }: Change,
  gone: TestResult[],
  added: TestResult[],
): Promise<Record<string, string>> {
  const homes = [...new Set(gone.flatMap(({ file }) => (file && head.has(file) ? file : [])))];
  const texts = await head.readAll(homes);
  const usingRandom = homes.filter((path, index) => {
    const root = parse(path, texts[index] ?? "");
    return root && tokensOf(root).some(({ text, isName }) => isName && RANDOM_SOURCE.test(text));
  });
  const patternOf = ({ file = "" }: TestResult) => (usingRandom.includes(file) ? MAY_BE_RANDOM : RANDOM_VALUE);
  const shapeOf = (test: TestResult) => `${test.file} ${test.id.replace(patternOf(test), "0")}`;
  const valuesOf = (test: TestResult): string[] => test.id.match(patternOf(test)) ?? [];
  const count = (side: "before" | "after", value = "") =>
    files.reduce((sum, file) => sum + (file[side]?.split(new RegExp(`(?<!\\d)${value}(?!\\d)`)).length ?? 1), 0);
  const gain = (value?: string) => count("after", value) - count("before", value);
  const isSwapped = (old: TestResult, now: TestResult) => {
    const news = valuesOf(now);
    return valuesOf(old).some((value, index) => value !== news[index] && gain(value) < 0 && gain(news[index]) > 0);
  };
  const additions = groupBy(added, shapeOf);
  const matches: Record<string, string> = {};
  for (const old of gone) {
    const alike = additions.get(shapeOf(old)) ?? [];
    // A passing case with another random value doesn't fix one that failed.
    const at = alike.findIndex((now) => !isSwapped(old, now) && (old.status !== "failed" || now.status === "failed"));
    if (at >= 0) matches[old.id] = (alike.splice(at, 1)[0] as TestResult).id;
  }
  return matches;
}
