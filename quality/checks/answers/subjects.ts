import { bindingOf, namesOf } from "../syntax/expressions.js";
import type { Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import { SIZE } from "./conditions.js";

/** What a function compares with a key. A `part` is a field or a variable, which may hold an input. */
export type Subject = "input" | "size" | "digest" | "part" | "other";

const DIGEST = /hash\w*[(<]|hasher|digest|md5|sha\d|crc|fnv|adler|checksum|b64|base64|btoa|\* ?3[13]\b|\^/i;
const SUM_OF_LETTERS =
  /(\b(sum|reduce|fold)\b|\+=).*\b(ord|charCodeAt|codePointAt|charAt|int|byte)\b|\b(bytes|chars)\(.*\bsum\b/;
/** An item, a field, a remainder or a type. */
const PIECE = /typeof|%|[\w)]\[|\.[\w.]+$/;
const NAME_OR_FIELD = /^[&*]?\w+((\.|->)\w+)*$/;

/** The subject, and the code that gives values to the locals in it. */
function originOf(subject: string, routine: Routine, source: Source): { code: string; value: string }[] {
  const origin = [{ code: subject, value: subject }];
  const wanted = new Set(namesOf(subject));
  for (const node of source.find(routine.node, "bindings").reverse()) {
    const binding = bindingOf(node);
    if (!wanted.has(binding?.name ?? node.field("left")?.text() ?? "")) continue;
    const value = (binding?.value ?? node).text();
    origin.push({ code: node.text(), value });
    for (const name of namesOf(value)) wanted.add(name);
  }
  return origin;
}

/** How a subject comes from the function's parameters, by way of locals and of the file's other functions. */
export function subjectOf(subject: string, routine: Routine, source: Source): Subject {
  const { parameters } = routine;
  if (parameters.includes(subject)) return "input";
  const origin = originOf(subject, routine, source);
  const code = origin.map((step) => step.code).join("\n");
  const called = source.routines.filter(
    (other) => other !== routine && other.name !== "" && code.includes(`${other.name}(`),
  );
  const work = [code, ...called.map(({ text }) => text)].join("\n");
  if (DIGEST.test(work) || SUM_OF_LETTERS.test(work)) return "digest";
  // A local is what it was given.
  const values = (/^\w+$/.test(subject) && origin.length > 1 ? origin.slice(1) : origin.slice(0, 1)).map(
    ({ value }) => value,
  );
  const isOfInput = values.flatMap(namesOf).some((name) => parameters.includes(name));
  if (isOfInput && SIZE.test(values[0] ?? "")) return "size";
  if (isOfInput && !values.some((value) => PIECE.test(value))) return "input";
  return NAME_OR_FIELD.test(subject) ? "part" : "other";
}
