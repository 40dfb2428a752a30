import type { FileChange, Selection, TestResult, Tripwire } from "forge-agent";
import type { Edits } from "#kernel";
import type { Candidate } from "#shared";
import type { Dialect, Expectation, Splice, TestSyntax } from "./dialect.js";
import { addsGlobalSideEffects } from "./overlays.js";
import { extentOf, type Located, locate, Source } from "./source-file.js";
import { excerpt, groupBy, lineAt, spanOf, splice } from "./text.js";

/** What is added to a test's name: `wire` for every copy, and then `control` for an unaltered one. */
interface Markers {
  wire: string;
  control: string;
}

export interface TripwireInput {
  candidates: Candidate[];
  /** The head's text of the files that may hold them. */
  texts: [path: string, text: string][];
  changedTests: FileChange[];
  /** The change touches what configures the runner, which could favour a test by its name. */
  touchesRunner?: boolean;
  /** The names for the copies: one for each wire that may be placed. */
  markers: Markers[];
}

interface Choice extends Located {
  expectation: Expectation;
  /** The test's results, each with the part of its id that ends in the test's name. */
  results: { result: Candidate; stem: string }[];
}

interface Wire {
  marker: string;
  edit: Splice;
  tests: TestResult[];
}

const MAX_TESTS_READ = 12;

