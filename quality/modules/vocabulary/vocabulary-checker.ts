import type { FindingInput, Plugin } from "forge-agent";
import { indexBy, someOf, wordsOf } from "#shared";
import type { CodeSymbol } from "#syntax";
import { type Graphs, reviewGraphs } from "../graph-review.js";
import type { Family } from "./families.js";
import { type SwitchMatch, switchesOf } from "./switches.js";

/** Members that mark a bound or an absence, and that no switch needs to handle. */
const SENTINELS = ["count", "max", "last", "end", "none", "unknown", "invalid", "unspecified", "undefined"];

const titleOf = ({ owner, members, file }: Family) => `${owner ?? `the family of ${members[0]?.name}`} (${file})`;

const names = (members: readonly CodeSymbol[]) => members.map(({ name }) => name);

function misspelledCases(
  { file, family, typos, unknownLabels }: SwitchMatch,
  earlier: readonly SwitchMatch[],
): FindingInput[] {
  const oldLabels = earlier.flatMap((old) => (old.typos.length > 0 ? old.over.cases.map(({ label }) => label) : []));
  return typos
    .filter(({ label }) => !oldLabels.includes(label))
    .map(({ label, line, meant }) => ({
      code: "case_misspelled",
      severity: unknownLabels === 0 ? "review" : "note",
      message: `The case ${label} is not in ${titleOf(family)}, which has ${meant}. Correct it.`,
      file,
      line,
    }));
}

function missingCases(
  { file, over, family, handled, missed, unknownLabels }: SwitchMatch,
  earlier: readonly SwitchMatch[],
): FindingInput[] {
  const alike = earlier.filter((old) => names(old.handled).some((name) => names(handled).includes(name)));
  const isNeeded = (name: string) => !SENTINELS.includes(wordsOf(name).at(-1) ?? "");
  const needed = names(missed).filter(isNeeded);
  const fresh = needed.filter((name) => !alike.some((old) => !old.over.hasDefault && names(old.missed).includes(name)));
  const wasComplete = alike.some(
    (old) => names(old.handled).join() === names(handled).join() && !names(old.missed).some(isNeeded),
  );
  const coversMost = handled.length >= 2 * needed.length && new Set(over.cases.map(({ line }) => line)).size > 1;
  if (over.hasDefault || unknownLabels > 0 || fresh.length === 0 || !(wasComplete || coversMost)) return [];
  return [
    {
      code: "case_missing",
      severity: wasComplete || !over.isFollowed ? "review" : "note",
      message: `A switch in ${file} has no case for ${someOf(fresh)} of ${titleOf(family)}. Add the case, or a default if nothing is to be done.`,
      file,
      line: over.line,
    },
  ];
}

export function findSwitchProblems({ base, head, changed }: Graphs): FindingInput[] {
  const touched = switchesOf(head, new Set(changed.keys())).filter(
    ({ file, family }) => changed.has(file) || changed.has(family.file),
  );
  if (touched.length === 0) return [];
  const oldPathOf = ({ file }: SwitchMatch) => changed.get(file) ?? file;
  const earlierIn = indexBy(switchesOf(base, new Set(touched.map(oldPathOf))), ({ file }) => [file]);
  return touched.flatMap((match) =>
    (match.typos.length > 0 ? misspelledCases : missingCases)(match, earlierIn(oldPathOf(match))),
  );
}

export default {
  name: "vocabulary-checker",
  apiVersion: 1,
  description: "Finds a switch that a change leaves missing, or misspelling, a member of a family of constants.",
  needs: ["graph"],
  apply: (forge) => reviewGraphs(forge, "vocabulary-checker", findSwitchProblems),
} satisfies Plugin;
