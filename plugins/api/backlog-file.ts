import { Backlog, type EpicInput } from "#kernel";
import { appendToList } from "./edit-yaml.js";

/** Makes an epic id from free text. The id is not one of `taken`. */
export function idFrom(title: string, taken: Iterable<string>): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["epic"];
  const stem = words.slice(0, 5).join("-").slice(0, 40).replace(/-$/, "");
  const used = new Set([...taken].map((id) => id.toLowerCase()));
  let id = stem;
  for (let number = 2; used.has(id); number++) id = `${stem}-${number}`;
  return id;
}

/**
 * Appends epics to a backlog file, keeping its comments and line endings. It writes nothing if the result is invalid.
 */
export const appendEpics = (file: string, epics: readonly EpicInput[]): Promise<void> =>
  appendToList(file, "epics", epics, Backlog);
