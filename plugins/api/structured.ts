import { z } from "zod";
import { parseJson } from "#kernel";

/** Bounds the search in a reply that is mostly brackets. */
const MAX_STARTS = 200;

/** The sentence that asks a model to answer with JSON that fits a JSON Schema. */
export const jsonInstructions = (schema: object): string =>
  `Answer with one JSON value and nothing else. Its JSON Schema:\n${JSON.stringify({ ...schema, $schema: undefined })}`;

interface ParsedReply {
  /** The reply without its thinking. */
  text: string;
  values: { value: unknown; source: string }[];
  isCutOff: boolean;
}

/**
 * Splits a model's reply into its text and its JSON values: the whole reply, or else each outermost object or list, in or out of fences.
 * Only text that doesn't parse is repaired. A value that was cut off is never completed, nor searched for smaller ones.
 */
export function parseReply(reply: string): ParsedReply {
  const whole = parseJson(reply);
  if (whole !== undefined) return { text: reply, values: [{ value: whole, source: reply }], isCutOff: false };
  const text = reply.replace(/^\s*<(think(?:ing)?)>[\s\S]*?(<\/\1>|$)/, "");
  const parts: ParsedReply = { text, values: [], isCutOff: false };
  const opening = /\{\s*["}]|\[\s*[-"{[\]\d]/g;
  let starts = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    starts++;
    if (starts > MAX_STARTS) {
      parts.isCutOff = true;
      break;
    }
    const { end, repaired } = scanJson(text, match.index);
    if (end === undefined) {
      // An unclosed object is a cut-off answer. An unclosed list is more likely a bracket in prose.
      parts.isCutOff = /^[[\s]*\{/.test(match[0]);
      if (parts.isCutOff) break;
      continue;
    }
    const source = text.slice(match.index, end);
    const value = parseJson(source) ?? parseJson(repaired);
    if (value) parts.values.push({ value, source });
    opening.lastIndex = end;
  }
  // Some servers put the opening tag in the prompt. A closing one inside a value is only quoted.
  const closing = [...blankOut(text, parts.values).matchAll(/<\/think(ing)?>/g)].at(-1);
  return closing ? parseReply(text.slice(closing.index + closing[0].length)) : parts;
}

/** The JSON values in a model's reply, in order. */
export const findJsonValues = (reply: string): unknown[] => parseReply(reply).values.map(({ value }) => value);

const blankOut = (text: string, values: ParsedReply["values"]): string =>
  values.reduce((rest, { source }) => rest.replace(source, " ".repeat(source.length)), text);

/** Reads the one value in a model's reply that fits a schema. If the reply holds a second answer, even a malformed one, that is a fault. */
export function readStructured<Value>(reply: string, schema: z.ZodType<Value>): { value: Value } | { fault: string } {
  const { text, values, isCutOff } = parseReply(reply);
  const results = values.map((one) => ({ ...one, ...schema.safeParse(one.value) }));
  const answers = results
    .filter((result) => result.success)
    .filter(({ value }) => isIntendedAnswer(value, text, schema));
  if (new Set(answers.map(({ data }) => JSON.stringify(data))).size > 1)
    return { fault: "It holds several different answers." };
  const field = fieldPattern(schema);
  const echoes = values.filter(({ value }) => Object(value).type === "object" && "properties" in Object(value));
  const isAmbiguous = isCutOff || field?.test(blankOut(text, [...answers, ...echoes]));
  if (answers[0] && !isAmbiguous) return { value: answers[0].data };
  const error = results.findLast(({ success, source }) => !success && (!answers[0] || field?.test(source)))?.error;
  return { fault: error ? z.prettifyError(error) : "It holds no complete JSON value that is plainly the answer." };
}

/** Matches one of the schema's fields in an object, however badly that is written. */
function fieldPattern(schema: z.ZodType): RegExp | undefined {
  const described = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const names = [described, ...(described.anyOf ?? described.oneOf ?? [])]
    .flatMap(({ properties = {} }) => Object.keys(properties))
    .map((name) => name.replace(/\W/g, "\\$&"))
    .join("|");
  return names ? new RegExp(`\\{\\s*(${names})\\s*:|[{,]\\s*["'](${names})["']\\s*:`) : undefined;
}

/** Defaults let a stray `{}` or `[]` in prose fit, and so would an object with none of the schema's keys. */
function isIntendedAnswer(given: unknown, reply: string, schema: z.ZodType): boolean {
  if (typeof given !== "object" || given === null) return true;
  const keys = Object.keys(given);
  if (keys.length === 0) return /^\s*(\{\s*\}|\[\s*\])\s*$|```(json)?\s*(\{\s*\}|\[\s*\])\s*```\s*$/.test(reply);
  return !(schema instanceof z.ZodObject) || keys.some((key) => key in schema.shape);
}

/** Finds the bracket that closes the one at `start`, and repairs trailing commas and raw line breaks in strings. */
function scanJson(text: string, start: number): { end?: number; repaired: string } {
  let repaired = "";
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"') inString = !inString;
    if (inString) {
      if (character === "\\") repaired += character + text.charAt(++at);
      else repaired += character < " " ? JSON.stringify(character).slice(1, -1) : character;
      continue;
    }
    const isTrailingComma = character === "," && /^\s*[}\]]/.test(text.slice(at + 1, at + 80));
    if (!isTrailingComma) repaired += character;
    if ("{[".includes(character)) depth++;
    if ("}]".includes(character)) depth--;
    if (depth === 0) return { end: at + 1, repaired };
  }
  return { repaired };
}
