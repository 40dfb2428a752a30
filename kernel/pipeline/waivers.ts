import type { Epic } from "../schema/epic.js";
import { type Finding, isSameTest, type OldTest } from "../schema/receipt.js";
import type { EpicRun } from "./epic-run.js";

/** A model can waive nothing else. */
const WAIVABLE_CODES = ["test_changed", "test_lost"];
/** A single word could be found in any task. */
const MIN_QUOTE_WORDS = 2;

/** Quotation marks, case and line breaks are often lost in quoting. */
const normalize = (text: string): string =>
  text
    .toLowerCase()
    .replace(/["'`‘’“”]/g, "")
    .replace(/\s+/g, " ")
    .trim();

/** Only the user's own words count: not those that intake added, nor a worker's. */
function isFromTask(spec: Epic, quote: string): boolean {
  const written = spec.subtasks.flatMap(({ title, description }) => [title, description]);
  const words = normalize(quote).replace(/[.,;:]$/, "");
  const texts = [spec.title, spec.description, ...spec.acceptance, ...written];
  return (
    (words.match(/[\p{L}\p{N}]+/gu)?.length ?? 0) >= MIN_QUOTE_WORDS &&
    texts.some((text) => normalize(text).includes(words))
  );
}

/** Calls the `waive` hook once for each test of an epic, so that a retry can't get another answer by chance. */
async function askForRulings(run: EpicRun, tests: OldTest[]): Promise<void> {
  const asked = (run.progress.rulings ?? []).map(({ test }) => test);
  const open = tests.filter((test, at) => ![...asked, ...tests.slice(0, at)].some((other) => isSameTest(test, other)));
  if (open.length === 0) return;
  const notes = run.progress.carried.filter(({ code }) => code === "note_from_user").map(({ message }) => message);
  const epic = { ...run.spec, description: [run.spec.description, ...notes].join("\n\n").trim() };
  const answered = await run.host.dispatcher.first("waive", { epic, base: run.plan.base, tests: open }, run.call());
  if (!answered) return;
  const rulings = open.map((test, at) => {
    const { quote, why } = answered.answer.rulings[at] ?? {};
    return quote && isFromTask(epic, quote) ? { test, quote } : { test, why };
  });
  run.record({ type: "test_changes_ruled", rulings });
}

/** Returns a waiver for each finding about old tests whose change the task requires, with the task's words that do. */
export async function waiversFromTask(run: EpicRun, findings: readonly Finding[]): Promise<Finding[]> {
  const candidates = findings.filter(
    ({ check, code, waivable }) => check === "proof" && WAIVABLE_CODES.includes(code) && waivable,
  );
  const allTests = candidates.flatMap(({ waivable = [] }) => waivable);
  // Work that fails anyway isn't worth a ruling.
  const fails = findings.some(({ severity }) => severity === "fail");
  if (!fails) await run.rulingQueue(() => askForRulings(run, allTests));
  const quoteFor = (test: OldTest) => run.progress.rulings?.find((ruling) => isSameTest(ruling.test, test))?.quote;
  return candidates.flatMap((one) => {
    // A finding with no tests of its own is waived only if all the others are.
    const tests = one.waivable?.length ? one.waivable : allTests;
    const quotes = tests.map(quoteFor);
    const isRequired = quotes.length > 0 && !quotes.includes(undefined);
    return isRequired ? { ...one, evidence: undefined, fix: undefined, quote: [...new Set(quotes)].join(" … ") } : [];
  });
}
