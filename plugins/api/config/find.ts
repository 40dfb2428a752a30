import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { UsageError } from "forge-agent";
import type { Document, Permission } from "#kernel";
import { messageOf } from "#kernel";
import { BACKLOG_FILE } from "./backlog.js";
import { documentAt } from "./document.js";
import { readDocument } from "./read-document.js";
import { findYaml, yamlNames } from "./text.js";

/** In order of precedence. The names in one group have no order, so only one of them may exist. */
const CONFIG_GROUPS = [
  yamlNames("studio/config.yaml"),
  ...["js", "mjs", "ts"].map((extension) => [`forge.config.${extension}`]),
  ["", ".json", ".yaml", ".yml", ".js", ".mjs", ".cjs", ".ts"].map((extension) => `.forgerc${extension}`),
  ["package.json"],
  ["studio/config.json", ...["yaml", "yml", "json", "cjs"].map((extension) => `forge.config.${extension}`)],
];
/** The names that a project's config file may have. */
export const CONFIG_FILES = CONFIG_GROUPS.flat();

export interface FoundConfig {
  /** The folder that the config or the backlog belongs to: the top of the repository, or a project inside it. */
  home: string;
  document: Document;
  exists: boolean;
  /** The other configs in that folder, which aren't read. */
  ignored?: string[];
}

/** Asks the user for permissions, and throws if they refuse. */
type Consent = { require(permissions: readonly Permission[], home: string): Promise<void> };

export const noConfig = (home: string): FoundConfig => ({
  home,
  document: { file: join(home, "studio/config.yaml"), data: {} },
  exists: false,
});

/** Looks from `from` up to `top`. A `file` that is named is taken as it is. Config in code runs only with `consent`. */
export async function findConfig(from: string, top: string, consent: Consent, file?: string): Promise<FoundConfig> {
  const load = async (path: string, home: string) => {
    if (isCode(path) && isInFolder(top, path)) await consent.require([codePermission(path)], home);
    return loadConfig(path);
  };
  if (file !== undefined) {
    if (!existsSync(file)) throw new UsageError(`${file} doesn't exist. Name a config file.`);
    return { home: top, document: (await load(resolve(file), top)) ?? { file, data: {} }, exists: true };
  }
  for (let home = from; ; home = dirname(home)) {
    const groups = CONFIG_GROUPS.map((names) => names.map((name) => join(home, name)).filter(mayHoldConfig));
    for (const [at, [path, twin]] of groups.entries()) {
      if (twin) throw new UsageError(`${path} and ${basename(twin)} both exist. Merge them, and delete one.`);
      const document = path && (await load(path, home));
      if (document) return { home, document, exists: true, ignored: groups.slice(at + 1).flat() };
    }
    if (home === top || home === dirname(home) || existsSync(findYaml(join(home, BACKLOG_FILE)))) return noConfig(home);
  }
}

/** Whether a file lies in a folder, as it was named or with its own folder's links resolved. */
export const isInFolder = (folder: string, file: string): boolean =>
  [file, join(realpathSync(dirname(file)), basename(file))].some((path) => !relative(folder, path).startsWith("../"));

export const codePermission = (file: string): Permission => ({
  name: basename(file),
  why: "is code that runs with your rights",
  files: [file],
});

export const isCode = (file: string): boolean => /\.[cm]?[jt]s$/.test(file);

async function loadConfig(file: string): Promise<Document | undefined> {
  if (isCode(file)) return { file, data: await importConfig(file) };
  if (basename(file) === "package.json") return readManifestConfig(file);
  const document = readDocument(file);
  // A config holds names and commands, after which `#word` is a comment to the shell as well.
  return { ...document, truncated: document.truncated?.filter(({ text }) => /#\d|#.*["']/.test(text)) };
}

/** A broken package.json is an error only if it holds Forge's config. */
const mayHoldConfig = (file: string): boolean =>
  existsSync(file) && (basename(file) !== "package.json" || /"forge"\s*:\s*\{/.test(readFileSync(file, "utf8")));

function readManifestConfig(file: string): Document | undefined {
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
