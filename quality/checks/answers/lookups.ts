import type { Source } from "../reading/source.js";
import { branchLookups } from "./branches.js";
import type { Lookup } from "./cases.js";
import type { Constants } from "./collections.js";
import { Conditions } from "./conditions.js";
import { sightingsIn } from "./hints.js";
import { tableLookups } from "./tables.js";
import { verdictLookups } from "./verdicts.js";

/** Every way in which a file's changed functions answer by cases. */
export function lookupsIn(source: Source, constants: Constants): Lookup[] {
  const conditions = new Conditions(constants);
  const asked = constants.uses("asks").map(({ at }) => at);
  const sightings = sightingsIn(source.text, asked);
  const likely = sightings.filter(({ mayBeCase, mayBeVerdict }) => mayBeCase || mayBeVerdict);
  const routines = new Set(likely.flatMap(({ at }) => source.routineAt(at) ?? []));
  const inRoutines = [...routines].flatMap((routine) => {
    if (!source.touches(routine)) return [];
    const own = sightings.filter(({ at }) => routine.holds(at) && source.routineAt(at) === routine);
    return [...branchLookups(routine, own, source, conditions), ...verdictLookups(routine, own, conditions)];
  });
  return [...inRoutines, ...tableLookups(source, constants)];
}
