// Which altered tests a task could waive: a rewritten one must fail on the base's code, and a removed one's subject must be gone.
import type { Examination, Finding, TestResult } from "forge-agent";
import type { OldTest } from "#kernel";
import { byId, changedPaths, type Results } from "#kernel";
import { splice } from "#kit";
import { languageOf } from "#syntax";
import { loadFailureOf } from "./load-failure.js";
import { runOnBase } from "./on-base.js";
import { TestSources, wordsIn } from "./test-sources.js";

/** A finding, and the base's tests behind it. With no tests, nothing can waive it. */
export interface AlteredTests {
  finding: Finding;
  /** What becomes of them as they were written: they fail on the new code, their file doesn't load, or they are gone. */
  how: "failing" | "unloadable" | "lost";
  tests: TestResult[];
}

/** An old test, and the one on the head that takes its place. */
interface Pair {
  old: TestResult;
  now?: TestResult;
}

/** What is known of the tests that a change adds. */
interface Candidates {
  /** Those that are no old test's rewrite yet. */
  unclaimed: Set<TestResult>;
  /** Their results on the base's code. */
  onBase: ReadonlyMap<string, TestResult>;
  /** The words that the changed product files have now. */
  productWords: Set<string>;
  /** The words that the product lost. */
  goneWords: Set<string>;
}

/** Past this many, a person should look in any case. */
const MAX_FINDINGS = 100;
/** The share of their words that a test and its renamed rewrite have in common. */
const MIN_SIMILARITY = 0.6;

const mentionsAny = (text: string | undefined, words: Set<string>): boolean =>
  [...wordsIn(text ?? "")].some((word) => words.has(word));

function similarity(one: string, other: string): number {
  const a = wordsIn(one);
  const b = wordsIn(other);
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size || 1);
}

