import { readFile } from "node:fs/promises";
import { UsageError } from "forge-agent";
import type { z } from "zod";
import { messageOf } from "#kernel";

/** Reads a UTF-8 file, without its byte order mark. */
export async function readText(file: string): Promise<string> {
  const text = await readFile(file)
    .then((bytes) => new TextDecoder().decode(bytes))
    .catch((error: unknown) =>
      Promise.reject(new UsageError(`Can't read ${file}: ${messageOf(error)}. Check the path.`)),
    );
  if (!text.includes("\0")) return text;
  throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8. A data set must be JSON or JSON Lines.`);
}

/** A parsed value, with its location for error messages. */
export interface LocatedValue {
  data: unknown;
  place: string;
}

/** Parses JSON or JSON Lines, including values that `jq` spread over many lines. Arrays are flattened. */
export function parseJsonValues(text: string, file: string): LocatedValue[] {
  let line = 1;
  const pieces = text.trimStart().startsWith("[") ? [text] : text.split(/(?<=\n)(?=\{)/);
  return pieces.flatMap((piece) => {
    const place = `${file}:${line}`;
    line += piece.split("\n").length - 1;
    if (!piece.trim()) return [];
    try {
      const data: unknown = JSON.parse(piece);
      if (!Array.isArray(data)) return { data, place };
      return data.map((item, index) => ({ data: item, place: `${file}: item ${index + 1}` }));
    } catch (error) {
      throw new UsageError(`${place} is not JSON: ${messageOf(error)}. Fix it, or choose another file.`);
    }
  });
}

export function validateValue<Row>({ data, place }: LocatedValue, schema: z.ZodType<Row>): Row {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => [path.join("."), message].join(" ").trim());
  throw new UsageError(`${place}: ${problems.join("; ")}. Fix it, or choose another file.`);
}
