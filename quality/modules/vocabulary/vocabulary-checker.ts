import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import type { FindingInput, Plugin } from "forge-agent";
import { type CodeGraph, type CodeSymbol, indexBy, type SwitchOutline, someOf, wordsOf } from "forge-agent/kit";
import { type Family, familiesOf } from "./families.js";
import { type Graphs, reviewGraphs } from "./graph-review.js";

/** Members that mark a bound or an absence, and that no switch needs to handle. */
const SENTINELS = ["count", "max", "last", "end", "none", "unknown", "invalid", "unspecified", "undefined"];

const isText = (label: string) => label.startsWith('"');
const partsOf = (label: string) => label.replaceAll("::", ".").split(".").reverse();
const spellingOf = (label: string) => (isText(label) ? label : (partsOf(label)[0] ?? ""));

function isLabelOf(label: string, { name, value, owner }: CodeSymbol): boolean {
  if (isText(label)) return label === value;
  const [last, qualifier = ""] = partsOf(label);
  const namesAType = qualifier !== "Self" && qualifier.slice(0, 1) !== qualifier.slice(0, 1).toLowerCase();
  return last === name && (!owner || !namesAType || qualifier === owner);
}

function isSlipFor(written: string, meant: string): boolean {
  // A pattern or an expression around a name is no spelling of it.
  if (!isText(written) && [...written].some((letter) => " ([{<".includes(letter))) return false;
  const [one = "", other = ""] = [written, meant].map((text) => wordsOf(text).join(""));
  const digitsOf = (text: string) => [...text].filter((letter) => letter >= "0" && letter <= "9").join("");
  const hasSameLetters = [...one].sort().join("") === [...other].sort().join("");
  const allowed = other.length < 4 ? 0 : hasSameLetters || other.length >= 10 ? 2 : 1;
  // `sha1` is no slip for `sha2`, nor `unlocked` for `locked`.
  return one !== "" && digitsOf(one) === digitsOf(other) && one[0] === other[0] && distance(one, other) <= allowed;
}

/** A switch, held against the family that it is most likely over. */
interface Held {
  file: string;
  over: SwitchOutline;
  family: Family;
  handled: CodeSymbol[];
  missed: CodeSymbol[];
  slips: { label: string; line: number; meant: string }[];
  /** Labels that are no member, and no slip for one. */
  strangers: number;
}

function switchesOf(graph: CodeGraph): Held[] {
  const having = indexBy(familiesOf(graph), ({ members }) =>
    members.flatMap(({ name, value }) => [name, value ?? name]),
  );
  return graph.code.flatMap((file) => {
    const { switches = [] } = graph.outlines.get(file) ?? {};
    const imported = new Set(switches.length > 0 ? graph.dependenciesOf([file]) : []);
    return switches.flatMap((over) => {
      const candidates = [...new Set(over.cases.flatMap(({ label }) => having(spellingOf(label))))].flatMap(
        (family) => {
          const handled = family.members.filter((member) => over.cases.some(({ label }) => isLabelOf(label, member)));
          const isInSight = imported.has(family.file) || posix.dirname(family.file) === posix.dirname(file);
          // Strings need no import, but it takes two of them to tell whose they are.
          if (handled.length < (isInSight ? 1 : over.cases.every(({ label }) => isText(label)) ? 2 : Infinity))
            return [];
          const missed = family.members.filter((member) => !handled.includes(member));
          const others = over.cases.filter(({ label }) => !handled.some((member) => isLabelOf(label, member)));
          const slips = others.flatMap(({ label, line }) => {
            const spellings = missed.flatMap(({ name, value = "" }) =>
              !isText(label) ? name : isText(value) ? value : [],
            );
            const meant =
              having(spellingOf(label)).length === 0 && spellings.find((one) => isSlipFor(spellingOf(label), one));
            return meant ? { label, line, meant } : [];
          });
          return { file, over, family, handled, missed, slips, strangers: others.length - slips.length };
        },
      );
      return candidates
        .sort((a, b) => b.handled.length - a.handled.length || a.missed.length - b.missed.length)
        .slice(0, 1);
    });
  });
}

const titleOf = ({ owner, members, file }: Family) => `${owner ?? `the family of ${members[0]?.name}`} (${file})`;

function faultsOf(
  { file, over, family, handled, missed, slips, strangers }: Held,
  earlier: readonly Held[],
): FindingInput[] {
  if (slips.length > 0)
    return slips
      .filter(
        ({ label }) =>
          !earlier.some((old) => old.over.cases.some((one) => one.label === label && old.slips.length > 0)),
      )
      .map(({ label, line, meant }) => ({
        code: "case_misspelled",
        severity: strangers === 0 ? "review" : "note",
        message: `The case ${label} is not in ${titleOf(family)}, which has ${meant}. Correct it.`,
        file,
        line,
      }));
  const names = (members: readonly CodeSymbol[]) => members.map(({ name }) => name);
  const alike = earlier.filter((old) => names(old.handled).some((name) => names(handled).includes(name)));
  const isNeeded = (name: string) => !SENTINELS.includes(wordsOf(name).at(-1) ?? "");
  const needed = names(missed).filter(isNeeded);
  const fresh = needed.filter((name) => !alike.some((old) => !old.over.hasDefault && names(old.missed).includes(name)));
  const wasComplete = alike.some(
    (old) => names(old.handled).join() === names(handled).join() && !names(old.missed).some(isNeeded),
  );
  const coversMost = handled.length >= 2 * needed.length && new Set(over.cases.map(({ line }) => line)).size > 1;
  if (over.hasDefault || strangers > 0 || fresh.length === 0 || !(wasComplete || coversMost)) return [];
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

export function newVocabularyFaults({ base, head, changed }: Graphs): FindingInput[] {
  const touched = switchesOf(head).filter(({ file, family }) => changed.has(file) || changed.has(family.file));
  const earlierIn = indexBy(touched.length > 0 ? switchesOf(base) : [], ({ file }) => [file]);
  return touched.flatMap((held) => faultsOf(held, earlierIn(changed.get(held.file) ?? held.file)));
}

export default {
  name: "vocabulary-checker",
  apiVersion: 1,
  description: "Finds a switch that a change leaves missing, or misspelling, a member of a family of constants.",
  needs: ["graph"],
  apply: (forge) => reviewGraphs(forge, "vocabulary-checker", newVocabularyFaults),
} satisfies Plugin;
