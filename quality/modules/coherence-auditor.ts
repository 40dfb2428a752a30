import { posix } from "node:path";
import type { FindingInput, Plugin } from "forge-agent";
import type { CodeGraph } from "forge-agent/api";
import { indexBy, someOf, wordsOf } from "#shared";
import { findLanguage } from "#syntax";
import { type Graphs, reviewGraphs } from "./graph-review.js";

/** A constant with its value, or a set of cases with their names. */
interface Declared {
  key: string;
  name: string;
  file: string;
  line: number;
  value?: string;
  cases?: string[];
}

/** Each package rightly has its own constant of such a name. */
const PACKAGE_LOCAL_WORDS = wordsOf(
  "default name version timeout path dir file url uri prefix suffix tag id key type kind label title description message format pattern template table retries attempts delay interval buffer batch usage help command endpoint",
);
const IGNORED_FOLDERS = [
  "migrations",
  "examples",
  "example",
  "generated",
  "gen",
  "third_party",
  "testdata",
  "v1",
  "v2",
  "v3",
];
const plain = (name: string) => wordsOf(name).join("_");

function declarationsOf(graph: CodeGraph): Declared[] {
  return graph.code
    .filter((file) => !file.split("/").some((folder) => IGNORED_FOLDERS.includes(folder)))
    .flatMap((file) => {
      const exports = graph.exportsOf(file);
      const membersOf = indexBy(exports, ({ kind, owner }) => (kind === "member" && owner ? [owner] : []));
      // In most languages, a constant in a class is that class's own.
      const includesClasses = findLanguage(file)?.hasOnlyClassConstants;
      return exports.flatMap(({ name, kind, line, value, owner }): Declared[] => {
        if (kind === "constant" && value !== undefined && (!owner || includesClasses))
          return [{ key: `= ${plain(name)}`, name, file, line, value }];
        const cases = membersOf(name).map((member) => plain(member.name).replace(`${plain(name)}_`, ""));
        return kind === "type" && cases.length > 1 && !owner
          ? [{ key: `{ ${plain(name)}`, name, file, line, cases: cases.sort() }]
          : [];
      });
    });
}

const describeValue = ({ value, cases }: Declared): string => value ?? `{${someOf(cases ?? [], 50)}}`;

function disagree(one: Declared, other: Declared): boolean {
  // Files of one folder that declare the same name are built for different platforms, where a folder is one namespace.
  const areAlternatives =
    posix.dirname(one.file) === posix.dirname(other.file) &&
    findLanguage(one.file)?.platformVariantExtensions?.includes(posix.extname(one.file));
  if (one.file === other.file || areAlternatives || describeValue(one) === describeValue(other)) return false;
  if (!one.cases || !other.cases) return true;
  // Two sets with little in common only share a name.
  const shared = one.cases.filter((name) => other.cases?.includes(name)).length;
  return shared >= 2 && shared * 2 > Math.max(one.cases.length, other.cases.length);
}

export function newDisagreements({ base, head, changed }: Graphs): FindingInput[] {
  const declared = declarationsOf(head);
  const [now, before] = [declared, declarationsOf(base)].map((all) => indexBy(all, ({ key }) => [key]));
  const reported = new Set<string>();
  return declared.flatMap((one): FindingInput[] => {
    const earlier = before?.(one.key) ?? [];
    const isAsBefore = earlier.some(
      (old) => old.file === changed.get(one.file) && describeValue(old) === describeValue(one),
    );
    // If a name already had several values, the project uses it that way on purpose.
    if (!changed.has(one.file) || isAsBefore || new Set(earlier.map(describeValue)).size > 1 || reported.has(one.key))
      return [];
    const conflicting = now?.(one.key).find((other) => disagree(one, other));
    if (!conflicting) return [];
    reported.add(one.key);
    const words = wordsOf(one.name);
    const isSpecific =
      one.cases !== undefined || (words.length > 1 && !words.some((word) => PACKAGE_LOCAL_WORDS.includes(word)));
    return [
      {
        code: one.cases ? "cases_disagree" : "constant_disagrees",
        severity: isSpecific ? "review" : "note",
        message: `${one.name} is ${describeValue(one)} in ${one.file}, and ${conflicting.name} is ${describeValue(conflicting)} in ${conflicting.file}. If they are one thing, declare it once; if not, rename one.`,
        file: one.file,
        line: one.line,
      },
    ];
  });
}

export default {
  name: "coherence-auditor",
  apiVersion: 1,
  description: "Finds a constant, or a set of cases, that a change makes two packages disagree on.",
  needs: ["graph"],
  apply: (forge) => reviewGraphs(forge, "coherence-auditor", newDisagreements),
} satisfies Plugin;
