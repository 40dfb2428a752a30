import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import type { CodeGraph } from "forge-agent/api";
import { indexBy, wordsOf } from "#shared";
import type { CodeSymbol, SwitchOutline } from "#syntax";
import { type Family, familiesOf } from "./families.js";

const isText = (label: string) => label.startsWith('"');
const partsOf = (label: string) => label.replaceAll("::", ".").split(".").reverse();
const spellingOf = (label: string) => (isText(label) ? label : (partsOf(label)[0] ?? ""));

function isLabelOf(label: string, { name, value, owner }: CodeSymbol): boolean {
  if (isText(label)) return label === value;
  const [last, qualifier = ""] = partsOf(label);
  const namesAType = qualifier !== "Self" && qualifier.slice(0, 1) !== qualifier.slice(0, 1).toLowerCase();
  return last === name && (!owner || !namesAType || qualifier === owner);
}

function isTypoOf(written: string, meant: string): boolean {
  // A pattern or an expression around a name is not a spelling of it.
  if (!isText(written) && [...written].some((letter) => " ([{<".includes(letter))) return false;
  const [one = "", other = ""] = [written, meant].map((text) => wordsOf(text).join(""));
  const digitsOf = (text: string) => [...text].filter((letter) => letter >= "0" && letter <= "9").join("");
  const hasSameLetters = [...one].sort().join("") === [...other].sort().join("");
  const edits = hasSameLetters || other.length >= 10 ? 2 : 1;
  const allowed = other.length < 4 ? 0 : edits;
  // `sha1` is not a typo for `sha2`, nor `unlocked` for `locked`.
  return one !== "" && digitsOf(one) === digitsOf(other) && one[0] === other[0] && distance(one, other) <= allowed;
}

/** A switch, compared with the family of constants that it most likely covers. */
export interface SwitchMatch {
  file: string;
  over: SwitchOutline;
  family: Family;
  handled: CodeSymbol[];
  missed: CodeSymbol[];
  typos: { label: string; line: number; meant: string }[];
  /** Labels that are no member, and no typo for one. */
  unknownLabels: number;
}

/** `isKnown`: some family has a member so spelled, which is then no typo. */
function matchSwitch(
  file: string,
  over: SwitchOutline,
  family: Family,
  isKnown: (spelling: string) => boolean,
): SwitchMatch {
  const handled = family.members.filter((member) => over.cases.some(({ label }) => isLabelOf(label, member)));
  const missed = family.members.filter((member) => !handled.includes(member));
  const others = over.cases.filter(({ label }) => !handled.some((member) => isLabelOf(label, member)));
  const typos = others.flatMap(({ label, line }) => {
    const written = spellingOf(label);
    const spellings = isText(label)
      ? missed.map(({ value = "" }) => value).filter(isText)
      : missed.map(({ name }) => name);
    const meant = !isKnown(written) && spellings.find((one) => isTypoOf(written, one));
    return meant ? { label, line, meant } : [];
  });
  return { file, over, family, handled, missed, typos, unknownLabels: others.length - typos.length };
}

/** The switches that may concern `files`: those in one, and those with a label that one declares. */
export function switchesOf(graph: CodeGraph, files: ReadonlySet<string>): SwitchMatch[] {
  const having = indexBy(familiesOf(graph), ({ members }) =>
    members.flatMap(({ name, value }) => [name, value ?? name]),
  );
  const isKnown = (spelling: string) => having(spelling).length > 0;
  return graph.code.flatMap((file) => {
    // It takes a walk of the graph, so it is left until a switch needs it.
    let imported: Set<string> | undefined;
    const isVisible = (other: string) => {
      imported ??= new Set(graph.dependenciesOf([file]));
      return imported.has(other) || posix.dirname(other) === posix.dirname(file);
    };
    return (graph.outlines.get(file)?.switches ?? []).flatMap((over) => {
      const families = [...new Set(over.cases.flatMap(({ label }) => having(spellingOf(label))))];
      if (!files.has(file) && !families.some((family) => files.has(family.file))) return [];
      // String labels need no import, but two must match to identify their family.
      const minimumIfNotImported = over.cases.every(({ label }) => isText(label)) ? 2 : Infinity;
      return families
        .map((family) => matchSwitch(file, over, family, isKnown))
        .filter(({ handled, family }) => handled.length >= (isVisible(family.file) ? 1 : minimumIfNotImported))
        .sort((a, b) => b.handled.length - a.handled.length || a.missed.length - b.missed.length)
        .slice(0, 1);
    });
  });
}
