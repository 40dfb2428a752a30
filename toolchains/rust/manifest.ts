import { isDeepStrictEqual } from "node:util";
import { printToml, type RunnerFile, type Table, tableAt } from "#kit";
import { parseManifest } from "./project.js";

/** Gives `to` these keys as `from` has them. */
function take(to: Table, from: Table | undefined, ...keys: string[]): void {
  for (const key of keys)
    if (from?.[key] !== undefined) to[key] = from[key];
    else delete to[key];
}

/** Edits the head's manifest. If that changes nothing, its text stays as it is. */
function edited(
  { path, before, after }: RunnerFile,
  edit: (head: Table, base: Table) => void,
): string | null | undefined {
  if (!path.endsWith("Cargo.toml")) return undefined;
  if (after === null) return null;
  const base = parseManifest(before);
  const head = parseManifest(after);
  const untouched = parseManifest(after);
  edit(head, base);
  return isDeepStrictEqual(head, untouched) ? after : printToml(head);
}

/** Brings back the base's entries of a table of dependencies. `over`: also those that the head has changed. */
function restoreDependencies(head: Table, base: Table, key: string, over: boolean): void {
  const olds = tableAt(base, key);
  const news = tableAt(head, key);
  if (isDeepStrictEqual(olds, news)) return;
  for (const [name, value] of Object.entries(olds)) if (over || !(name in news)) news[name] = value;
  head[key] = news;
}

/** The head's dependencies and crates, with the base's settings for which tests run and how. */
export const mergeRunner = (file: RunnerFile) =>
  edited(file, (head, base) => {
    take(head, base, "test", "bench");
    take(tableAt(head, "package"), tableAt(base, "package"), "autotests");
    take(tableAt(head, "workspace"), tableAt(base, "workspace"), "default-members");
    take(tableAt(head, "lib"), tableAt(base, "lib"), "test", "doctest", "harness");
    for (const bin of (head.bin ?? []) as Table[])
      take(
        bin,
        ((base.bin ?? []) as Table[]).find(({ name }) => name === bin.name),
        "test",
        "harness",
      );
    for (const profile of ["dev", "test"])
      take(tableAt(head, "profile", profile), tableAt(base, "profile", profile), "debug-assertions", "overflow-checks");
    restoreDependencies(head, base, "dev-dependencies", false);
  });

/** The head's tests and what they need, with the dependencies of the base's code. */
export const runnerOnBase = (file: RunnerFile) =>
  file.after === null
    ? (file.before ?? undefined)
    : edited(file, (head, base) => {
        if (file.before === null) return;
        take(head, base, "lib", "bin", "example");
        for (const key of ["dependencies", "build-dependencies"]) restoreDependencies(head, base, key, true);
        restoreDependencies(tableAt(head, "workspace"), tableAt(base, "workspace"), "dependencies", true);
      });
