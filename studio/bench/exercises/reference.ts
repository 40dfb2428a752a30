import { existsSync } from "node:fs";
import { basename, dirname, extname, join, posix } from "node:path";
import type { Edits } from "#kernel";
import { readText } from "../json-file.js";
import type { Exercise } from "./find.js";
import { exerciseFolder } from "./setup.js";

/** The Rust track lists no manifest among an exercise's examples, and keeps one here where it needs a crate. */
const RUST_MANIFEST = ".meta/Cargo-example.toml";

/** Reads the reference solution. Each file replaces the stub with the same name, or else the same extension. */
export async function readReferenceSolution(exercise: Exercise): Promise<Edits> {
  const { solution, example, exemplar } = exercise.files;
  const edits: Edits = {};
  for (const path of [...example, ...exemplar, RUST_MANIFEST].filter((one) => existsSync(join(exercise.folder, one)))) {
    const named = solution.find((stub) => basename(stub) === basename(path));
    const alike = solution.find((stub) => extname(stub) === extname(path));
    // In Java a file is named for its class, so a further one goes beside the stubs.
    const place = named ?? (alike && extname(path) === ".java" ? posix.join(dirname(alike), basename(path)) : alike);
    if (place) edits[posix.join(exerciseFolder(exercise), place)] = await readText(join(exercise.folder, path));
  }
  return edits;
}
