import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { nodesOf, parse } from "forge-agent/kit";
import { parseJson, type RunnerFile } from "#kit";
import { type Manifest, parseManifest } from "../packages.js";
import { BUILD_CONFIG } from "../roles.js";

const RUNNER_FIELDS = ["jest", "mocha", "ava", "vitest", "tap", "c8", "nyc", "config", "wireit", "nx"];
const ENTRY_FIELDS = ["main", "module", "exports", "imports", "bin"];

/** The scripts that a test run goes through, without those that build the product. */
function testScripts({ scripts = {} }: Manifest): string[] {
  const reached = new Set(["test", "install"]);
  for (const name of reached) {
    const words = `${scripts[name] ?? ""}`.split(/[\s"'&|;()]+/).map((word) => word.replace(/^npm:/, ""));
    const isNamed = (other: string) =>
      words.some((word) => word === other || (/:\*+$/.test(word) && other.startsWith(word.replace(/\*+$/, ""))));
    for (const other of Object.keys(scripts))
      if ([`pre${name}`, `post${name}`].includes(other) || (isNamed(other) && !/^(build|compile)/.test(other)))
        reached.add(other);
  }
  return [...reached];
}

const pick = (from: object | undefined, keys: string[]) =>
  Object.fromEntries(keys.map((key) => [key, Object(from)[key]]));

/** The text of the head's manifest with some values put in, or undefined if it has them already. */
function amended(head: Manifest, values: object): string | undefined {
  const text = `${JSON.stringify({ ...head, ...values }, null, 2)}\n`;
  return isDeepStrictEqual(JSON.parse(text), head) ? undefined : text;
}

/** All that a Vite config says about tests: its `test` block, and each word that asks about them or fakes something. */
function testSideOf(path: string, text: string | null): string[] {
  const root = parse(path, text ?? "");
  const pairs = root ? nodesOf(root, "pair").filter((pair) => pair.field("key")?.text() === "test") : [];
  const words = root ? nodesOf(root, "identifier", "property_identifier", "string_fragment") : [];
  return [...pairs, ...words.filter((word) => /test|mock|stub|fake/i.test(word.text()))].map((node) => node.text());
}

export function mergeRunner({ path, before, after }: RunnerFile): string | null | undefined {
  const name = posix.basename(path);
  if (BUILD_CONFIG.test(name)) return after;
  if (name.startsWith("vite.config."))
    return isDeepStrictEqual(testSideOf(path, before), testSideOf(path, after)) ? after : undefined;
  // Nx's file configures tests only through its targets. One with none may be the product's own data.
  if (name === "project.json" && ![before, after].some((text) => Object(parseJson(text)).targets)) return after;
  if (name !== "package.json") return undefined;
  const base = parseManifest(before ?? "{}");
  const head = parseManifest(after);
  if (!base || !head) return after;
  const names = before === null ? [] : [...testScripts(base), ...testScripts(head)];
  const scripts = (head.scripts ?? base.scripts) && { ...head.scripts, ...pick(base.scripts, names) };
  return amended(head, { ...pick(base, RUNNER_FIELDS), scripts }) ?? after;
}

/** The base's code is entered where the base said. */
export function runnerOnBase({ path, before, after }: RunnerFile): string | undefined {
  const base = parseManifest(before);
  const head = parseManifest(after);
  return posix.basename(path) === "package.json" && base && head ? amended(head, pick(base, ENTRY_FIELDS)) : undefined;
}
