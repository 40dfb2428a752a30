import { existsSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { basename, dirname, extname, isAbsolute, join, posix } from "node:path";
import { Repository, UsageError } from "forge-agent";
import { languageOf } from "forge-agent/kit";
import { z } from "zod";
import { checked, readText, valuesIn } from "../json-file.js";

const Path = z
  .string()
  .transform((path) => posix.normalize(path))
  .refine((path) => !isAbsolute(path) && !path.split("/").includes(".."), "leads out of the exercise");
const Meta = z.object({
  files: z.object({
    solution: z.array(Path).min(1),
    test: z.array(Path).min(1),
    example: z.array(Path).default([]),
    exemplar: z.array(Path).default([]),
  }),
});

export interface Exercise {
  /** LANGUAGE/NAME. */
  id: string;
  name: string;
  /** As Exercism names its tracks. */
  language: string;
  toolchain: string;
  folder: string;
  files: z.infer<typeof Meta>["files"];
  instructions: string;
}

const META = ".meta/config.json";
const SHELVES = ["practice", "concept"];
const DOCS = ["introduction.md", "instructions.md", "instructions.append.md"];

export async function findExercises(top: string): Promise<Exercise[]> {
  const folders = await foldersUnder(await realpath(top).catch(() => top));
  const exercises: Exercise[] = [];
  for (const folder of folders) exercises.push(...(await readExercise(folder)));
  if (exercises.length === 0)
    throw new UsageError(
      `${top} holds no exercise in a language that Forge knows. Name a folder with LANGUAGE/exercises/practice/NAME/${META}.`,
    );
  const seen = new Map<string, string>();
  for (const { id, folder } of exercises) {
    if (seen.has(id)) throw new UsageError(`${seen.get(id)} and ${folder} are both ${id}. Name a narrower folder.`);
    seen.set(id, folder);
  }
  return exercises;
}

async function foldersUnder(folder: string): Promise<string[]> {
  if (existsSync(join(folder, META))) return [folder];
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const names = entries
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith(".") && entry.name !== "node_modules")
    .map(({ name }) => name);
  return (await Promise.all(names.sort().map((name) => foldersUnder(join(folder, name))))).flat();
}

async function readExercise(folder: string): Promise<Exercise[]> {
  // A track's concepts have a .meta/config.json too, but no instructions.
  if (!existsSync(join(folder, ".docs"))) return [];
  const meta = join(folder, META);
  const { files } = checked({ data: valuesIn(await readText(meta), meta)[0]?.data, place: meta }, Meta);
  const source = files.solution.find(languageOf);
  const toolchain = source && languageOf(source);
  if (!toolchain) return [];
  const language = toolchain === "typescript" && extname(source).includes("js") ? "javascript" : toolchain;
  const docs = DOCS.map((name) => join(folder, ".docs", name)).filter(existsSync);
  const instructions = (await Promise.all(docs.map(readText))).join("\n\n").replaceAll("\r\n", "\n");
  const name = basename(folder);
  return [{ id: `${language}/${name}`, name, language, toolchain, folder, files, instructions }];
}

/** Where the answers lie: these exercises, their like in any language, and git's history. Nothing else of the user's. */
export async function answersOf(exercises: Exercise[]): Promise<string[]> {
  const shelves = new Set(
    exercises.map(({ folder }) => (SHELVES.includes(basename(dirname(folder))) ? dirname(folder) : folder)),
  );
  const paths = new Set(shelves);
  for (const shelf of shelves) {
    const repository = await Repository.open(shelf).catch(() => undefined);
    if (repository) paths.add(repository.gitDir);
    const top = join(shelf, "../../..");
    for (const track of await readdir(top).catch(() => []))
      for (const name of SHELVES) paths.add(join(top, track, "exercises", name));
  }
  return [...paths].filter(existsSync);
}
