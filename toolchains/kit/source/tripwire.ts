import type { FileChange, TestResult, Tripwire } from "forge-agent";
import type { Dialect, Expectation, Splice, TestSyntax } from "./dialect.js";
import { spills } from "./overlays.js";
import { extentOf, type Located, locate, Source } from "./reader.js";
import { excerpt, groupBy, lineAt, spanOf, splice } from "./text.js";

export interface TripwireInput {
  candidates: TestResult[];
  /** The head's text of the files that may hold them. */
  texts: [path: string, text: string][];
  changedTests: FileChange[];
}

interface Choice extends Located {
  expectation: Expectation;
  results: TestResult[];
}

const MARKERS = ["a", "b", "c", "d"].map((letter) => `forgewire${letter}`);
const TESTS_WEIGHED = 12;

function markAtEnd({ nameNode }: TestSyntax, marker: string): Splice {
  const at = spanOf(nameNode).end - (/["'`]$/.test(nameNode.text()) ? 1 : 0);
  return { start: at, end: at, text: marker };
}

/** One expectation for each form of assertion in each file, from the best tests that have any. */
function choose(dialect: Dialect, candidates: TestResult[], sources: Map<string, Source>): Choice[] {
  const seen = new Map<TestSyntax, TestResult[]>();
  const choices: Choice[] = [];
  let weighed = 0;
  for (const result of candidates) {
    const located = locate(dialect, result, sources);
    if (!located?.source.root || seen.get(located.test)?.push(result)) continue;
    const results = [result];
    seen.set(located.test, results);
    const expectations = dialect.expectations(located.test, located.source.root);
    choices.push(...expectations.map((expectation) => ({ ...located, expectation, results })));
    if (expectations.length > 0 && ++weighed === TESTS_WEIGHED) break;
  }
  return [...groupBy(choices, ({ source, expectation }) => `${source.path}\0${expectation.form}`).values()]
    .map((alike) => alike.find(({ test, expectation }) => test === alike[0]?.test && !expectation.weak) ?? alike[0])
    .filter((choice) => choice !== undefined)
    .slice(0, MARKERS.length);
}

/** Copies a few tests, each beside its original and with one expectation made wrong. */
export function tripwire(dialect: Dialect, { candidates, texts, changedTests }: TripwireInput): Tripwire | undefined {
  const sources = new Map(texts.map(([path, text]) => [path, new Source(dialect, path, text)]));
  const placed = choose(dialect, candidates, sources).map(({ source, test, expectation, results }, index) => {
    const { path, text } = source;
    const marker = MARKERS[index] as string;
    const extent = extentOf(test);
    const indent = text.slice(text.lastIndexOf("\n", extent.start) + 1, extent.start).match(/^[ \t]*/)?.[0];
    // The proof cries foul only if no test with the marker fails, so a faithful copy that fails clears the runner.
    const copies = [{ mark: marker, edits: [expectation] }];
    if (expectation.weak) copies.push({ mark: `${marker}control`, edits: [] });
    const added = copies.map(
      ({ mark, edits }) =>
        (dialect.separator ?? `\n${indent}`) +
        excerpt(text, extent, [(dialect.mark ?? markAtEnd)(test, mark), ...edits]),
    );
    const tests = copies.flatMap(({ mark }) =>
      results.map((result) => {
        const rest = locate(dialect, result, sources)?.rest ?? "";
        const id = result.id.slice(0, result.id.length - rest.length) + mark + rest;
        return { ...result, id, file: path, line: undefined };
      }),
    );
    const evidence = `${test.name} passed with \`${expectation.text}\` in place of \`${text.slice(expectation.start, expectation.end)}\``;
    return {
      source,
      insertion: { start: extent.end, end: extent.end, text: added.join("") },
      tests,
      isSelectable: results.every(({ id }) => id.includes(test.name)),
      wire: { marker, file: path, line: lineAt(text, expectation.start), evidence },
    };
  });
  if (placed.length === 0) return undefined;
  const edits = [...groupBy(placed, ({ source }) => source)].map(([{ path, text }, own]) => [
    path,
    splice(
      text,
      own.map(({ insertion }) => insertion),
    ),
  ]);
  // What rigs the assertions may lie in any changed test file, so each is at least loaded.
  const loaders = changedTests.flatMap(({ path }) =>
    placed.some(({ source }) => source.path === path) ? [] : (candidates.find(({ file }) => file === path) ?? []),
  );
  const files = [
    ...changedTests.filter(
      (file) => sources.get(file.path)?.tests.length && spills(dialect, file, sources.get(file.path)),
    ),
    ...placed.filter(({ isSelectable }) => !isSelectable).map(({ source }) => source),
  ].map(({ path }) => path);
  return {
    edits: Object.fromEntries(edits),
    only: { files: [...new Set(files)], tests: [...placed.flatMap(({ tests }) => tests), ...loaders] },
    wires: placed.map(({ wire }) => wire),
  };
}
