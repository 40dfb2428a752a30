import type { FileChange, TestResult } from "forge-agent";
import type { TestSpan } from "#shared";
import type { Dialect } from "./dialect.js";
import { extentOf, locate, sidesOf } from "./source-file.js";

export function locateTests(
  dialect: Dialect,
  { files, side, tests }: { files: FileChange[]; side: "base" | "head"; tests: TestResult[] },
): Record<string, TestSpan> {
  const sources = sidesOf(dialect, files)[side === "base" ? "before" : "after"];
  const spans = tests.flatMap((result) => {
    const found = locate(dialect, result, sources);
    return found ? [[result.id, { file: found.source.path, ...extentOf(found.test) }]] : [];
  });
  return Object.fromEntries(spans);
}
