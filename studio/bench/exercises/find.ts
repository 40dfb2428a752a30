import { existsSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { basename, dirname, extname, isAbsolute, join, posix } from "node:path";
import { Repository, UsageError } from "forge-agent";
import { z } from "zod";
import { languageOf } from "#syntax";
import { parseJsonValues, readText, validateValue } from "../json-file.js";

const Path = z
  .string()
  .transform((path) => posix.normalize(path))
  .refine((path) => !isAbsolute(path) && !path.split("/").includes(".."), "points outside the exercise");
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
const EXERCISE_GROUPS = ["practice", "concept"];
const DOCS = ["introduction.md", "instructions.md", "instructions.append.md"];

export async function findExercises(top: string): Promise<Exercise[]> {
  const folders = await findExerciseFolders(await realpath(top).catch(() => top));
  const exercises: Exercise[] = [];
  for (const folder of folders) exercises.push(...(await readExercise(folder)));
  if (exercises.length === 0)
    throw new UsageError(
      `${top} holds no exercise in a language that Forge knows. Pass a folder that contains LANGUAGE/exercises/practice/NAME/${META}.`,
    );
  const seen = new Map<string, string>();
  for (const { id, folder } of exercises) {
    if (seen.has(id))
      throw new UsageError(
        `${seen.get(id)} and ${folder} are both ${id}. Pass a folder that contains only one of them.`,
      );
    seen.set(id, folder);
  }
  return exercises;
}

async function findExerciseFolders(folder: string): Promise<string[]> {
  if (existsSync(join(folder, META))) return [folder];
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const names = entries
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith(".") && entry.name !== "node_modules")
    .map(({ name }) => name);
  return (await Promise.all(names.sort().map((name) => findExerciseFolders(join(folder, name))))).flat();
}

async function readExercise(folder: string): Promise<Exercise[]> {
  // A track's concepts have a .meta/config.json too, but no instructions.
  if (!existsSync(join(folder, ".docs"))) return [];
  const meta = join(folder, META);
  const { files } = validateValue({ data: parseJsonValues(await readText(meta), meta)[0]?.data, place: meta }, Meta);
  const source = files.solution.find(languageOf);
  const toolchain = source && languageOf(source);
  if (!toolchain) return [];
  const language = toolchain === "typescript" && extname(source).includes("js") ? "javascript" : toolchain;
  const docs = DOCS.map((name) => join(folder, ".docs", name)).filter(existsSync);
  const instructions = (await Promise.all(docs.map(readText))).join("\n\n").replaceAll("\r\n", "\n");
  const name = basename(folder);
  return [{ id: `${language}/${name}`, name, language, toolchain, folder, files, instructions }];
}

/** Lists the paths that hold answers: these exercises, the same ones in other languages, and their git history. */
export async function findAnswerPaths(exercises: Exercise[]): Promise<string[]> {
  const groups = new Set(
    exercises.map(({ folder }) => (EXERCISE_GROUPS.includes(basename(dirname(folder))) ? dirname(folder) : folder)),
  );
  const paths = new Set(groups);
  for (const group of groups) {
    const repository = await Repository.open(group).catch(() => undefined);
    if (repository) paths.add(repository.gitDir);
    const top = join(group, "../../..");
    for (const track of await readdir(top).catch(() => []))
      for (const name of EXERCISE_GROUPS) paths.add(join(top, track, "exercises", name));
  }
  return [...paths].filter(existsSync);
}
