import { inspect } from "node:util";
import { type EventLog, Parser, type Result } from "tap-parser";
import type { Reported, TapProcess } from "./probe/protocol.js";

const NO_OUTPUT = "The file failed before it printed a result.";

/** A line that says `ok` or `not ok`. A subtest's has the points inside it. */
interface Point {
  result: Result;
  inside?: Point[];
}

function readPoints(events: EventLog): Point[] {
  const points: Point[] = [];
  // A subtest's output comes before its own point.
  let inside: Point[] | undefined;
  for (const [type, value] of events) {
    if (type === "child") inside = readPoints(value);
    if (type !== "assert") continue;
    points.push({ result: value, inside });
    inside = undefined;
  }
  return points;
}

function statusOf({ result }: Point): Reported["status"] {
  if (result.skip || result.todo) return "skipped";
  return result.ok ? "passed" : "failed";
}

/** Describes the failed assertions among these points, at any depth. */
const describeFailures = (points: Point[]): string =>
  points
    .filter((point) => statusOf(point) === "failed")
    .map(
      ({ result: { name, diag }, inside = [] }) =>
        describeFailures(inside) || `Assertion failed: ${name}\n${diag ? `${inspect(diag)}\n` : ""}`,
    )
    .join("");

/** A skipped subtest has no output, so it looks like an assertion. */
const isSubtest = (point: Point): boolean => point.inside !== undefined || statusOf(point) === "skipped";

function listSubtests(points: Point[], file: TapProcess["file"], outer: string[] = []): Reported[] {
  return points.filter(isSubtest).flatMap((point) => {
    const names = [...outer, point.result.name];
    const message = describeFailures([point]) || undefined;
    return [...listSubtests(point.inside ?? [], file, names), { file, names, status: statusOf(point), message }];
  });
}

/**
 * The tests of one file that tap ran. A subtest is a test. An assertion is not, since its name often holds a value that
 * changes from run to run. The assertions outside any subtest count as one test, the file's.
 */
export function parseTapFile(text: string, { file, failed, errors }: TapProcess): Reported[] {
  const events = Parser.parse(text);
  const points = readPoints(events);
  const subtests = listSubtests(points, file);
  const loose = points.filter((point) => !isSubtest(point));
  const message = describeFailures(loose) || undefined;
  const own: Reported = { file, names: [], status: message ? "failed" : "passed", message };
  const tests = loose.length > 0 ? [own, ...subtests] : subtests;

  const isCutShort = !events.some(([type]) => type === "plan");
  if (!isCutShort && (!failed || tests.some(({ status }) => status === "failed"))) return tests;
  const output = errors || text.slice(-4000) || NO_OUTPUT;
  return [{ file, names: [], status: "failed", load: true, message: output }, ...subtests];
}
