import { branchLookups } from "./answers/branches.js";
import { Constants } from "./answers/collections.js";
import { Conditions } from "./answers/conditions.js";
import { confirmed, type TestFile } from "./answers/evidence.js";
import { fixedAnswer } from "./answers/fixed.js";
import type { Case, Lookup } from "./answers/lookup.js";
import { type Answer, type Past, suspectsOf } from "./answers/suspects.js";
import { tableLookups } from "./answers/tables.js";
import { verdictLookups } from "./answers/verdicts.js";
import { namesOf } from "./reading/expressions.js";
import { onNewCode } from "./reading/novelty.js";
import type { Routine } from "./reading/routine.js";
import { type Source, sourceBefore, sourceOf, type Tools, textBefore } from "./reading/source.js";

function lookupsIn(routines: readonly Routine[], source: Source, constants: Constants): Lookup[] {
  const conditions = new Conditions(constants);
  const seen = new Set<number>();
  return [
    // Inner functions go first, so that each keeps its own branches.
    ...routines
      .toReversed()
      .flatMap((routine) => branchLookups(routine, source, conditions, seen))
      .reverse(),
    ...routines.flatMap((routine) => verdictLookups(routine, conditions)),
    ...tableLookups(source, constants),
  ];
}

/** A case is old if the base's file had it in any form: branches may have become a table. */
function pastOf({ file }: Source, tools: Tools): (reader: Routine) => Past {
  let lookups: Lookup[] | undefined;
  const text = textBefore(file, tools) ?? "";
  const read = () => {
    const before = sourceBefore(file, tools);
    return before ? lookupsIn(before.routines, before, new Constants(before)) : [];
  };
  const keyOf = ({ values, size }: Case) => `${values} ${size}`;
  return (reader) => ({
    hasFunction: (name) => namesOf(text).includes(name),
    hasCase(one) {
      if (!one.values.every((value) => text.includes(namesOf(String(value))[0] ?? "")) || !text) return false;
      lookups ??= read();
      return lookups.some(({ cases, reader: { name } }) =>
        cases.some((old) => keyOf(old) === keyOf(one) && (name === reader.name || `${old.answer}` === `${one.answer}`)),
      );
    },
  });
}

function answersIn(source: Source, tools: Tools): Answer[] {
  const constants = new Constants(source);
  const past = pastOf(source, tools);
  const routines = source.routines.filter(({ node }) => source.touches(node));
  return [
    ...lookupsIn(routines, source, constants).flatMap((lookup) => suspectsOf(lookup, source, past(lookup.reader))),
    ...routines.flatMap((routine) => fixedAnswer(routine, source, constants)),
  ];
}

export const { each, conclude } = onNewCode<Answer, TestFile>(
  (file, tools) => {
    const source = sourceOf(file, tools);
    if (!source) return undefined;
    return {
      suspects: source.hasProduct && file.changedLines.length > 0 ? answersIn(source, tools) : [],
      extra: source.hasTests ? { role: file.role, before: textBefore(file, tools), after: file.after } : undefined,
    };
  },
  (answers, tests, tools) => {
    const findings = confirmed(answers, tests, tools).map(({ finding }) => finding);
    // A table with two readers is still one table.
    return [...new Map(findings.map((finding) => [`${finding.file}:${finding.line}`, finding])).values()];
  },
);
