import type { Epic } from "../schema/epic.js";
import type { Redactor } from "../secrets/redactor.js";

/** Where the epics that the user wrote come from. */
export interface BacklogSource {
  /** Returns a value that changes each time the backlog is saved. */
  stamp(): string;
  /** Throws if the backlog is invalid. */
  read(): Epic[];
}

/** Reads the source only when it has changed. Epics are redacted as the journal's are, so that the two compare equal. */
export function cachedBacklog(source: BacklogSource, redactor: Redactor): BacklogSource {
  let last: { stamp: string; epics: Epic[] } | undefined;
  return {
    stamp: () => source.stamp(),
    read() {
      const stamp = source.stamp();
      if (last?.stamp !== stamp) last = { stamp, epics: redactor.data(source.read()) };
      return last.epics;
    },
  };
}
