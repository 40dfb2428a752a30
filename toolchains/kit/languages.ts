import { extname, posix } from "node:path";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { BUILT_IN_LANGUAGES } from "../languages.js";
import type { Language } from "./language.js";

/** Each new thread gets a copy of Node's environment data, so the pool's threads know the added languages too. */
const ADDED_LANGUAGES = "forge-agent:languages";

interface Registry {
  added: Language[] | undefined;
  languages: Language[];
  byExtension: Map<string, Language>;
}

let registry: Registry | undefined;

function currentRegistry(): Registry {
  const added = getEnvironmentData(ADDED_LANGUAGES) as Language[] | undefined;
  if (!registry || registry.added !== added) {
    const languages = [...BUILT_IN_LANGUAGES, ...(added ?? [])];
    const entries = languages.flatMap((language) => language.extensions.map((one) => [one, language] as const));
    registry = { added, languages, byExtension: new Map(entries) };
  }
  return registry;
}

/**
 * Teaches this process to parse a language. Call it in the plugin's `apply`, before any file is parsed.
 * A second call with the same name replaces the first. It throws if another language has one of the extensions.
 */
export function addLanguage(language: Language): void {
  const { name, extensions } = language;
  if (BUILT_IN_LANGUAGES.some((builtIn) => builtIn.name === name))
    throw new Error(`${name} is the name of a built-in language. Choose another name.`);
  for (const extension of extensions) {
    if (extname(`file${extension}`) !== extension || extension === "")
      throw new Error(`The language ${name} lists the extension "${extension}". Write it with one dot, as in ".rb".`);
    const owner = currentRegistry().byExtension.get(extension);
    if (owner && owner.name !== name)
      throw new Error(`The language ${name} lists ${extension}, which belongs to ${owner.name}. Remove it from one.`);
  }
  for (const path of Object.values({ ...language.hostPaths }).flat())
    if (posix.isAbsolute(path) || path.split("/").some((part) => ["", ".", "..", "~"].includes(part)))
      throw new Error(`The language ${name} lists "${path}" in hostPaths. Write a relative path, as in ".rbenv".`);
  const others = (currentRegistry().added ?? []).filter((other) => other.name !== name);
  setEnvironmentData(ADDED_LANGUAGES, [...others, structuredClone(language)]);
}

/** The built-in languages, and then those that plugins added. */
export const allLanguages = (): readonly Language[] => currentRegistry().languages;

/** The language of a file, by its extension. */
export const findLanguage = (path: string): Language | undefined => currentRegistry().byExtension.get(extname(path));

/** The name of a file's language, or undefined if Forge can't parse it. JavaScript is "typescript", and C is "cpp". */
export const languageOf = (path: string): string | undefined => findLanguage(path)?.name;

/** The names of the files that mark a project in any language but this one. */
export const otherManifests = (name: string): string[] =>
  allLanguages().flatMap((language) => (language.name === name ? [] : (language.manifests ?? [])));

/** The names of the folders that hold installed packages, in any language. */
export const dependencyFolders = (): string[] => allLanguages().flatMap((language) => language.dependencyFolders ?? []);
