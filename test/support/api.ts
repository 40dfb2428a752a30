import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./project.ts";

const read = (path) => readFileSync(path, "utf8");
const RE_EXPORT = /export (?:type )?\{([^}]*)\} from "([^"]+)"/g;

/** The names that a module exports from others, each with the module that it comes from. */
const reExports = (file) =>
  [...read(file).matchAll(RE_EXPORT)].flatMap(([, names, from]) =>
    names.match(/\w+(?=\s*(,|$))/g).map((name) => ({ name, from })),
  );

/** The first paragraph of a name's doc comment, or undefined if it has none. */
function describe(file, { name, from }) {
  if (!from.startsWith(".") && !from.startsWith("forge-agent")) return `From \`${from}\`.`;
  const source = from.startsWith(".") ? join(dirname(file), from.replace(/\.js$/, ".ts")) : ENTRIES[from];
  const further = reExports(source).find((other) => other.name === name);
  if (further) return describe(source, further);
  const declared = new RegExp(`/\\*\\*((?:(?!\\*/).)*)\\*/\\nexport (?:async )?\\w+\\*? ${name}\\b`, "s");
  const [paragraph] =
    read(source)
      .match(declared)?.[1]
      .split(/\n \*\n/) ?? [];
  return paragraph
    ?.replace(/\n \*?/g, " ")
    .replace(/ +/g, " ")
    .trim();
}

/** Each public entry of the package, with its source file. */
const ENTRIES = Object.fromEntries(
  Object.entries(JSON.parse(read(join(ROOT, "package.json"))).exports)
    .filter(([entry]) => entry !== "./package.json")
    .map(([entry, target]) => [
      join("forge-agent", entry),
      join(ROOT, (target.default ?? target).replace("./dist/", "").replace(/\.js$/, ".ts")),
    ]),
);

export const publicApi = () =>
  Object.entries(ENTRIES).map(([entry, file]) => ({
    entry,
    names: reExports(file)
      .map((one) => ({ name: one.name, description: describe(file, one) }))
      .sort((a, b) => a.name.localeCompare(b.name, "en")),
  }));
