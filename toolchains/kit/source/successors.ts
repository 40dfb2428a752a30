import type { TestResult } from "forge-agent";
import { withoutExtension } from "#graph";
import type { Dialect, Renames } from "./dialect.js";
import { findRenames } from "./renames.js";
import { type ChangeData, extentOf, type Located, locate, sidesOf } from "./source-file.js";
import { groupBy, holds, renameWords, spanOf } from "./text.js";

export interface SuccessorsInput extends ChangeData {
  gone: TestResult[];
  added: TestResult[];
}

/** All of a test but its name, comments and layout, with its parameters. Old and new names read alike. */
function fingerprintOf({ source, test, rest }: Located, { names, modules }: Renames): string {
  const name = spanOf(test.nameNode);
  const words = source.tokensIn(extentOf(test)).filter((token) => !holds(name, token));
  return JSON.stringify([
    words.map(({ text, isName }) => (isName ? (names.get(text) ?? modules.get(text) ?? text) : text)),
    renameWords(rest, names, modules),
  ]);
}

/** The id that a test would have after the renames, where its source can't be found: it is inherited or generated. */
function idAfter({ id, file }: TestResult, { names, modules, files }: Renames): string {
  const moved = file && files.get(file);
  if (!file || !moved) return renameWords(id, names, modules);
  const dotted = (path: string) => withoutExtension(path).replaceAll("/", ".");
  const [from, to] = id.startsWith(file) ? [file, moved] : [dotted(file), dotted(moved)];
  return id.startsWith(from) ? to + renameWords(id.slice(from.length), names) : renameWords(id, names, modules);
}

/** An id without the row numbers that a runner appends to a parameter's name, as in `test_join[items3-a and b]`. */
function withoutRowNumbers({ id }: TestResult, { source, test }: Located): string {
  const names = new Set(source.tokensIn(extentOf(test)).flatMap(({ text, isName }) => (isName ? text : [])));
  return id.replace(/(?<=[[-])([A-Za-z_]\w*?)\d+(?=[\]-])/g, (whole, name) => (names.has(name) ? name : whole));
}

export function successors(dialect: Dialect, { gone, added, ...change }: SuccessorsInput): Record<string, string> {
  const sides = sidesOf(dialect, change.files);
  const renames = findRenames(dialect, change, sides, (path) => dialect.roleOf(path) !== "other");
  // A test is matched by its exact body, never by similarity.
  for (const source of sides.before.values()) for (const { name } of source.tests) renames.names.delete(name);
  const keyOf = (result: TestResult, side: "before" | "after") => {
    const located = locate(dialect, result, sides[side]);
    return located && fingerprintOf(located, renames);
  };
  const additions = groupBy(added, (result) => keyOf(result, "after"));
  // A row that is put into a table renumbers those after it.
  const rowOf = (result: TestResult, side: "before" | "after") => {
    const located = locate(dialect, result, sides[side]);
    const isEdited = change.files.some(({ path, before, after }) => path === located?.source.path && before !== after);
    return located && isEdited ? withoutRowNumbers(result, located) : undefined;
  };
  const rows = groupBy(added, (result) => rowOf(result, "after"));
  const unclaimed = new Set(added.map(({ id }) => id));
  const found: Record<string, string> = {};
  for (const old of gone) {
    const key = keyOf(old, "before");
    const expected = idAfter(old, renames);
    const row = rowOf(old, "before");
    const candidates = [...((key && additions.get(key)) || []), ...((row && rows.get(row)) || [])];
    const alike = candidates.filter(({ id }) => unclaimed.has(id));
    const successor = unclaimed.has(expected) ? expected : alike[0]?.id;
    if (successor && unclaimed.delete(successor)) found[old.id] = successor;
  }
  return found;
}
