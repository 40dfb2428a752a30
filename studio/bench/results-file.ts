import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, truncate } from "node:fs/promises";
import { dirname } from "node:path";
import { UsageError } from "forge-agent";
import type { z } from "zod";
import { messageOf, parseJson } from "#kernel";
import { writeJson } from "../eval/baseline.js";
import { parseJsonValues, readText, validateValue } from "./json-file.js";

/** Opens a results file, from which a run can resume. It holds JSON Lines, or one JSON array. */
export async function openResultsFile<Shape extends z.ZodRawShape>(
  file: string,
  schema: z.ZodObject<Shape>,
  asList = false,
) {
  const text = existsSync(file) ? await readText(file) : "";
  const tail = text.slice(text.lastIndexOf("\n") + 1);
  const isTruncated = tail.startsWith(`{"${Object.keys(schema.shape)[0]}":`) && !parseJson(tail);
  const rows = parseJsonValues(isTruncated ? text.slice(0, -tail.length) : text, file).map((value) =>
    validateValue(value, schema),
  );
  const isList = asList || text.trimStart().startsWith("[");
  const write = async (...more: object[]) => {
    if (!isList) return appendFile(file, more.map((row) => `${JSON.stringify(row)}\n`).join(""));
    await writeJson(file, [...parseJsonValues(await readText(file), file).map(({ data }) => data), ...more]);
  };
  try {
    await mkdir(dirname(file), { recursive: true });
    if (isTruncated) await truncate(file, (await readFile(file)).lastIndexOf("\n") + 1);
    // Write now, so that an unwritable file stops the run before any money is spent.
    await appendFile(file, tail && !isTruncated ? "\n" : "");
    await write();
  } catch (error) {
    throw new UsageError(`Can't write ${file}: ${messageOf(error)}. Choose another file with --out.`);
  }
  return {
    rows,
    async add(row: (typeof rows)[number]): Promise<void> {
      await write(schema.parse(row));
      rows.push(row);
    },
  };
}
