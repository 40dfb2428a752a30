import { existsSync } from "node:fs";
import { basename, dirname, extname, join, posix } from "node:path";
import type { Edits } from "forge-agent";
import { readText } from "../json-file.js";
import type { Exercise } from "./find.js";
import { folderOf } from "./stage.js";

/** The Rust track lists no manifest among an exercise's examples, and keeps one here where it needs a crate. */
const RUST_MANIFEST = ".meta/Cargo-example.toml";

/** The exercise's own solution, each file in the place of the stub that has its name, or else its extension. */
export async function referenceOf(exercise: Exercise): Promise<Edits> {
  const { solution, example, exemplar } = exercise.files;
  const edits: Edits = {};
  for (const path of [...example, ...exemplar, RUST_MANIFEST].filter((one) => existsSync(join(exercise.folder, one)))) {
    const named = solution.find((stub) => basename(stub) === basename(path));
    const alike = solution.find((stub) => extname(stub) === extname(path));
    // In Java a file is named for its class, so a further one goes beside the stubs.
    const place = named ?? (alike && extname(path) === ".java" ? posix.join(dirname(alike), basename(path)) : alike);
    if (place) edits[posix.join(folderOf(exercise), place)] = await readText(join(exercise.folder, path));
  }
  return edits;
}
