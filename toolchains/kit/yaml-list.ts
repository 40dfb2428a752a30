import { chmod, mkdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { readDocument, UsageError, validate } from "forge-agent";
import { isSeq, parseDocument, type ScalarTag, type Tags } from "yaml";
import type { z } from "zod";

/** A number stays as it was typed: the id `007` is not the id `7`. */
const keepingNumbers = (tags: Tags): Tags =>
  tags.map((tag) => {
    if (typeof tag === "string" || tag.collection || !/:(int|float)$/.test(tag.tag)) return tag;
    const stringify: ScalarTag["stringify"] = (node, ...rest) => node.source ?? tag.stringify?.(node, ...rest) ?? "";
    return { ...tag, stringify };
  });

/** Adds items to a list in a person's file, keeping its comments. The file changes only if it then fits `schema`. */
export async function appendToList(
  file: string,
  key: string,
  items: readonly object[],
  schema: z.ZodType,
): Promise<void> {
  const path = await realpath(file).catch(() => file);
  const stats = await stat(path).catch(() => undefined);
  // What is unsound now would be overwritten.
  if (stats) validate({ ...readDocument(path), file }, schema);
  const before = stats ? await readFile(path, "utf8") : "";
  const document = parseDocument(before.replaceAll("\r\n", "\n"), { merge: true, customTags: keepingNumbers });
  if (document.toJS() === null) document.contents = null;
  if (!document.toJS()?.[key]) document.set(key, document.createNode([]));
  const list = document.get(key);
  if (!isSeq(list)) throw new UsageError(`${file}: ${key} is not a plain list. Add to it by hand.`);
  list.flow = false;
  for (const item of items) list.add(document.createNode(item));
  const text = document.toString({ lineWidth: 0 });

  const draft = `${path}.${process.pid}.new`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(draft, before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
    validate({ ...readDocument(draft), file, lineOf: undefined }, schema);
    if (stats) await chmod(draft, stats.mode);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
