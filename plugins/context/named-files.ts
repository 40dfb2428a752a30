import { posix } from "node:path";
import type { CodeGraph } from "forge-agent/api";
import { indexBy } from "#shared";
import { findLanguage } from "#syntax";

/** What is written as code: `in_backticks`, called(), camelCase or snake_case. */
const identifiersIn = (text: string): string[] =>
  [...text.matchAll(/([\p{L}\p{N}_]+)([(`]?)/gu)].flatMap(([, word = "", mark]) =>
    mark || /[\p{Ll}\d]\p{Lu}|\p{L}_\p{L}/u.test(word) ? word : [],
  );

/**
 * The product's files that a task names: by their path, or by a name that only one file defines. Words that a file
 * merely shares with the task are mostly wrong (see test/bench/context.mjs), so they only confirm a weaker mention.
 */
export function namedFiles(graph: CodeGraph, title: string, description: string): string[] {
  const { code } = graph;
  const text = `${title}\n${description}`;
  const byPathSuffix = indexBy(code, (path) => path.split("/").map((_, at, steps) => steps.slice(at).join("/")));
  const bySymbol = indexBy(code, (path) => [...new Set(graph.outlines.get(path)?.symbols.map(({ name }) => name))]);
  const byFileName = indexBy(code, (path) => {
    const { dir, name } = posix.parse(path);
    const standsForFolder = findLanguage(path)?.folderModules?.includes(name);
    return [(standsForFolder ? posix.basename(dir) : name).toLowerCase()];
  });
  const uniqueMatches = (words: string[], filesFor: (word: string) => string[]) =>
    words.map(filesFor).flatMap((files) => (files.length === 1 ? files : []));

  const paths = text.split(/[^\p{L}\p{N}_./-]+/u).map((word) => word.replace(/^\.\/|\.$/g, ""));
  const weak = [
    ...uniqueMatches(identifiersIn(description), bySymbol),
    ...uniqueMatches(title.toLowerCase().split(/[^\p{L}\p{N}_]+/u), byFileName),
  ];
  const best = weak.length > 0 ? graph.relevantTo(text)[0] : undefined;
  const strong = [...uniqueMatches(paths, byPathSuffix), ...uniqueMatches(identifiersIn(title), bySymbol)];
  return [...new Set([...strong, ...weak.filter((path) => path === best)])];
}
