import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const KERNEL = join(import.meta.dirname, "../../kernel");

/** Lowest first. A file may import from its own layer, and from those before it. */
const LAYERS = [
  ...["data", "schema", "errors"],
  ...["process", "secrets", "journal", "git", "pool", "config", "state"],
  ...["contracts", "host", "proof", "pipeline", "session"],
];
const ENTRIES = ["index.ts", "helpers.ts", "thread-helpers.ts"];

const layerOf = (path) => LAYERS.indexOf(path.split(/[/.]/)[0]);
const files = readdirSync(KERNEL, { recursive: true }).filter(
  (path) => path.endsWith(".ts") && !ENTRIES.includes(path),
);

test("every file of the kernel is in a layer", () => {
  expect(files.filter((path) => layerOf(path) < 0)).toEqual([]);
});

test("the kernel's imports run one way", () => {
  const upward = files.flatMap((path) => {
    const imports = [...readFileSync(join(KERNEL, path), "utf8").matchAll(/from "(\.[^"]+)"/g)];
    return imports
      .map(([, specifier]) => join(dirname(path), specifier))
      .filter((imported) => layerOf(imported) < 0 || layerOf(imported) > layerOf(path))
      .map((imported) => `${path} imports ${imported}`);
  });
  expect(upward).toEqual([]);
});
