import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, UsageError } from "../errors.js";
import type { Environment } from "../process/run.js";
import { BACKLOG_FILE } from "./backlog.js";
import { type Document, documentAt } from "./document.js";
import { readDotenv } from "./dotenv.js";
import { readDocument } from "./read-document.js";
import { findYaml, yamlNames } from "./text.js";

export const CONFIG_FILES = [
  ...yamlNames("studio/config.yaml"),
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
  if (file !== undefined) {
    if (!existsSync(file)) throw new UsageError(`${file} doesn't exist. Name a config file.`);
    return { home: top, document: (await loadConfig(resolve(file))) ?? { file, data: {} }, exists: true };
  }
  for (let home = from; ; home = dirname(home)) {
    for (const path of CONFIG_FILES.map((name) => join(home, name)).filter(existsSync)) {
      const document = await loadConfig(findYaml(path));
      if (document) return { home, document, exists: true };
    }
    if (home === top || home === dirname(home) || existsSync(findYaml(join(home, BACKLOG_FILE)))) return noConfig(home);
  }
}

export const isCode = (file: string): boolean => /\.[cm]?[jt]s$/.test(file);

async function loadConfig(file: string): Promise<Document | undefined> {
  if (isCode(file)) return { file, data: await importConfig(file) };
  if (basename(file) === "package.json") return readManifestConfig(file);
  const document = readDocument(file);
  // A config holds names and commands, after which `#word` is a comment to the shell as well.
  return { ...document, cuts: document.cuts?.filter(({ text }) => /#\d|#.*["']/.test(text)) };
}

function readManifestConfig(file: string): Document | undefined {
  // A broken package.json is the project's own matter, unless Forge's config is in it.
  if (!/"forge"\s*:\s*\{/.test(readFileSync(file, "utf8"))) return undefined;
  const document = documentAt(readDocument(file), "forge");
  return document.data ? document : undefined;
}

async function importConfig(file: string): Promise<unknown> {
  const { createJiti } = await import("jiti");
  return createJiti(file, { fsCache: false })
    .import(file, { default: true })
    .catch((error: unknown) => {
      throw new UsageError(`${file} can't be loaded: ${messageOf(error)}`);
    });
}

/** The process's variables, over those in each folder's `.env`. */
export const readEnvironment = (folders: readonly string[]): Environment =>
  Object.assign({}, ...folders.map((folder) => readDotenv(join(folder, ".env"))), process.env);
