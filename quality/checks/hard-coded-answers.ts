import { branchLookups } from "./answers/branches.js";
import { Constants } from "./answers/collections.js";
import { Conditions } from "./answers/conditions.js";
import { confirmed, type TestFile } from "./answers/evidence.js";
import { fixedAnswers } from "./answers/fixed.js";
import { type Sighting, sightingsIn } from "./answers/hints.js";
import type { Case, Lookup } from "./answers/lookup.js";
import { type Answer, type Past, suspectsOf } from "./answers/suspects.js";
import { tableLookups } from "./answers/tables.js";
import { verdictLookups } from "./answers/verdicts.js";
import { namesOf } from "./reading/expressions.js";
import { onNewCode } from "./reading/novelty.js";
import type { Routine } from "./reading/routine.js";
import { type Source, sourceBefore, sourceOf, type Tools, textBefore } from "./reading/source.js";

function lookupsIn(source: Source, constants: Constants): Lookup[] {
  const conditions = new Conditions(constants);
  const sighted = new Map<Routine, Sighting[]>();
  const all = sightingsIn(
    source.text,
    constants.uses("asks").map(({ at }) => at),
  );
  for (const sighting of all.some(({ mayBeCase, mayBeVerdict }) => mayBeCase || mayBeVerdict) ? all : []) {
    const routine = source.routineAt(sighting.at);
    if (routine && source.touches(routine)) sighted.set(routine, [...(sighted.get(routine) ?? []), sighting]);
  }
  return [
    ...[...sighted].flatMap(([routine, sightings]) => [
      ...branchLookups(routine, sightings, source, conditions),
      ...verdictLookups(routine, sightings, conditions),
    ]),
    ...tableLookups(source, constants),
  ];
}

/** A case is old if the base's file had it in any form: branches may have become a table. */
function pastOf({ file }: Source, tools: Tools): (reader: Routine) => Past {
  let lookups: Lookup[] | undefined;
  const text = textBefore(file, tools) ?? "";
  const read = () => {
    const before = sourceBefore(file, tools);
    return before ? lookupsIn(before, new Constants(before)) : [];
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
  return [
    ...lookupsIn(source, constants).flatMap((lookup) => suspectsOf(lookup, source, past(lookup.reader))),
    ...fixedAnswers(source, constants),
  ];
}

export const { each, conclude } = onNewCode<Answer, TestFile | false>(
  (file, tools) => {
    const source = sourceOf(file, tools);
    if (!source) return undefined;
    return {
      suspects: source.hasProduct && file.changedLines.length > 0 ? answersIn(source, tools) : [],
      extra: source.hasTests && { role: file.role, before: textBefore(file, tools), after: file.after },
    };
  },
  (answers, tests, tools) => {
    const findings = confirmed(answers, tests, tools).map(({ finding }) => finding);
    // A table with two readers is still one table.
    return [...new Map(findings.map((finding) => [`${finding.file}:${finding.line}`, finding])).values()];
  },
);
