import type { Finding, Receipt } from "forge-agent";
import { someOf } from "./plain-text.js";

const EVIDENCE_LINES = 8;

export const placeOf = ({ file, line }: Finding): string => (file ? `${file}${line ? `:${line}` : ""}` : "");

const some = (ids: readonly string[]) => someOf(ids, 3);

const waived = (waiver: Finding): string => `${waiver.code} ${waiver.test ?? placeOf(waiver)}`.trim();

export function countsOf({ tests }: Receipt): string {
  const old = tests.preexisting_failures.length;
  return `${tests.passed} passed, ${tests.failed} failed${old > 0 ? ` (${old} did before)` : ""}, ${tests.skipped} skipped`;
}

/** What stands beside the verdict, as labelled lines. */
export function factsOf({ tests, waivers, not_checked }: Receipt): [string, string][] {
  const facts: [string, string][] = [
    ["Red to green", some(tests.red_to_green)],
    ["Failed before too", some(tests.preexisting_failures)],
    ["Flaky", some(tests.flaky)],
    ["Waived by a person", some(waivers.filter(({ quote }) => !quote).map(waived))],
    ...waivers
      .filter(({ quote }) => quote)
      .map((one): [string, string] => ["Required by the task", `${waived(one)}: "${one.quote}"`]),
    ...not_checked.map(({ what, why }): [string, string] => ["Not checked", `${what} (${why})`]),
  ];
  return facts.filter(([, text]) => text);
}

/** A runner says most at the start and the end of its output. */
export function excerptOf(evidence: string): string {
  const all = evidence.split("\n").filter((line) => line.trim());
  // Warnings come first and in numbers, and would crowd out the cause.
  const telling = all.length > EVIDENCE_LINES ? all.filter((line) => !/^(\w+ )?warn(ing)?\b/i.test(line)) : all;
  const lines = (telling.length > 0 ? telling : all).map((line) => line.slice(0, 200));
  if (lines.length > EVIDENCE_LINES) lines.splice(EVIDENCE_LINES / 2, lines.length - EVIDENCE_LINES, "…");
  return lines.join("\n");
}
