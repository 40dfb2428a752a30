import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, truncate } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, UsageError } from "forge-agent";
import type { z } from "zod";

/** A file's text, less any byte order mark. */
export const readText = (file: string): Promise<string> =>
  readFile(file).then(
    (bytes) => new TextDecoder().decode(bytes),
    (error: unknown) => Promise.reject(new UsageError(`Can't read ${file}: ${messageOf(error)}. Check the path.`)),
  );

export function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${place} is not JSON: ${messageOf(error)}. Mend it, or name another file.`);
  }
}

export function checked<Row>(data: unknown, schema: z.ZodType<Row>, place: string): Row {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map(({ path, message }) => [path.join("."), message].join(" ").trim());
  throw new UsageError(`${place}: ${faults.join("; ")}. Mend it, or name another file.`);
}

export const parseLines = <Row>(text: string, schema: z.ZodType<Row>, file: string): Row[] =>
  text.split("\n").flatMap((line, index) => {
    const place = `${file}:${index + 1}`;
    return line.trim() ? [checked(parseJson(line, place), schema, place)] : [];
  });

/** A JSON Lines file that gains a row as each task ends, so that a run can resume from it. */
export async function openRows<Shape extends z.ZodRawShape>(file: string, schema: z.ZodObject<Shape>) {
  const text = existsSync(file) ? await readText(file) : "";
  const tail = text.slice(text.lastIndexOf("\n") + 1);
  const isTorn = tail.startsWith(`{"${Object.keys(schema.shape)[0]}":`) && !isJson(tail);
  const whole = isTorn ? text.slice(0, -tail.length) : text;
  const rows = parseLines(whole, schema, file);
  try {
    await mkdir(dirname(file), { recursive: true });
    if (isTorn) await truncate(file, (await readFile(file)).lastIndexOf("\n") + 1);
    // Also with nothing to add: a file that can't be written should stop the run before any task is paid for.
    await appendFile(file, tail && !isTorn ? "\n" : "");
  } catch (error) {
    throw new UsageError(`Can't write ${file}: ${messageOf(error)}. Name another file with --out.`);
  }
  return {
    rows,
    async add(row: (typeof rows)[number]): Promise<void> {
      await appendFile(file, `${JSON.stringify(schema.parse(row))}\n`);
      rows.push(row);
    },
  };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
