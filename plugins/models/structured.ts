import { parseJson } from "forge-agent/kit";
import { z } from "zod";

/** Bounds the search in a reply that is mostly brackets. */
const MAX_STARTS = 200;

export const formatRequest = (schema: object): string =>
  `Answer with one JSON value and nothing else. Its JSON Schema:\n${JSON.stringify({ ...schema, $schema: undefined })}`;

/**
 * The JSON values in a reply, in order: the whole of it, or else each outermost object or list, in or out of fences.
 * Only text that doesn't parse is repaired. A value that was cut off is never completed, nor searched for smaller ones.
 */
export function jsonValuesIn(reply: string): unknown[] {
  const whole = parseJson(reply);
  if (whole !== undefined) return [whole];
  const text = reply.replace(/^\s*<think>[\s\S]*?<\/think>/, "");
  const values: unknown[] = [];
  const opening = /\{\s*["}]|\[\s*[-"{[\]\d]/g;
  for (let starts = 0, match = opening.exec(text); match && starts < MAX_STARTS; match = opening.exec(text), starts++) {
    const { end, repaired } = scan(text, match.index);
    if (end === undefined) {
      if (/^[[\s]*\{/.test(match[0])) break;
      continue;
    }
    const value = parseJson(text.slice(match.index, end)) ?? parseJson(repaired);
    if (value) values.push(value);
    opening.lastIndex = end;
  }
  return values;
}

/** The answer that fits. Where two do and they differ, which one was meant is not ours to guess. */
export function readStructured<Value>(reply: string, schema: z.ZodType<Value>): { value: Value } | { fault: string } {
  const results = jsonValuesIn(reply).map((value) => ({ given: value, ...schema.safeParse(value) }));
  const answers = results.filter((result) => result.success).filter(({ given }) => isMeant(given, reply, schema));
  if (new Set(answers.map(({ data }) => JSON.stringify(data))).size > 1)
    return { fault: "It holds several different answers." };
  if (answers[0]) return { value: answers[0].data };
  const error = results.findLast((result) => !result.success)?.error;
  return { fault: error ? z.prettifyError(error) : "It holds no complete JSON value with the fields asked for." };
}

/** Defaults let a stray `{}` or `[]` in prose fit, and so would an object with none of the schema's keys. */
function isMeant(given: unknown, reply: string, schema: z.ZodType): boolean {
  if (typeof given !== "object" || given === null) return true;
  const keys = Object.keys(given);
  if (keys.length === 0) return /^\s*(\{\s*\}|\[\s*\])\s*$|```(json)?\s*(\{\s*\}|\[\s*\])\s*```\s*$/.test(reply);
  return !(schema instanceof z.ZodObject) || keys.some((key) => key in schema.shape);
}

/** Finds the bracket that closes the one at `start`, and mends trailing commas and raw line breaks in strings. */
function scan(text: string, start: number): { end?: number; repaired: string } {
  let [repaired, depth, inString] = ["", 0, false];
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (inString && character === "\\") repaired += character + text.charAt(++at);
    else if (inString && character < " ") repaired += JSON.stringify(character).slice(1, -1);
    else if (inString || character !== "," || !/^\s*[}\]]/.test(text.slice(at + 1, at + 80))) repaired += character;
    if (character === '"') inString = !inString;
    else if (!inString && "{[".includes(character)) depth++;
    else if (!inString && "}]".includes(character) && --depth === 0) return { end: at + 1, repaired };
  }
  return { repaired };
}
