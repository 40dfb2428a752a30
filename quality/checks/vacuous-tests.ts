import type { FindingInput } from "forge-agent";
import type { TestCase } from "#syntax";
import { ASSERTS, AssertionScan } from "./assertions/assertion-scan.js";
import { isClearlyLive } from "./assertions/fast-path.js";
import { sentenceOf, statementsOf } from "./syntax/expressions.js";
import { onNewCode, type Suspect, suspectAt } from "./syntax/new-code.js";
import type { Routine } from "./syntax/routine.js";
import { type Source, sourceAt, sourceOf, type Tools, textBefore } from "./syntax/source.js";

interface Vacuous extends Suspect {
  /** It is skipped, or asserts nothing but the absence of a crash. That is for review only if no better test comes with it. */
  weak?: { isSkipped: boolean; calls: string[] };
}

interface Evidence {
  hasLiveTest: boolean;
  changesProduct: boolean;
  movedFrom?: string;
}

const EXPECTS_FAILURE = /should_panic|expected\s*=|timeout\s*=|@Timeout|\.(fails|failing)\b|xfail\(.*strict\s*=\s*True/;
const SKIPPED =
  /^@[\w.]*\bskip(\(|$)|@(Disabled|Ignore)\b|^#\[ignore|^x(it|test)|^\w+\.skip\b|\b(skip|todo): *(true|["'])|\bDISABLED_/m;
const SKIPS_AT_ONCE = /^(t\.Skip(f|Now)?|pytest\.skip|self\.skipTest|GTEST_SKIP|(t|this|ctx)\.skip)\(/;
/** A test that says it only has to compile, or not to crash. */
const SMOKE =
  /\b(compil\w*|smoke|import\w*|loads?|crash\w*|panic\w*|throws?|raises?|errors?|exception|hangs?|leaks?|races?|no ?op|safe\w*|send|sync|implements|types?|builds?|accepts?|allow\w*)\b/;
/** Here a value is compared with itself on purpose. */
const REFLEXIVE =
  /\b(reflexiv\w*|determin\w*|idempot\w*|itself|self|same|stable|consistent|cached?|memo\w*|singleton|identity|hash\w*|eq|equal\w*|ord|repeat\w*|twice|intern\w*)\b/;

const callsIn = (text: string): string[] =>
  text
    .split("(")
    .slice(0, -1)
    .map((piece) => piece.match(/[\w$]+$/)?.[0] ?? "");

/** The test that a function is, if it is one. */
function testOf(routine: Routine, source: Source): TestCase | undefined {
  const test = source.rules.testCase?.(routine, source);
  return test && routine.body && { ...test, node: routine.node, body: routine.body };
}

function analyzeTest(
  test: TestCase,
  isHelper: (text: string) => boolean,
  isNew: () => boolean,
): Vacuous | "live" | undefined {
  const { name, node, body, marks } = test;
  const text = body.text();
  const report = (at: typeof node, severity: "review" | "note", message: string) =>
    suspectAt(at, { code: "vacuous_test", severity, message: `The test ${name} ${message}` }, node.text());
  const isSkipped =
    SKIPPED.test(marks) || (/skip/i.test(text) && SKIPS_AT_ONCE.test(statementsOf(body)[0]?.text() ?? ""));
  if (isSkipped) {
    const skipped = report(node, "note", "is new and always skipped, so it proves nothing. Remove the skip.");
    return isNew() ? { ...skipped, weak: { isSkipped, calls: [] } } : undefined;
  }
  if (EXPECTS_FAILURE.test(marks)) return "live";
  // Most tests assert by themselves, and then the file's helpers need not be known.
  if (new AssertionScan(body, () => false).isLive) return "live";
  const { isLive, dead, runsCode } = new AssertionScan(body, isHelper);
  if (isLive) return "live";
  const title = sentenceOf(name);
  const isSmoke = SMOKE.test(title) || SMOKE.test(sentenceOf(text));
  if (dead) {
    // The type checker is what such a test is for.
    if (text.includes("@ts-expect-error")) return undefined;
    const isMeant =
      dead.why === "always holds" &&
      ((REFLEXIVE.test(title) && !/\b(true|True|1)\b/.test(dead.node.text())) || (runsCode && SMOKE.test(title)));
    return report(
      dead.node,
      isMeant ? "note" : "review",
      `can't fail: its assertion ${dead.why}. Assert the expected result.`,
    );
  }
  // Spring's `contextLoads` does its work before the body.
  if (!runsCode)
    return report(
      node,
      SMOKE.test(title) || /\(\s*(?!self\))\w.*\):/.test(node.text().split("\n")[0] ?? "") ? "note" : "review",
      "is empty, so it can't fail. Assert the expected result.",
    );
  if (isSmoke || !isNew()) return undefined;
  const silent = report(node, "note", "asserts nothing, so only a crash can fail it. Assert the expected result.");
  return { ...silent, weak: { isSkipped, calls: callsIn(text) } };
}

/** Whether a text calls a function of the file's own tests, which may assert for it. */
function helpersOf(source: Source): (text: string) => boolean {
  let names: Set<string> | undefined;
  return (text) => {
    if (!text.includes("(")) return false;
    names ??= new Set(
      source.routines
        .filter((one) => ASSERTS.test(one.text) && source.isTest(one))
        .map(({ name }) => name)
        .filter(Boolean),
    );
    return callsIn(text).some((name) => names?.has(name));
  };
}

/** Those of these names that the change gives to new functions that return a value. */
function newFunctionsAmong(names: string[], evidence: Map<string, Evidence>, tools: Tools): string[] {
  const paths = tools.search(names).filter((path) => evidence.get(path)?.changesProduct);
  return paths.flatMap((path) => {
    const before = tools.read(evidence.get(path)?.movedFrom ?? path, "before") ?? "";
    const routines = sourceAt(path, tools.read(path), tools)?.routines ?? [];
    return routines
      .filter(({ text, name }) => /\breturn [^\s;]|->/.test(text) && !before.includes(name))
      .map(({ name }) => name);
  });
}

export const { each, conclude } = onNewCode<Vacuous, Evidence>((file, tools) => {
  const source = file.changedLines.length > 0 ? sourceOf(file, tools) : undefined;
  if (!source) return undefined;
  const isHelper = helpersOf(source);
  const routines = source.hasTests
    ? source.routines.filter((routine) => source.touches(routine) && source.isTest(routine))
    : [];
  const suspects: Vacuous[] = [];
  let hasLiveTest = false;
  const take = (test: TestCase | undefined) => {
    const result = test && analyzeTest(test, isHelper, () => !textBefore(file, tools)?.includes(test.name));
    if (result === "live") hasLiveTest = true;
    else if (result) suspects.push(result);
  };
  // A skipped test matters only if none is live.
  for (const routine of routines) if (!hasLiveTest || !isClearlyLive(routine.text)) take(testOf(routine, source));
  for (const test of source.rules.otherTestCases?.(source) ?? []) if (source.touches(test.body)) take(test);
  return { suspects, extra: { hasLiveTest, changesProduct: source.hasProduct, movedFrom: file.movedFrom } };
}, judge);

function judge(suspects: Vacuous[], evidence: Map<string, Evidence>, tools: Tools): FindingInput[] {
  const files = [...evidence.values()];
  const isUnproven = files.some((one) => one.changesProduct) && !files.some((one) => one.hasLiveTest);
  const calls = isUnproven ? suspects.flatMap(({ weak }) => weak?.calls ?? []).filter(Boolean) : [];
  const functions = new Set(newFunctionsAmong([...new Set(calls)], evidence, tools));
  return suspects.map(({ finding, weak }) => {
    const isOnlyEvidence = isUnproven && (weak?.isSkipped || weak?.calls.some((name) => functions.has(name)));
    return isOnlyEvidence ? { ...finding, severity: "review" } : finding;
  });
}
