import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, truncate } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, UsageError } from "forge-agent";
import { parseJson } from "forge-agent/kit";
import type { z } from "zod";
import { writeJson } from "../eval/baseline.js";
import { checked, readText, valuesIn } from "./json-file.js";

/** A file that gains a row as each task ends, so that a run can resume from it: JSON Lines, or else one list. */
export async function openRows<Shape extends z.ZodRawShape>(file: string, schema: z.ZodObject<Shape>, asList = false) {
  const text = existsSync(file) ? await readText(file) : "";
  const tail = text.slice(text.lastIndexOf("\n") + 1);
  const isTorn = tail.startsWith(`{"${Object.keys(schema.shape)[0]}":`) && !parseJson(tail);
  const rows = valuesIn(isTorn ? text.slice(0, -tail.length) : text, file).map((value) => checked(value, schema));
  const isList = asList || text.trimStart().startsWith("[");
  const write = async (...more: object[]) => {
    if (!isList) return appendFile(file, more.map((row) => `${JSON.stringify(row)}\n`).join(""));
    await writeJson(file, [...valuesIn(await readText(file), file).map(({ data }) => data), ...more]);
  };
  try {
    await mkdir(dirname(file), { recursive: true });
    if (isTorn) await truncate(file, (await readFile(file)).lastIndexOf("\n") + 1);
    // Also with nothing to add: a file that can't be written should stop the run before any task is paid for.
    await appendFile(file, tail && !isTorn ? "\n" : "");
    await write();
  } catch (error) {
    throw new UsageError(`Can't write ${file}: ${messageOf(error)}. Name another file with --out.`);
  }
  return {
    rows,
    async add(row: (typeof rows)[number]): Promise<void> {
      await write(schema.parse(row));
      rows.push(row);
    },
  };
}
