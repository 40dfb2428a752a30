import type { Finding, Receipt } from "forge-agent";
import type { Criterion } from "#kernel";
import { someOf } from "./plain-text.js";

const EVIDENCE_LINES = 8;
const RANGES_LISTED = 20;
const FILES_LISTED = 10;

/** Formats a finding's location as `file:line`. Returns "" if it has no file. */
export const formatLocation = ({ file, line }: Finding): string => (file ? `${file}${line ? `:${line}` : ""}` : "");

const some = (ids: readonly string[]) => someOf(ids, 3);

const waived = (waiver: Finding): string => `${waiver.code} ${waiver.test ?? formatLocation(waiver)}`.trim();

/** Formats a receipt's test counts: "3 passed, 0 failed, 1 skipped". */
export function formatTestCounts({ tests }: Receipt): string {
  const old = tests.preexisting_failures.length;
  return `${tests.passed} passed, ${tests.failed} failed${old > 0 ? ` (${old} did before)` : ""}, ${tests.skipped} skipped`;
}

/** A receipt's findings in the order to show them. A suite that is partly broken comes first, as it weakens the rest. */
export const orderFindings = ({ findings }: Receipt): Finding[] =>
  findings.toSorted((a, b) => Number(b.code === "partly_broken") - Number(a.code === "partly_broken"));

/** A criterion with no usable test is among what was not checked. */
function describeCriterion({ text, result, tests }: Criterion): [string, string][] {
  const ids = tests.filter((test) => test.result === result).map(({ id }) => id);
  const dropped = tests.filter((test) => test.result === "dropped");
  return [
    [result === "passed" ? "Criterion met" : "Criterion failed", ids.length > 0 ? `${text} (${some(ids)})` : ""],
    ...dropped.map(({ id, why }): [string, string] => ["Held-out test dropped", `${id} (${why})`]),
  ];
}

function describeRecipe({
  path,
  recipe,
  overridden: { setup, build, test },
}: Receipt["parts"][number]): [string, string] {
  const commands = Object.entries({ setup, build, test }).flatMap(([step, command]) =>
    command ? `${step}: ${command}` : [],
  );
  return [path === "." ? "Recipe" : `Recipe for ${path}`, recipe ? `from ${recipe} (${commands.join("; ")})` : ""];
}

/** Formats ranges of lines: "3, 7-9". */
export const formatLineRanges = (ranges: readonly [number, number][]): string =>
  someOf(
    ranges.map(([from, to]) => (from === to ? `${from}` : `${from}-${to}`)),
    RANGES_LISTED,
  );

/** Lists the changed lines that no passing test ran, one file to an item: "src/a.py:3, 7-9". */
export const listUnexecuted = ({ unexecuted = [] }: Receipt): string[] =>
  unexecuted.map(({ file, lines }) => `${file}:${formatLineRanges(lines)}`);

/** Lists what a receipt says besides its findings, such as flaky tests and waivers, as pairs of label and text. */
export function listReceiptFacts(receipt: Receipt): [string, string][] {
  const { tests, criteria = [], waivers, not_checked } = receipt;
  const facts: [string, string][] = [
    ...criteria.flatMap(describeCriterion),
    ...receipt.parts.map(describeRecipe),
    ...receipt.parts.map(({ tools }): [string, string] => ["Version", tools.needs ?? ""]),
    ["Red to green", some(tests.red_to_green)],
    ["Failed before too", some(tests.preexisting_failures)],
    ["Flaky", some(tests.flaky)],
    ["Never ran", someOf(listUnexecuted(receipt), FILES_LISTED)],
    ["Waived by a person", some(waivers.filter(({ quote }) => !quote).map(waived))],
    ...waivers
      .filter(({ quote }) => quote)
      .map((one): [string, string] => ["Required by the task", `${waived(one)}: "${one.quote}"`]),
    ...not_checked.map(({ what, why }): [string, string] => ["Not checked", `${what} (${why})`]),
  ];
  return facts.filter(([, text]) => text);
}

/** Shortens a finding's evidence to its first and last few lines. */
export function excerptEvidence(evidence: string): string {
  const all = evidence.split("\n").filter((line) => line.trim());
  // Warnings come first and in numbers, and would crowd out the cause.
  const withoutWarnings = all.length > EVIDENCE_LINES ? all.filter((line) => !/^(\w+ )?warn(ing)?\b/i.test(line)) : all;
  const lines = (withoutWarnings.length > 0 ? withoutWarnings : all).map((line) => line.slice(0, 200));
  if (lines.length > EVIDENCE_LINES) lines.splice(EVIDENCE_LINES / 2, lines.length - EVIDENCE_LINES, "…");
  return lines.join("\n");
}
