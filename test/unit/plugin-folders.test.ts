import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");

/** These list or re-export the other folders, which is their only job. */
const LISTS = ["plugins/builtins.ts", "plugins/api/main.ts", "toolchains/index.ts", "toolchains/languages.ts"];

const folderOf = (path) => path.split("/", 2).join("/");

test.each(["plugins", "quality", "toolchains"])("no folder of %s imports another's files", (top) => {
  const files = readdirSync(join(ROOT, top), { recursive: true })
    .map((path) => join(top, path))
    .filter((path) => /\.[cm]?ts$/.test(path) && !LISTS.includes(path));
  const crossing = files.flatMap((path) =>
    [...readFileSync(join(ROOT, path), "utf8").matchAll(/(?:from |import\()"(\.\.?\/[^"]+)"/g)]
      .map(([, specifier]) => join(dirname(path), specifier).replace(/\.js$/, ".ts"))
      .filter((imported) => folderOf(imported) !== folderOf(path) && !LISTS.includes(imported))
      .map((imported) => `${path} imports ${imported}`),
  );
  expect(files).not.toEqual([]);
  expect(crossing).toEqual([]);
});
