import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT } from "../support/project.ts";

/** The list of built-in plugins, and the file that adds the services to the kernel's types. */
const MAY_IMPORT_ANYTHING = ["plugins/builtins.ts", "plugins/api/main.ts"];
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*["'`](\.[^"'`]*)["'`]/g;
const NUMERIC_STAGE = /\bstage:\s*-?\d+/g;

function readSources(folder: string): [path: string, text: string][] {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => /\.(tsx?|mjs|md)$/.test(name))
    .map((name) => [`${folder}/${name}`, readFileSync(join(ROOT, folder, name), "utf8")]);
}

const pluginFolderOf = (path: string) => path.split("/").slice(0, 2).join("/");

function findCrossImports(path: string, text: string): string[] {
  return [...text.matchAll(RELATIVE_IMPORT)]
    .map(([, specifier]) => posix.join(posix.dirname(path), specifier))
    .filter((target) => pluginFolderOf(target) !== pluginFolderOf(path))
    .map((target) => `${path} imports ${target}`);
}

describe("plugin folders", () => {
  test("share code only through forge-agent/api and services", () => {
    const sources = readSources("plugins").filter(([path]) => !MAY_IMPORT_ANYTHING.includes(path));
    expect(sources.length).toBeGreaterThan(100);
    expect(sources.flatMap(([path, text]) => findCrossImports(path, text))).toEqual([]);
  });

  test.each([
    'import { ask } from "../../models/ask.js";',
    'import type { Endpoint } from "../../models/endpoints.js";',
    'export * from "../../api/models.js";',
    'import "../../models/index.js";',
    'const { ask } = await import("../../models/ask.js");',
  ])("a worker may not write: %s", (line) => {
    expect(findCrossImports("plugins/workers/builtin/loop.ts", line)).toHaveLength(1);
  });
});

test("every tap names its stage from STAGE", () => {
  const sources = ["kernel", "plugins", "quality", "toolchains", "studio"].flatMap(readSources);
  const numeric = sources.flatMap(
    ([path, text]) => text.match(NUMERIC_STAGE)?.map((found) => `${path}: ${found}`) ?? [],
  );
  expect(numeric).toEqual([]);
});
