import { readFile } from "node:fs/promises";
import { messageOf, UsageError } from "forge-agent";
import type { z } from "zod";

/** A file's text, less any byte order mark. */
export async function readText(file: string): Promise<string> {
  const text = await readFile(file)
    .then((bytes) => new TextDecoder().decode(bytes))
    .catch((error: unknown) =>
      Promise.reject(new UsageError(`Can't read ${file}: ${messageOf(error)}. Check the path.`)),
    );
  if (!text.includes("\0")) return text;
  throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8: a data set as JSON or JSON Lines.`);
}

/** A value, and where a message finds it. */
export interface Placed {
  data: unknown;
  place: string;
}

/** The values of a JSON file or of JSON Lines, also where `jq` has spread each over many lines. Lists are opened. */
export function valuesIn(text: string, file: string): Placed[] {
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
      throw new UsageError(`${place} is not JSON: ${messageOf(error)}. Mend it, or name another file.`);
    }
  });
}

export function checked<Row>({ data, place }: Placed, schema: z.ZodType<Row>): Row {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map(({ path, message }) => [path.join("."), message].join(" ").trim());
  throw new UsageError(`${place}: ${faults.join("; ")}. Mend it, or name another file.`);
}
