import type { Source } from "../syntax/source.js";
import { branchLookups } from "./branches.js";
import type { Lookup } from "./cases.js";
import type { Constants } from "./collections.js";
import { Conditions } from "./conditions.js";
import { predicateLookups } from "./predicates.js";
import { tableLookups } from "./tables.js";

/** Every set of cases by which a file's changed functions pick a result. */
export function lookupsIn(source: Source, constants: Constants): Lookup[] {
  const conditions = new Conditions(constants);
  const inRoutines = source.routines
    .filter((routine) => source.touches(routine))
    .flatMap((routine) => [...branchLookups(routine, source, conditions), ...predicateLookups(routine, conditions)]);
  return [...inRoutines, ...tableLookups(source, constants)];
}
