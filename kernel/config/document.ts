import { readFileSync, statSync } from "node:fs";
import { closest, distance } from "fastest-levenshtein";
import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { UsageError } from "../errors.js";
import { isRecord, valueAt } from "./settings.js";

const MAX_DOCUMENT_BYTES = 5_000_000;

type Path = readonly PropertyKey[];

/** Data from a file that a person wrote, and the way back to where they wrote each key. */
export interface Document {
  file: string;
  data: unknown;
  lineOf?(path: Path): number | undefined;
  /** A scalar as it was typed: the id `1.10` is not the number 1.1. */
  sourceOf?(path: Path): string | undefined;
}

/** Neither parser takes a lone CR for a line's end, so a comment would swallow the whole file. */
export const readText = (file: string): string => new TextDecoder().decode(readFileSync(file)).replace(/\r\n?/g, "\n");

/** Reads YAML or JSON. */
export function readDocument(file: string): Document {
  if (statSync(file).size > MAX_DOCUMENT_BYTES)
    throw new UsageError(`${file} is over the limit of ${MAX_DOCUMENT_BYTES / 1e6} MB. Make it smaller.`);
  const text = readText(file);
  if (text.includes("\0")) throw new UsageError(`${file}:1: this is not UTF-8 text. Save the file as UTF-8.`);
  const lines = new LineCounter();
  const yaml = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge: true });
  const [fault] = yaml.errors;
  if (fault)
    throw new UsageError(`${file}:${lines.linePos(fault.pos[0]).line}: ${fault.message}. Correct the syntax there.`);
  const lineOf = (path: Path): number | undefined => {
    if (path.length === 0) return 1;
    const parent = yaml.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && `${key.value}` === path.at(-1))?.key
      : yaml.getIn(path, true);
    return isNode(node) && node.range ? lines.linePos(node.range[0]).line : lineOf(path.slice(0, -1));
  };
  const sourceOf = (path: Path) => {
    const node = yaml.getIn(path, true);
    return isScalar(node) ? node.source : undefined;
  };
  try {
    return { file, data: yaml.toJS(), lineOf, sourceOf };
  } catch (error) {
    throw new UsageError(`${file}: ${(error as Error).message}. Correct its aliases.`);
  }
}

/** A key with nothing after it means the same as no key. */
export function withoutBlanks(data: unknown): unknown {
  if (Array.isArray(data)) return data.map(withoutBlanks);
  if (!isRecord(data) || Object.getPrototypeOf(data) !== Object.prototype) return data;
  return Object.fromEntries(
    Object.entries(data).flatMap(([key, value]) => (value === null ? [] : [[key, withoutBlanks(value)]])),
  );
}

export function suggest(wrong: string, known: readonly string[]): string {
  const nearest = known.length > 0 ? closest(wrong, known) : "";
  const isNear = nearest && distance(wrong, nearest) <= Math.max(2, wrong.length / 2);
  return isNear ? `Did you mean "${nearest}"?` : `Choose from: ${known.join(", ")}.`;
}

/** Checks a document, and throws one message that names the file, the line, the key and the mend. */
export function validate<Value>(document: Document, schema: z.ZodType<Value>): Value {
  const data = withoutBlanks(document.data ?? {});
  let result = schema.safeParse(data);
  for (const issue of result.error?.issues ?? []) {
    const value = valueAt(data, issue.path);
    if (issue.code !== "invalid_type" || issue.expected !== "string" || !/number|boolean/.test(typeof value)) continue;
    const holder = valueAt(data, issue.path.slice(0, -1)) as Record<PropertyKey, unknown>;
    if (issue.path.length > 0) holder[issue.path.at(-1) ?? ""] = document.sourceOf?.(issue.path) ?? `${value}`;
  }
  if (!result.success) result = schema.safeParse(data);
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0] ?? ""] : issue.path;
  const line = document.lineOf?.(path);
  const key = z.core.toDotPath(path) || "the file";
  throw new UsageError(
    `${document.file}${line ? `:${line}` : ""}: ${key} ${explain(issue, valueAt(data, path), schema)}`,
  );
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  array: "a list",
  object: "keys with values",
  record: "keys with values",
  boolean: "true or false",
  int: "a whole number",
};

function explain(issue: z.core.$ZodIssue, value: unknown, schema: z.ZodType): string {
  if (issue.code === "unrecognized_keys")
    return `is not a known key. ${suggest(issue.keys[0] ?? "", keysAt(schema, issue.path))}`;
  if (value === undefined) return "is missing. Add it.";
  const shown = JSON.stringify(value).slice(0, 60);
  if (issue.code === "invalid_value") return `can't be ${shown}. ${suggest(`${value}`, issue.values.map(String))}`;
  if (issue.code === "invalid_type")
    return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}, not ${shown}.`;
  return /^[a-z]/.test(issue.message) ? `${issue.message}.` : `can't be ${shown}. ${issue.message}.`;
}

function keysAt(schema: z.ZodType, path: Path): string[] {
  type Node = { properties?: Record<PropertyKey, Node>; items?: Node; additionalProperties?: Node; anyOf?: Node[] };
  const objectOf = (node?: Node) => node?.anyOf?.find((option) => option.properties) ?? node;
  let node = objectOf(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as Node);
  for (const key of path) node = objectOf(node?.properties?.[key] ?? node?.items ?? node?.additionalProperties);
  return Object.keys(node?.properties ?? {});
}
