import { readFile } from "node:fs/promises";
import { parseJson } from "../json.js";

/** What an earlier step wrote down as JSON. Nothing where the file is absent, or a crash or a full disk cut it short. */
export const readJsonFile = async <Value>(file: string): Promise<Value | undefined> =>
  parseJson(await readFile(file, "utf8").catch(() => "")) as Value | undefined;
