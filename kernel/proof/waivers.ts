import type { TestChanges } from "../contracts/hooks.js";
import type { ProofRequest } from "../contracts/proof.js";
import type { Call } from "../host/dispatcher.js";
import type { Host } from "../host/host.js";
import type { Epic } from "../schema/epic.js";
import type { Recorded } from "../schema/events.js";
import { type Finding, isSameTest, type OldTest, type Receipt, unwaived, withWaivers } from "../schema/receipt.js";
import { prove } from "./prove.js";

export type Ruling = Recorded<"test_changes_ruled">["rulings"][number];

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

const isWaivable = ({ check, code, waivable }: Finding): boolean =>
  check === "proof" && WAIVABLE_CODES.includes(code) && waivable !== undefined;

const testsOf = (findings: readonly Finding[]): OldTest[] =>
  findings.filter(isWaivable).flatMap(({ waivable = [] }) => waivable);

/** Asks the `waive` hook about each changed old test that has no ruling yet. Work that fails anyway gets none. */
export async function askForRulings(
  { dispatcher }: Pick<Host, "dispatcher">,
  { findings, known, ...task }: Omit<TestChanges, "tests"> & { findings: readonly Finding[]; known: Ruling[] },
  call: Call,
): Promise<Ruling[]> {
  const asked = known.map(({ test }) => test);
  const tests = testsOf(findings).filter(
    (test, at, all) => ![...asked, ...all.slice(0, at)].some((other) => isSameTest(test, other)),
  );
  if (tests.length === 0 || findings.some(({ severity }) => severity === "fail")) return [];
  const answered = await dispatcher.first("waive", { ...task, tests }, call);
  if (!answered) return [];
  return tests.map((test, at) => {
    const { quote, criterion, why } = answered.answer.rulings[at] ?? {};
    return quote && isFromTask(task.epic, quote) ? { test, quote, criterion } : { test, why };
  });
}

/** Returns a waiver for each finding about old tests whose change the task requires, with the task's words that do. */
export function findWaivers(findings: readonly Finding[], rulings: readonly Ruling[]): Finding[] {
  const quoteFor = (test: OldTest) => rulings.find((ruling) => isSameTest(ruling.test, test))?.quote;
  return findings.filter(isWaivable).flatMap((one) => {
    // A finding with no tests of its own is waived only if all the others are.
    const quotes = (one.waivable?.length ? one.waivable : testsOf(findings)).map(quoteFor);
    const isRequired = quotes.length > 0 && !quotes.includes(undefined);
    return isRequired ? { ...one, evidence: undefined, fix: undefined, quote: [...new Set(quotes)].join(" … ") } : [];
  });
}

/** Whether a held-out test shows the behaviour that takes the place of what an old test expected. */
function isExamined({ criteria = [] }: Receipt, { test, criterion }: Ruling): boolean {
  // A removed test's subject is gone, which no test can show in a compiled language.
  if (test.removed) return true;
  const named = criteria.filter(({ text }) => text === criterion);
  return (named.length > 0 ? named : criteria).some(({ tests }) =>
    tests.some(({ result, red_on_base }) => red_on_base && result !== "dropped"),
  );
}

/**
 * Adds the waivers that the rulings give to a whole change's receipt. A rewritten test is the worker's own word, so its
 * waiver also needs held-out tests. If those fail, their finding holds the change.
 */
export function applyRulings(receipt: Receipt, rulings: readonly Ruling[]): Receipt {
  const open = unwaived(receipt.findings, receipt.waivers);
  const waivers = findWaivers(
    open,
    rulings.filter((ruling) => isExamined(receipt, ruling)),
  );
  const stillOpen = unwaived(open, waivers);
  const refused = unwaived(open, findWaivers(open, rulings));
  const findings = receipt.findings.map((one) => {
    if (!stillOpen.includes(one) || refused.includes(one)) return one;
    const message = `${one.message} The task requires that, but no held-out test checked the new behaviour.`;
    return { ...one, message, needs_person: true };
  });
  return withWaivers({ ...receipt, findings }, [...receipt.waivers, ...waivers]);
}

/** Proves a change outside an epic. If it has a task, the changes to old tests that the task requires are waived. */
export async function proveWithRulings(host: Host, request: ProofRequest): Promise<Receipt> {
  const { task, base, signal } = request;
  const receipt = await prove(host, request);
  if (!task) return receipt;
  const criteria = receipt.criteria?.map(({ text }) => text) ?? [];
  const question = { epic: task, criteria, base, findings: receipt.findings, known: [] };
  return applyRulings(receipt, await askForRulings(host, question, { signal }));
}