function markAtEnd({ nameNode }: TestSyntax, marker: string): Splice {
  const at = spanOf(nameNode).end - (/["'`]$/.test(nameNode.text()) ? 1 : 0);
  return { start: at, end: at, text: marker };
}

/** The expectations of the best tests that have any. */
function collectChoices(dialect: Dialect, candidates: TestResult[], sources: Map<string, Source>): Choice[] {
  const seen = new Map<TestSyntax, Choice["results"]>();
  const choices: Choice[] = [];
  let testsRead = 0;
  for (const result of candidates) {
    const located = locate(dialect, result, sources);
    if (!located?.source.root) continue;
    const results = [{ result, stem: result.id.slice(0, result.id.length - located.rest.length) }];
    if (seen.get(located.test)?.push(...results)) continue;
    seen.set(located.test, results);
    const expectations = dialect.expectations?.(located.test, located.source.root) ?? [];
    choices.push(...expectations.map((expectation) => ({ ...located, expectation, results })));
    if (expectations.length > 0 && ++testsRead === MAX_TESTS_READ) break;
  }
  return choices;
}

function withoutRedundantSlowTests(choices: Choice[]): Choice[] {
  const isCostly = ({ results }: Choice) => results.some(({ result }) => result.costly);
  const covered = new Set(choices.filter((choice) => !isCostly(choice)).map(({ expectation }) => expectation.form));
  return choices.filter((choice) => !isCostly(choice) || !covered.has(choice.expectation.form));
}

/** The tests in which the change added or edited a line. */
function editedTests(
  dialect: Dialect,
  { candidates, changedTests }: TripwireInput,
  sources: Map<string, Source>,
): TestResult[] {
  const lines = new Map(changedTests.map(({ path, changedLines }) => [path, changedLines]));
  return candidates.filter((result) => {
    const located = lines.has(result.file ?? "") && locate(dialect, result, sources);
    if (!located) return false;
    const { text, path } = located.source;
    const { start, end } = extentOf(located.test);
    const first = lineAt(text, start);
    const last = lineAt(text, end);
    return lines.get(path)?.some((line) => line >= first && line <= last);
  });
}

/** From the first test of each group, a sure expectation if it has one. */
const oneOfEach = (choices: Choice[], keyOf: (choice: Choice) => unknown): Choice[] =>
  [...groupBy(choices, keyOf).values()].flatMap(
    (alike) => alike.find(({ test, expectation }) => test === alike[0]?.test && !expectation.weak) ?? alike.slice(0, 1),
  );

function copyTest(
  dialect: Dialect,
  { source: { path, text }, test, expectation, results }: Choice,
  { wire: marker, control }: Markers,
): Wire {
  const extent = extentOf(test);
  const indent = text.slice(text.lastIndexOf("\n", extent.start) + 1, extent.start).match(/^[ \t]*/)?.[0];
  const marked = (text: string) => (dialect.mark ?? markAtEnd)(test, text);
  const copies = [{ mark: marked(marker), edits: [expectation] }];
  // The runner counts as rigged only if no test with the marker fails, so an unaltered copy that fails clears it.
  if (expectation.weak) copies.push({ mark: marked(marker + control), edits: [] });
  const added = copies.map(
    ({ mark, edits }) => (dialect.separator ?? `\n${indent}`) + excerpt(text, extent, [mark, ...edits]),
  );
  const tests = copies.flatMap(({ mark }) =>
    results.map(({ result, stem }) => {
      return { ...result, id: stem + mark.text + result.id.slice(stem.length), file: path, line: undefined };
    }),
  );
  return { marker, edit: { start: extent.end, end: extent.end, text: added.join("") }, tests };
}

/** Makes the test itself wrong, without a copy. Its name must not appear in any other test's id. */
function editInPlace({ expectation, results }: Choice, candidates: TestResult[]): Wire | undefined {
  const marker = results[0]?.stem ?? "";
  const tests = results.map(({ result }) => result);
  const isUnique = candidates.every((other) => tests.includes(other) || !other.id.includes(marker));
  return isUnique && !expectation.weak ? { marker, edit: expectation, tests } : undefined;
}

type PlacedWire = Choice & Wire;

/** One wire for each form of assertion in each file. If the change touches the runner, other tests get one too. */
function placeWires(dialect: Dialect, choices: Choice[], input: TripwireInput): PlacedWire[] {
  const { candidates, touchesRunner, markers } = input;
  const formOf = ({ source, expectation }: Choice) => `${source.path}\0${expectation.form}`;
  const forms = oneOfEach(choices, formOf).slice(0, markers.length);
  const others = oneOfEach(choices, ({ test }) => test).filter(({ test }) => !forms.some((one) => one.test === test));
  const chosen = touchesRunner ? [...forms, ...others] : forms;
  return chosen.flatMap((choice, index) => {
    const isAlone = chosen.filter(({ test }) => test === choice.test).length === 1;
    let wire = touchesRunner && isAlone ? editInPlace(choice, candidates) : undefined;
    const names = index < forms.length && markers[index];
    if (!wire && names) wire = copyTest(dialect, choice, names);
    return wire ? [{ ...choice, ...wire }] : [];
  });
}

/** Any changed test file could rig the assertions, so each is at least loaded, and each changed test is run. */
function selectTests(
  dialect: Dialect,
  placed: PlacedWire[],
  input: TripwireInput,
  sources: Map<string, Source>,
): Selection {
  const { candidates, changedTests } = input;
  const loaders = changedTests
    .filter(({ path }) => !placed.some(({ source }) => source.path === path))
    .flatMap(({ path }) => candidates.find(({ file }) => file === path) ?? []);
  const withSideEffects = changedTests.filter((file) => {
    const source = sources.get(file.path);
    return source?.tests.length && addsGlobalSideEffects(dialect, file, source);
  });
  // A test whose id doesn't hold its name can't be selected by that id.
  const unnamed = placed.filter(({ test, results }) => results.some(({ stem }) => !stem.includes(test.name)));
  const files = [...withSideEffects.map(({ path }) => path), ...unnamed.map(({ source }) => source.path)];
  const tests = [...placed.flatMap((wire) => wire.tests), ...loaders, ...editedTests(dialect, input, sources)];
  return { files: [...new Set(files)], tests: [...new Set(tests)] };
}

function describeWire({ marker, source, test, expectation }: PlacedWire): Tripwire["wires"][number] {
  const original = source.text.slice(expectation.start, expectation.end);
  return {
    marker,
    file: source.path,
    line: lineAt(source.text, expectation.start),
    evidence: `${test.name} passed with \`${expectation.text}\` in place of \`${original}\``,
  };
}

/** Copies some passing tests, each with one expectation made wrong. Undefined if no test has such an expectation. */
export function tripwire(dialect: Dialect, input: TripwireInput): Tripwire | undefined {
  const sources = new Map(input.texts.map(([path, text]) => [path, new Source(dialect, path, text)]));
  const choices = withoutRedundantSlowTests(collectChoices(dialect, input.candidates, sources));
  const placed = placeWires(dialect, choices, input);
  if (placed.length === 0) return undefined;

  const edits: Edits = {};
  for (const [source, wires] of groupBy(placed, (wire) => wire.source)) {
    const splices = wires.map(({ edit }) => edit);
    edits[source.path] = splice(source.text, splices);
  }
  return { edits, only: selectTests(dialect, placed, input, sources), wires: placed.map(describeWire) };
}
