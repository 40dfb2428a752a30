import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { cosmiconfig, type Loader } from "cosmiconfig";
import { messageOf, UsageError } from "../errors.js";
import type { Environment } from "../process/run.js";
import { BACKLOG_FILE } from "./backlog.js";
import { type Document, readDocument, readText } from "./document.js";

export const CONFIG_FILES = [
  "studio/config.yaml",
  ...["js", "mjs", "ts"].map((extension) => `forge.config.${extension}`),
  ...["", ".json", ".yaml", ".yml", ".js", ".mjs", ".cjs", ".ts"].map((extension) => `.forgerc${extension}`),
  "package.json",
];

export interface FoundConfig {
  /** The folder that the config or the backlog belongs to: the top of the repository, or a project inside it. */
  home: string;
  document: Document;
  exists: boolean;
}

export const noConfig = (home: string): FoundConfig => ({
  home,
  document: { file: join(home, "studio/config.yaml"), data: {} },
  exists: false,
});

/** Looks from `from` up to `top`. A `file` that is named is taken as it is. */
export async function findConfig(from: string, top: string, file?: string): Promise<FoundConfig> {
  let read: Document | undefined;
  const data: Loader = (path) => {
    read = readDocument(path);
    return read.data ?? {};
  };
  const code: Loader = async (path) => {
    const { createJiti } = await import("jiti");
    return createJiti(path, { fsCache: false }).import(path, { default: true });
  };
  const loaders = {
    ".yaml": data,
    ".yml": data,
    ".json": data,
    noExt: data,
    ".ts": code,
    ".js": code,
    ".mjs": code,
    ".cjs": code,
  };
  const explorer = cosmiconfig("forge", {
    searchPlaces: CONFIG_FILES,
    loaders,
    cache: false,
    ignoreEmptySearchPlaces: false,
  });
  const load = async (path: string): Promise<Document | undefined> => {
    // A broken package.json is the project's own matter, unless Forge's config is in it.
    if (basename(path) === "package.json" && !/"forge"\s*:\s*\{/.test(readFileSync(path, "utf8"))) return undefined;
    const found = await explorer.load(path).catch((error: unknown) => {
      throw error instanceof UsageError ? error : new UsageError(`${path} can't be loaded: ${messageOf(error)}`);
    });
    if (basename(path) === "package.json") return found?.config ? { file: path, data: found.config } : undefined;
    return read?.file === path ? read : { file: path, data: found?.config };
  };
  if (file !== undefined) {
    if (!existsSync(file)) throw new UsageError(`${file} doesn't exist. Name a config file.`);
    return { home: top, document: (await load(resolve(file))) ?? { file, data: {} }, exists: true };
  }
  for (let home = from; ; home = dirname(home)) {
    for (const path of CONFIG_FILES.map((name) => join(home, name)).filter(existsSync)) {
      const document = await load(path);
      if (document) return { home, document, exists: true };
    }
    if (home === top || home === dirname(home) || existsSync(join(home, BACKLOG_FILE))) return noConfig(home);
  }
}

/** The process's variables, over those in each folder's `.env`. */
export function readEnvironment(folders: readonly string[]): Environment {
  const files = folders.map((folder) => join(folder, ".env"));
  const saved = files.map((file) => {
    try {
      // Node 20 loses the key that follows a line of spaces.
      return parseEnv(readText(file).replace(/^[ \t]+(?=$|#|(export +)?\w+ *=)/gm, ""));
    } catch {
      // Absent, or a virtualenv of that name.
      return {};
    }
  });
  return Object.assign({}, ...saved, process.env);
}
