import { createRequire } from "node:module";
import { messageOf, StepFailed, type Tree } from "forge-agent";

export type Table = Record<string, unknown>;

const library = (): typeof import("smol-toml") => createRequire(import.meta.url)("smol-toml");

/** It throws where the text is no TOML. */
export const parseToml = (text: string | null): Table => library().parse((text ?? "").replace(/^\uFEFF/, ""));

export const printToml = (table: Table): string => library().stringify(table);

/** An absent file reads as empty. */
export async function readToml(tree: Tree, path: string): Promise<Table> {
  const text = await tree.read(path);
  try {
    return parseToml(text);
  } catch (error) {
    throw new StepFailed(`${path} is not valid TOML: ${messageOf(error)}`);
  }
}

export const valueAt = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((table, key) => (table as Table | undefined)?.[key], value);

export function tableAt(value: unknown, ...keys: string[]): Table {
  const found = valueAt(value, ...keys);
  return typeof found === "object" && found !== null ? (found as Table) : {};
}

export const listAt = (value: unknown, ...keys: string[]): unknown[] => [valueAt(value, ...keys) ?? []].flat();

export const stringsAt = (value: unknown, ...keys: string[]): string[] =>
  listAt(value, ...keys).filter((item) => typeof item === "string");
