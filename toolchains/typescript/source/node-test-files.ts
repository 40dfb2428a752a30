import type { TestResult, Tree } from "forge-agent";
import { lineOf, nodesOf, parse } from "forge-agent/kit";
import { SEPARATOR } from "../results.js";
import { chainOf, testsOf } from "./tests.js";

/**
 * node:test reports a file that declares no test as one that passed. That is true of a script of plain assertions, and
 * false of an empty file, or of one that left before its tests ran.
 */
export function isPlainScript(path: string, text: string | null): boolean {
  const root = parse(path, text ?? "");
  if (!root) return false;
  const modules = nodesOf(root, "string_fragment").map((node) => node.text());
  const calls = nodesOf(root, "call_expression").map((call) => chainOf(call.field("function")));
  const asserts = modules.some((name) => /^((node:)?assert(\/strict)?|chai)$/.test(name));
  const acts = calls.some(([name]) => name !== "require");
  return asserts && acts && !modules.includes("node:test");
}

/** The tests that a file declares and never reported, as failures. */
function unreportedTests(file: string, text: string | null, results: TestResult[]): TestResult[] {
  const root = parse(file, text ?? "");
  const ids = results.filter((result) => result.file === file).map(({ id }) => id);
  return (root ? testsOf(root) : [])
    .filter(({ pattern }) => !ids.some((id) => pattern.test(id)))
    .map(({ scope, name, node }) => ({
      id: [file, ...scope, name].join(SEPARATOR),
      status: "failed",
      file,
      line: lineOf(node),
      message: "The process exited before this test ended. Remove the call of process.exit.",
    }));
}

/** Corrects node:test's results for whole files. `left` are the files whose process called `process.exit(0)`. */
export async function correctFileResults(
  tree: Tree,
  results: TestResult[],
  left: string[],
): Promise<{ kept: TestResult[]; unfinished: TestResult[] }> {
  const bare = results.filter(({ id, file, status }) => id === file && status === "passed");
  const [bareTexts, leftTexts] = await Promise.all([tree.readAll(bare.map(({ id }) => id)), tree.readAll(left)]);
  const withoutTests = new Set(
    bare.filter(({ id }, index) => left.includes(id) || !isPlainScript(id, bareTexts[index] ?? null)),
  );
  return {
    kept: results.filter((test) => !withoutTests.has(test)),
    unfinished: left.flatMap((file, index) => unreportedTests(file, leftTexts[index] ?? null, results)),
  };
}
