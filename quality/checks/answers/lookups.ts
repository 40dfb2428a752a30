import type { Source } from "../syntax/source.js";
import { branchLookups } from "./branches.js";
import type { Lookup } from "./cases.js";
import type { Constants } from "./collections.js";
import { Conditions } from "./conditions.js";
import { predicateLookups } from "./predicates.js";
import { tableLookups } from "./tables.js";

/** Every way in which a file's changed functions answer by cases. */
export function lookupsIn(source: Source, constants: Constants): Lookup[] {
  const conditions = new Conditions(constants);
  const inRoutines = source.routines
    .filter((routine) => source.touches(routine))
    .flatMap((routine) => [...branchLookups(routine, source, conditions), ...predicateLookups(routine, conditions)]);
  return [...inRoutines, ...tableLookups(source, constants)];
}
