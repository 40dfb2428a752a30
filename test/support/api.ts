import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./project.ts";

const read = (path) => readFileSync(path, "utf8");
const RE_EXPORT = /export (?:type )?\{([^}]*)\} from "([^"]+)"/g;

const sourceOf = (file, from) => join(dirname(file), from.replace(/\.js$/, ".ts"));

/** The names that a module exports from others, each with the file that lists it and the module that it comes from. */
function reExports(file) {
  const named = [...read(file).matchAll(RE_EXPORT)].flatMap(([, names, from]) =>
    names.match(/\w+(?=\s*(,|$))/g).map((name) => ({ file, name, from })),
  );
  const whole = [...read(file).matchAll(/export \* from "([^"]+)"/g)];
  return [...named, ...whole.flatMap(([, from]) => reExports(sourceOf(file, from)))];
}

/** The first paragraph of a name's doc comment, or undefined if it has none. */
function describe({ file, name, from }) {
  if (!from.startsWith(".") && !from.startsWith("forge-agent")) return `From \`${from}\`.`;
  const source = from.startsWith(".") ? sourceOf(file, from) : ENTRIES[from];
  const further = reExports(source).find((other) => other.name === name);
  if (further) return describe(further);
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
      join(ROOT, (target.types ?? target).replace("./dist/", "").replace(/\.(js|d\.ts)$/, ".ts")),
    ]),
);

export const publicApi = () =>
  Object.entries(ENTRIES).map(([entry, file]) => ({
    entry,
    names: reExports(file)
      .map((one) => ({ name: one.name, description: describe(one) }))
      .sort((a, b) => a.name.localeCompare(b.name, "en")),
  }));
