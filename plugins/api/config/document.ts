import { closest, distance } from "fastest-levenshtein";
import { UsageError } from "forge-agent";
import { z } from "zod";
import type { Document, Path, TruncatedValue } from "#kernel";
import { isRecord, valueAt } from "#kernel";
import { deepMerge } from "./deep-merge.js";

/** The part of a document under one key. */
export const documentAt = ({ file, data, lineOf, sourceOf }: Document, key: string): Document => ({
  file,
  data: valueAt(data, [key]),
  lineOf: (path) => lineOf?.([key, ...path]),
  sourceOf: (path) => sourceOf?.([key, ...path]),
});

/** Merges two documents. Each key keeps the file and line that it came from. */
export function layerDocuments(under: Document, over: Document): Document {
  const sourceDocument = (path: Path) =>
    valueAt(over.data, path) == null && valueAt(under.data, path) != null ? under : over;
  return {
    ...over,
    data: deepMerge(removeNulls(under.data), removeNulls(over.data ?? {})),
    fileOf: (path) => sourceDocument(path).fileOf?.(path) ?? sourceDocument(path).file,
    lineOf: (path) => sourceDocument(path).lineOf?.(path),
    sourceOf: (path) => sourceDocument(path).sourceOf?.(path),
  };
}

/** `FILE:LINE` of a key, or the file alone where it has no lines. */
export function formatLocation({ file, fileOf, lineOf }: Document, path: Path): string {
  const line = lineOf?.(path);
  return `${fileOf?.(path) ?? file}${line ? `:${line}` : ""}`;
}

/** Removes keys whose value is null, since an empty key means the same as no key. */
export function removeNulls(data: unknown): unknown {
  if (Array.isArray(data)) return data.map(removeNulls);
  if (!isRecord(data) || Object.getPrototypeOf(data) !== Object.prototype) return data;
  return Object.fromEntries(
    Object.entries(data).flatMap(([key, value]) => (value === null ? [] : [[key, removeNulls(value)]])),
  );
}

/** Returns a "Did you mean" hint for a misspelt name, or "" if no known name is close. */
export function suggest(wrong: string, known: readonly string[]): string {
  const nearest = known.length > 0 ? closest(wrong, known) : "";
  const isNear = nearest && distance(wrong, nearest) <= Math.max(2, wrong.length / 2);
  return isNear ? `Did you mean "${nearest}"?` : `Choose from: ${known.join(", ")}.`;
}

/** Throws if `null` or `~` was typed at one of these paths, where it may be meant as text and would be dropped. */
export function refuseTypedNull(document: Document, paths: readonly Path[]): void {
  for (const path of paths) {
    const typed = valueAt(document.data, path) === null && document.sourceOf?.(path);
    if (typed)
      throw new UsageError(
        `${formatLocation(document, path)}: ${z.core.toDotPath(path)} is ${typed}, which YAML reads as no value. Write "${typed}" in quotes, or remove the key.`,
      );
  }
}

/** Checks a document, and throws one message that names the file, the line, the key and the fix. */
export function validate<Value>(document: Document, schema: z.ZodType<Value>): Value {
  const toError = (path: Path, cause: string) =>
    new UsageError(`${formatLocation(document, path)}: ${z.core.toDotPath(path) || "the file"} ${cause}`);
  const data = removeNulls(document.data ?? {});
  let result = schema.safeParse(data);
  if (!result.success) {
    for (const { path, expected } of findTypeErrors(result.error.issues)) {
      const meant = coerceScalar(expected, valueAt(data, path), () => document.sourceOf?.(path));
      if (meant !== undefined) setAt(data, path, meant);
    }
    result = schema.safeParse(data);
  }
  const cut = findTruncation(data, document.truncated ?? [], schema);
  if (cut)
    throw toError(
      cut.path,
      `ends at the "#", which starts a comment. To keep it all, write ${JSON.stringify(cut.text)} in quotes. For a comment, put a space after the "#".`,
    );
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0] ?? ""] : issue.path;
  throw toError(path, explain(issue, valueAt(data, path), schema));
}

/** The places where the schema, or one branch of a union in it, wanted another type. */
const findTypeErrors = (issues: readonly z.core.$ZodIssue[]): { path: Path; expected: string }[] =>
  issues.flatMap((issue) => {
    if (issue.code !== "invalid_union") return issue.code === "invalid_type" ? [issue] : [];
    return findTypeErrors(issue.errors.flat()).map((toError) => ({
      ...toError,
      path: [...issue.path, ...toError.path],
    }));
  });

/** Converts a scalar to the expected type if its meaning is unambiguous, such as "3" for a number. */
function coerceScalar(expected: string, value: unknown, asTyped: () => string | undefined): unknown {
  if (typeof value === "number" || typeof value === "boolean")
    return expected === "string" ? (asTyped() ?? `${value}`) : undefined;
  if (typeof value !== "string") return undefined;
  if (expected === "number" && /^-?\d+(\.\d+)?$/.test(value)) return Number(value);
  if (expected === "boolean" && /^(true|yes|on|false|no|off)$/i.test(value)) return /^(true|yes|on)$/i.test(value);
  return undefined;
}

/**
 * Finds a value that a `#` may have cut short. If the schema would refuse the longer text, the rest is just a comment.
 */
function findTruncation(
  data: unknown,
  truncated: readonly TruncatedValue[],
  schema: z.ZodType,
): TruncatedValue | undefined {
  if (truncated.length === 0) return undefined;
  const uncut = removeNulls(data);
  for (const { path, text } of truncated) setAt(uncut, path, text);
  const refused = (schema.safeParse(uncut).error?.issues ?? []).flatMap((issue) =>
    issue.code === "unrecognized_keys" ? issue.keys.map((key) => [...issue.path, key]) : [issue.path],
  );
  const refusedPaths = new Set(refused.map((path) => z.core.toDotPath(path)));
  return truncated.find(({ path }) => !refusedPaths.has(z.core.toDotPath(path)));
}

function setAt(data: unknown, path: Path, value: unknown): void {
  const holder = valueAt(data, path.slice(0, -1));
  if (path.length > 0 && typeof holder === "object" && holder) Reflect.set(holder, path.at(-1) ?? "", value);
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
    return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}, not ${shown}.${typeHint(issue.expected, value)}`;
  return /^[a-z]/.test(issue.message) ? `${issue.message}.` : `can't be ${shown}. ${issue.message}.`;
}

function typeHint(expected: string, value: unknown): string {
  if (expected === "string" && isRecord(value)) return " Put quotes around text that holds a colon.";
  return typeof value === "string" && /^[\w-]+:\S/.test(value) ? " Put a space after the colon." : "";
}

function keysAt(schema: z.ZodType, path: Path): string[] {
  type Node = { properties?: Record<PropertyKey, Node>; items?: Node; additionalProperties?: Node; anyOf?: Node[] };
  const objectOf = (node?: Node) => node?.anyOf?.find((option) => option.properties) ?? node;
  let node = objectOf(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as Node);
  for (const key of path) node = objectOf(node?.properties?.[key] ?? node?.items ?? node?.additionalProperties);
  return Object.keys(node?.properties ?? {});
}