const callsIn = (text = ""): string[] => text.match(/[\p{L}\p{N}_]+(?=\()/gu) ?? [];
const stringsIn = (text: string): string[] => text.match(/"[^"\n]+"|'[^'\n]+'/g) ?? [];

/** Whether two tests call the same name of the changed product code, or use the same string. */
const sharesSubject = (one: string, other: string, productWords: Set<string>): boolean =>
  callsIn(one).some((name) => productWords.has(name) && callsIn(other).includes(name)) ||
  stringsIn(one).some((text) => stringsIn(other).includes(text));

/** What `before` has more often than `after`. */
function without(before: string[], after: string[]): string[] {
  const spare = [...after];
  return before.filter((item) => {
    const at = spare.indexOf(item);
    if (at >= 0) spare.splice(at, 1);
    return at < 0;
  });
}

const linesIn = (text = ""): string[] => text.split("\n").flatMap((line) => line.trim() || []);

/** Words, numbers and operators. The punctuation of calls, paths and strings is left out, since a formatter changes it. */
const tokensIn = (text = ""): string[] => text.match(/[\p{L}\p{N}_]+|[^\s,.:;()"']/gu) ?? [];

/**
 * After a rename, any rewrite fails on the base, whatever it expects. So it may differ from the old test
 * only in its own name, and in names that the product lost or gained.
 */
function differsOnlyInNames(
  { old, now }: Required<Pair>,
  sources: TestSources,
  { goneWords, newWords }: { goneWords: Set<string>; newWords: Set<string> },
): boolean {
  const [before, after] = [tokensIn(sources.text("base", old.id)), tokensIn(sources.text("head", now.id))];
  const [oldName, newName] = [tokensIn(old.id), tokensIn(now.id)];
  const lost = without(without(before, after), without(oldName, newName));
  const added = without(without(after, before), without(newName, oldName));
  return lost.every((token) => goneWords.has(token)) && added.every((token) => newWords.has(token));
}

/** Whether the old test calls a name that its rewrite doesn't. The name itself may live on, as an alias or in a comment. */
function dropsCall({ old, now }: Required<Pair>, sources: TestSources): boolean {
  const kept = [...callsIn(sources.text("head", now.id)), ...tokensIn(old.id)];
  return callsIn(sources.text("base", old.id)).some((name) => !kept.includes(name));
}

/** The old tests behind a finding that were really altered, each with its rewrite. `unclaimed` loses the new tests that are used. */
function pairsOf(
  { how, tests }: AlteredTests,
  results: Results,
  sources: TestSources,
  { unclaimed, onBase, productWords, goneWords }: Candidates,
): Pair[] {
  if (how === "lost")
    return tests.map((old) => {
      const oldText = sources.text("base", old.id) ?? old.id;
      const score = ({ id }: TestResult) => similarity(oldText, sources.text("head", id) ?? id);
      // "Rejects X" may become "accepts X", with few words in common. It is then red, and about the same thing.
      const isRed = ({ id }: TestResult) => onBase.get(id)?.status === "failed" && !onBase.get(id)?.cause;
      const isInverse = (test: TestResult) =>
        isRed(test) &&
        !mentionsAny(oldText, goneWords) &&
        sharesSubject(oldText, sources.text("head", test.id) ?? "", productWords);
      const [now] = [...unclaimed]
        .filter((test) => test.file === old.file && (score(test) >= MIN_SIMILARITY || isInverse(test)))
        .sort((a, b) => Number(isRed(b)) - Number(isRed(a)) || score(b) - score(a));
      if (now) unclaimed.delete(now);
      return { old, now };
    });
  const onHead = byId(results.head);
  const pairs = tests.map((old) => ({ old, now: onHead.get(results.comparison.successors[old.id] ?? old.id) }));
  if (how === "failing") return pairs;
  const edited = pairs.filter(({ old, now }) => sources.text("base", old.id) !== (now && sources.text("head", now.id)));
  // The cases of a table share one source.
  const bySource = new Map(
    edited.toReversed().map((pair) => [JSON.stringify(sources.span("base", pair.old.id)), pair]),
  );
  return [...bySource.values()].reverse();
}

/** The rewrites that fail on the base's code by their own doing, and so were not merely weakened. */
async function failingOnBase(examination: Examination, pairs: Pair[], sources: TestSources): Promise<Set<Pair>> {
  const rewrites = pairs.filter((pair): pair is Required<Pair> => pair.now?.status === "passed");
  const run = rewrites.length > 0 ? (await runOnBase(examination))?.run : undefined;
  if (!run) return new Set();
  const there = byId(run);
  const failing = rewrites.filter(({ now }) => there.get(now.id)?.status === "failed");
  // A file that doesn't load fails all its tests, the weakened ones too.
  const unloaded = rewrites.filter(({ now }) => !there.has(now.id) && (run.state !== "ran" || loadFailureOf(run, now)));
  const newWords = sources.productWordsOnlyAt("head");
  const needsNewCode = ({ old, now }: Required<Pair>) => {
    const before = wordsIn(sources.text("base", old.id) ?? "");
    return mentionsAny(sources.text("head", now.id), new Set([...newWords].filter((word) => !before.has(word))));
  };
  const uncertain = unloaded.filter((pair) => !needsNewCode(pair));
  const lacksName = ({ now }: Required<Pair>) => there.get(now.id)?.cause === "missing_name";
  const untried = [...failing.filter(lacksName), ...unloaded.filter(needsNewCode)];
  const goneWords = sources.productWordsOnlyAt("base");
  const isMoreThanRename = (pair: Required<Pair>) =>
    (mentionsAny(sources.text("base", pair.old.id), goneWords) || dropsCall(pair, sources)) &&
    !differsOnlyInNames(pair, sources, { goneWords, newWords });
  const suspect = untried.filter(isMoreThanRename);
  return new Set([
    ...failing.filter((pair) => !lacksName(pair)),
    ...untried.filter((pair) => !suspect.includes(pair)),
    ...(await failingAlone(examination, uncertain, sources, { mustRun: false })),
    ...(await failingAlone(examination, suspect, sources, { mustRun: true })),
  ]);
}

/**
 * Puts only these rewrites into the base's own test files, and runs them on the base's code.
 * With `mustRun`, one that fails there only for a missing name doesn't count.
 */
async function failingAlone(
  examination: Examination,
  pairs: Required<Pair>[],
  sources: TestSources,
  { mustRun }: { mustRun: boolean },
): Promise<Pair[]> {
  const { change, toolchain } = examination;
  const grafts = pairs.flatMap((pair) => {
    const span = sources.span("base", pair.old.id);
    const text = sources.text("head", pair.now.id);
    return span && text ? [{ pair, ...span, text }] : [];
  });
  if (grafts.length === 0) return [];
  const files = [...new Set(grafts.map(({ file }) => file))];
  const texts = await change.base.readAll(files);
  const edits = files.map((path, at) => [
    path,
    splice(
      texts[at] ?? "",
      grafts.filter(({ file }) => file === path),
    ),
  ]);
  const isTestData = (path: string) => toolchain.roleOf(path) === "test" && !languageOf(path);
  const restore = change.files.map(({ path }) => path).filter((path) => !isTestData(path));
  const run = await examination.test({ restore, edits: Object.fromEntries(edits), only: { files } });
  const there = byId(run);
  const fails = ({ now }: Required<Pair>) => {
    const result = there.get(now.id);
    if (result) return result.status === "failed" && !(mustRun && result.cause);
    // One that doesn't even compile there uses an interface that only the new code has.
    return !mustRun && (run.state !== "ran" || loadFailureOf(run, now));
  };
  return grafts.map(({ pair }) => pair).filter(fails);
}

/** If a file no longer loads, no run shows whether its helpers or data were weakened, so the task must cover them too. */
function alteredSupport({ change, toolchain }: Examination, { tests }: AlteredTests, sources: TestSources): OldTest[] {
  const testFiles = new Set(tests.map(({ id, file }) => sources.span("base", id)?.file ?? file));
  const linesOf = (side: "base" | "head", path: string) => linesIn(sources.outsideTests(side, path));
  return changedPaths(change, toolchain, "test")
    .filter((path) => change.base.has(path) && (testFiles.has(path) || !sources.holdsTests(path)))
    .filter((path) => {
      const kept = new Set(linesOf("head", path));
      return linesOf("base", path).some((line) => !kept.has(line));
    })
    .map((file) => ({ file }));
}

/** A test whose id holds its expected value gets a new id with each new value. It is not simply absent. */
const withRewrite = ({ finding, how }: AlteredTests, pair?: Pair): Finding =>
  how === "lost" && pair?.now ? { ...finding, message: `${pair.old.id} was rewritten as ${pair.now.id}.` } : finding;

/** The findings, with `waivable` on each whose tests all show the evidence above. */
export async function markWaivable(
  examination: Examination,
  results: Results,
  altered: AlteredTests[],
): Promise<Finding[]> {
  const isWorthTrying = altered.some(({ tests }) => tests.length > 0) && altered.length <= MAX_FINDINGS;
  if (!isWorthTrying || !results.isSound) return altered.map(({ finding }) => finding);
  const sources = await TestSources.read(examination, results.base.tests, results.head.tests);
  const unclaimed = new Set(results.comparison.added);
  const run = unclaimed.size > 0 ? (await runOnBase(examination))?.run : undefined;
  const goneWords = sources.productWordsOnlyAt("base");
  const onBase = run ? byId(run) : new Map<string, TestResult>();
  const added = { unclaimed, onBase, productWords: sources.productWordsAt("head"), goneWords };
  const paired = altered.map((one) => ({ ...one, pairs: pairsOf(one, results, sources, added) }));
  const rewritten = await failingOnBase(
    examination,
    paired.flatMap(({ pairs }) => pairs),
    sources,
  );

  return paired.map((one) => {
    const tests = one.pairs.map((pair): OldTest | undefined => {
      const { id, file, line } = pair.old;
      const test = { id, file: sources.span("base", id)?.file ?? file, line: sources.lineAtBase(id) ?? line };
      if (pair.now && rewritten.has(pair))
        return {
          ...test,
          lost_lines: without(linesIn(sources.text("base", id)), linesIn(sources.text("head", pair.now.id))),
        };
      const isSubjectGone = one.how === "lost" && mentionsAny(sources.text("base", id), goneWords);
      return isSubjectGone ? { ...test, removed: true } : undefined;
    });
    const support = one.how === "unloadable" ? alteredSupport(examination, one, sources) : [];
    const waivable = [...tests, ...support].filter((test) => test !== undefined);
    const isShown = one.tests.length > 0 && !tests.includes(undefined);
    // A file may fail to load only for tests that were removed from it, which have their own findings.
    const hasReason = waivable.length > 0 || paired.some(({ how }) => how === "lost");
    const found = withRewrite(one, one.pairs[0]);
    return isShown && hasReason ? { ...found, waivable } : found;
  });
}
