import type { FindingInput } from "forge-agent";
import { kindOf, type SgNode, type TestCase } from "#syntax";
import { ASSERTS, AssertionScan, SELF_COMPARISON } from "./assertions/assertion-scan.js";
import { isClearlyLive } from "./assertions/fast-path.js";
import { statementsOf } from "./syntax/expressions.js";
import { CLASSES } from "./syntax/grammar.js";
import { idiom } from "./syntax/idioms.js";
import { onNewCode, type Suspect, suspectAt } from "./syntax/new-code.js";
import type { Routine } from "./syntax/routine.js";
import { type Source, sourceOf, textBefore } from "./syntax/source.js";

interface Vacuous extends Suspect {
  /** It may be meant as it is, so it is for review only if no better test comes with the change. */
  isWeak?: boolean;
}

interface Evidence {
  hasLiveTest: boolean;
  changesProduct: boolean;
}

const EXPECTS_FAILURE = idiom("expectsFailure");
const SKIPPED = idiom("skipMark", /^\w+\.skip\b/m);
const SKIPS_AT_ONCE = idiom("skipCall");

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
    return isNew() ? { ...skipped, isWeak: true } : undefined;
  }
  if (EXPECTS_FAILURE.test(marks)) return "live";
  // Most tests assert by themselves, and then the file's helpers need not be known.
  if (new AssertionScan(body, () => false).isLive) return "live";
  const { isLive, dead, runsCode } = new AssertionScan(body, isHelper);
  if (isLive) return "live";
  if (dead) {
    // The type checker is what such a test is for.
    if (text.includes("@ts-expect-error")) return undefined;
    // Tests of equality, caching and determinism compare a value with itself on purpose.
    const isWeak = dead.why === SELF_COMPARISON;
    const message = `can't fail: its assertion ${dead.why}. Assert the expected result.`;
    return { ...report(dead.node, isWeak ? "note" : "review", message), isWeak };
  }
  if (!runsCode)
    return report(node, hasSetUp(node) ? "note" : "review", "is empty, so it can't fail. Assert the expected result.");
  if (!isNew()) return undefined;
  return report(node, "note", "asserts nothing, so only a crash can fail it. Assert the expected result.");
}

/** Whether work is done before the body: by a fixture, or by an annotation on the class, as in Spring. */
function hasSetUp(test: SgNode): boolean {
  const takesFixture = /\(\s*(?!self\))\w.*\):/.test(test.text().split("\n")[0] ?? "");
  return takesFixture || test.ancestors().some((one) => CLASSES.has(kindOf(one)) && one.text().startsWith("@"));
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
  return { suspects, extra: { hasLiveTest, changesProduct: source.hasProduct } };
}, judge);

function judge(suspects: Vacuous[], evidence: Map<string, Evidence>): FindingInput[] {
  const files = [...evidence.values()];
  const isUnproven = files.some((one) => one.changesProduct) && !files.some((one) => one.hasLiveTest);
  return suspects.map(({ finding, isWeak }) => (isWeak && isUnproven ? { ...finding, severity: "review" } : finding));
}
