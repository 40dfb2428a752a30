import { readFile } from "node:fs/promises";
import { parseJson } from "../json.js";

/** Reads a JSON file that an earlier step wrote. Returns undefined if it is missing or truncated. */
export const readJsonFile = async <Value>(file: string): Promise<Value | undefined> =>
  parseJson(await readFile(file, "utf8").catch(() => "")) as Value | undefined;
