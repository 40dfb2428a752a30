import { readFile } from "node:fs/promises";

/** The libraries that the page imports, by the name that it imports them under. */
const LIBRARIES = ["preact", "preact/hooks", "preact/jsx-runtime"];

const pathOf = (library: string) => `/libraries/${library}.js`;

/** Tells the browser where this server has each library, so that the page needs no bundler. */
export const IMPORT_MAP = JSON.stringify({
  imports: Object.fromEntries(LIBRARIES.map((name) => [name, pathOf(name)])),
});

/** Reads one of the page's modules or libraries. Resolves to undefined for any other path. */
export async function readScript(path: string): Promise<string | undefined> {
  const library = LIBRARIES.find((name) => pathOf(name) === path);
  if (library) return readFile(new URL(import.meta.resolve(library)), "utf8");
  if (!/^\/page\/[a-z-]+\.js$/.test(path)) return undefined;
  return readFile(new URL(`.${path}`, import.meta.url), "utf8").catch(() => undefined);
}
