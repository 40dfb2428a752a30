import type { Tree } from "forge-agent";
import { type Table, tableAt } from "#kit";

/** Reads a YAML file of a tree. One that is missing or invalid is an empty table. */
export async function readYaml(tree: Tree, path: string): Promise<Table> {
  const text = await tree.read(path);
  if (!text) return {};
  const { parse } = await import("yaml");
  try {
    return tableAt(parse(text, { merge: true, logLevel: "error" }));
  } catch {
    return {};
  }
}

export const isScalar = (value: unknown): value is string | number | boolean =>
  ["string", "number", "boolean"].includes(typeof value);
