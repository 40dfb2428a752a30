import { chmod, mkdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { UsageError } from "forge-agent";
import { type Document, isScalar, isSeq, parseDocument, type ScalarTag, type Tags } from "yaml";
import type { z } from "zod";
import { findYaml, readDocument, readTextFile, validate } from "#config";

/** A number stays as it was typed: the id `007` is not the id `7`. */
const keepingNumbers = (tags: Tags): Tags =>
  tags.map((tag) => {
    if (typeof tag === "string" || tag.collection || !/:(int|float)$/.test(tag.tag)) return tag;
    const stringify: ScalarTag["stringify"] = (node, ...rest) => node.source ?? tag.stringify?.(node, ...rest) ?? "";
    return { ...tag, stringify };
  });

/** Appends items to a list in a YAML file, keeping its comments. It writes nothing unless the result fits `schema`. */
export const appendToList = (file: string, key: string, items: readonly object[], schema: z.ZodType): Promise<void> =>
  editYaml(findYaml(file), schema, (document) => {
    const held = document.get(key);
    if (held === undefined || held === null) document.set(key, document.createNode([]));
    const list = document.get(key);
    if (!isSeq(list)) throw new UsageError(`${file}: ${key} is not a plain list. Add to it by hand.`);
    list.flow = false;
    for (const item of items) list.add(document.createNode(item));
  });

/** Edits a YAML file, keeping its comments, numbers and line endings. The file must fit `schema` before and after. */
export async function editYaml(
  file: string,
  schema: z.ZodType | null,
  edit: (document: Document) => void,
): Promise<void> {
  const path = await realpath(file).catch(() => file);
  const stats = await stat(path).catch(() => undefined);
  const source = stats && readTextFile(file);
  // What is unsound now would be overwritten.
  source?.requireUtf8();
  if (source && schema) validate(readDocument(file), schema);
  const before = stats ? await readFile(path, "utf8") : "";
  const document: Document = parseDocument(source?.text ?? "", { merge: true, customTags: keepingNumbers });
  if (isScalar(document.contents) && document.contents.value === null) document.contents = null;
  edit(document);
  const text = document.toString({ lineWidth: 0 });

  const draft = `${path}.${process.pid}.new`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(draft, before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
    if (schema) validate({ ...readDocument(draft), file, lineOf: undefined }, schema);
    if (stats) await chmod(draft, stats.mode);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
