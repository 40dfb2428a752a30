import { relative, resolve } from "node:path";
import type { Forge } from "forge-agent";
import { type CodeGraph, type Memory, withinTokens } from "forge-agent/api";
import { indexBy, someOf, wordsOf } from "#shared";
import { readHistory } from "../memory/history.js";
import { describeChange } from "../memory/records.js";

const ANSWER_TOKENS = 1500;
const MAX_FILES = 20;
const MAX_COMMITS = 50;
const MANY_DEPENDENTS = 10;
const MANY_FIXES = 3;
const FIX_WORDS = ["fix", "fixes", "fixed", "bug", "revert", "regression"];

const labelledList = (label: string, names: readonly string[]) =>
  names.length > 0 ? [`  ${label}: ${someOf(names, 12)}`] : [];

export function relatedCode(graph: CodeGraph, root: string, target: string): string {
  const path = relative(root, resolve(root, target));
  const neighbours = (file: string) => {
    const users = graph.importersOf(file).filter((other) => !graph.isTest(other));
    return [
      ...labelledList("imports", graph.importsOf(file)),
      ...labelledList("imported by", users),
      ...labelledList("tests", graph.testsImporting([file])),
    ];
  };
  if (graph.outlines.has(path)) {
    const exports = graph.exportsOf(path).map(({ line, signature }) => `  ${line}: ${signature}`);
    return withinTokens([path, ...neighbours(path), ...exports], ANSWER_TOKENS);
  }
  const wanted = target.replaceAll("::", ".");
  const declarations = [...graph.outlines].flatMap(([file, { symbols }]) =>
    symbols
      .filter(({ name, owner }) => name === wanted || `${owner}.${name}` === wanted)
      .map(({ line, signature }) => [`${file}:${line}: ${signature}`, ...neighbours(file)].join("\n")),
  );
  if (declarations.length > 0) return withinTokens(declarations, ANSWER_TOKENS);
  const near = graph.relevantTo(target);
  const advice = near.length > 0 ? `Try one of: ${someOf(near, 5)}.` : "Give a path from the top of the repository.";
  return `No source file or symbol is named ${target}. ${advice}`;
}

export async function assessRisk(
  forge: Forge,
  graph: CodeGraph,
  root: string,
  files: readonly string[],
): Promise<string> {
  const answers: string[] = [];
  for (const file of files.slice(0, MAX_FILES)) {
    const path = relative(root, resolve(root, file));
    answers.push(
      graph.tree.has(path) ? await assessFileRisk(forge, graph, path) : `${file}: no such file in the repository.`,
    );
  }
  if (files.length > MAX_FILES) answers.push(`Only the first ${MAX_FILES} files were checked. Ask again for the rest.`);
  return answers.join("\n");
}

async function assessFileRisk({ repository }: Forge, graph: CodeGraph, path: string): Promise<string> {
  const head = await repository.read.resolveCommit("HEAD");
  const history = head ? await readHistory(repository, head, MAX_COMMITS, [path]) : [];
  const fixes = history.filter(({ title }) => wordsOf(title).some((word) => FIX_WORDS.includes(word)));
  const changing = indexBy(history, ({ files }) => files);
  const changedTogether = [...new Set(history.flatMap(({ files }) => files))].filter(
    (other) => other !== path && graph.tree.has(other) && changing(other).length >= Math.max(2, history.length / 2),
  );
  const dependents = graph.dependentsOf([path]).filter((other) => !graph.isTest(other));
  const role = graph.roleOf(path);
  const isUntested =
    !["test", "runner"].includes(role) &&
    graph.outlines.has(path) &&
    graph.testsThatMayRun([path]).length + graph.scriptedTests.length === 0;
  const reasons = [
    dependents.length >= MANY_DEPENDENTS && `${dependents.length} files depend on it`,
    isUntested && "no test is seen to reach it, so write one first",
    fixes.length >= MANY_FIXES && `${fixes.length} of its last ${history.length} commits were fixes`,
    role === "test" && "changing what an old test expects sends the change to review",
    role === "runner" && "it steers the build or the tests",
  ].filter(Boolean);
  return [
    `${path}: ${["low", "medium"][reasons.length] ?? "high"} risk${reasons.length > 0 ? ` (${reasons.join("; ")})` : ""}`,
    ...labelledList("depended on by", dependents),
    ...labelledList("tests", graph.testsImporting([path])),
    ...labelledList("usually changes with", changedTogether),
  ].join("\n");
}

export function recall(memory: Memory, query: string): string {
  const lines = [
    ...memory.similar(query).map(describeChange),
    ...memory.lessons(query).map(({ text }) => `Lesson: ${text}`),
  ];
  return lines.join("\n") || "No past change is like it.";
}
