import { createRequire } from "node:module";
import { StepFailed, type Tree } from "forge-agent";
import { messageOf } from "#kernel";

/** A parsed TOML table, or any other object of settings. */
export type Table = Record<string, unknown>;

const library = (): typeof import("smol-toml") => createRequire(import.meta.url)("smol-toml");

/** Parses TOML. It throws if the text is invalid. */
export const parseToml = (text: string | null): Table => library().parse((text ?? "").replace(/^\uFEFF/, ""));

/** Writes a table as TOML. */
export const printToml = (table: Table): string => library().stringify(table);

/** Reads a TOML file of a tree. A missing file is an empty table, and an invalid one throws `StepFailed`. */
export async function readToml(tree: Tree, path: string): Promise<Table> {
  const text = await tree.read(path);
  try {
    return parseToml(text);
  } catch (error) {
    throw new StepFailed(`${path} is not valid TOML: ${messageOf(error)}`);
  }
}

/** The value at a path of keys in parsed settings, or undefined. */
export const valueAt = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((table, key) => (table as Table | undefined)?.[key], value);

/** The table at a path of keys, or an empty one. */
export function tableAt(value: unknown, ...keys: string[]): Table {
  const found = valueAt(value, ...keys);
  return typeof found === "object" && found !== null ? (found as Table) : {};
}

/** The list at a path of keys. A single value becomes a list of one. */
export const listAt = (value: unknown, ...keys: string[]): unknown[] => [valueAt(value, ...keys) ?? []].flat();

/** The strings in the list at a path of keys. */
export const stringsAt = (value: unknown, ...keys: string[]): string[] =>
  listAt(value, ...keys).filter((item) => typeof item === "string");
