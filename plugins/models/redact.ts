import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Environment } from "forge-agent";

const HIDDEN = "[redacted]";
/** Shorter values would match ordinary words. */
const SHORTEST_SECRET = 8;
/** A run this long of a secret is hidden too, since output gets cut, wrapped and numbered. */
const PIECE = 16;
/** A longer match may be the rest of a file. */
const LONGEST_LEARNT = 256;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|PASS$|_PWD$|CREDENTIAL|COOKIE|AUTH$|DSN$|WEBHOOK/i;

const SECRET_WORD = "(?:(?:api|access|secret|private|auth)[_-]?key|token|secret|passw(?:or)?d|passphrase|credentials?)";
const URL_PASSWORD = /:\/\/[^\s:/@]{0,64}:([^\s/@]{1,256})@/dg;
/** In each, the first group is the secret. */
const SHAPES = [
  /(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$))/dg,
  /\b((?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-|xox[abprs]-|AIza)[\w-]{20,})/dg,
  /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg,
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})/dg,
  /(?:\bBearer|\b[Aa]uthorization\W{1,6}(?:Basic|[Tt]oken)) ([\w.~+/=-]{12,})/dg,
  URL_PASSWORD,
  // As a .env file, a shell or `env` has it.
  /(?:KEY|TOKEN|SECRET|PASS|PASSWD|PASSWORD|_PWD|CREDENTIALS?)(?:_[A-Z]{1,12})?=(?:\\?["']((?![$\\])[^"'\\\n]+)|((?![$"'\\])\S+))/dg,
  // As JSON or a literal in code has it.
  new RegExp(String.raw`${SECRET_WORD}\\?["']? ?[:=] ?\\?["']((?!\$)[^\s"'\\]{6,})\\?["']`, "dgi"),
  // As YAML, an INI file, a header or a query has it. With no digit, it is likelier a name in code.
  new RegExp(String.raw`${SECRET_WORD} ?[:=] ?((?=[^\s&]{0,64}\d)[\w+/=!@#%^*~-]{8,256})(?=[\s&]|$)`, "dgi"),
];

/** The values of `keyNames` and of variables named like secrets, and the passwords in any variable's URL. */
export const secretsIn = (env: Environment, keyNames: readonly string[] = []): [name: string, value: string][] =>
  Object.entries(env)
    .flatMap(([name, value]) => {
      const isSecret = keyNames.includes(name) || (SECRET_NAME.test(name) && !(isAbsolute(value) && existsSync(value)));
      const passwords = [...value.matchAll(URL_PASSWORD)].map(([, password = ""]) => password);
      return [...(isSecret ? [value] : []), ...passwords].map((secret): [string, string] => [name, secret.trim()]);
    })
    .filter(([, value]) => value.length >= SHORTEST_SECRET);

/** The JSON of `data`, less these secrets and whatever looks like one. */
export function redactedJson(data: unknown, secrets: readonly string[]): string {
  // What shows as a secret in one place, such as a file that a tool read, may stand bare in another.
  const found: string[] = [];
  withTexts(data, (text) => {
    for (const [from, to] of spansOfShapes(text)) found.push(text.slice(from, to));
    return text;
  });
  const learnt = found.filter(
    (value) => value.length >= SHORTEST_SECRET && value.length <= LONGEST_LEARNT && /\d/.test(value),
  );
  const forms = [...new Set([...secrets, ...learnt])].flatMap(formsOf);
  const short = forms.filter((form) => form.length < PIECE);
  const pieces = new Set(forms.flatMap((form) => startsOfPieces(form).map((at) => form.slice(at, at + PIECE))));
  return withTexts(data, (text) => {
    const spans = spansOfShapes(text);
    for (const at of startsOfPieces(text)) if (pieces.has(text.slice(at, at + PIECE))) spans.push([at, at + PIECE]);
    for (const form of short)
      for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + 1)) spans.push([at, at + form.length]);
    return without(text, spans);
  });
}

/** The JSON of `data`, with each text in it changed: names of fields too. */
export const withTexts = (data: unknown, change: (text: string) => string): string =>
  JSON.stringify(data, (_, value) => {
    if (typeof value === "string") return change(value);
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([key, held]) => [change(key), held]));
  });

/** The ways in which a tool may print a value. */
function formsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
  // Inside longer data, its base64 depends on where it starts. Only whole groups of three bytes are its own.
  const base64 = [0, 1, 2].flatMap((skip) => {
    const own = bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3));
    return [own.toString("base64"), own.toString("base64url")];
  });
  const hex = bytes.toString("hex");
  const inUrl = [encodeURIComponent(bytes.toString()), `${new URLSearchParams({ "": value })}`.slice(1)];
  return [...new Set([value, escaped(value), escaped(escaped(value)), ...inUrl, ...base64, hex, hex.toUpperCase()])];
}

const startsOfPieces = (text: string): number[] => Array.from({ length: text.length - PIECE + 1 }, (_, at) => at);

type Span = [from: number, to: number];

const spansOfShapes = (text: string): Span[] =>
  SHAPES.flatMap((shape) =>
    [...text.matchAll(shape)].flatMap(({ indices = [] }) => indices.slice(1).filter((span) => span !== undefined)),
  );

/** Spans that overlap or touch become one mark. */
function without(text: string, spans: Span[]): string {
  let [kept, end] = ["", -1];
  for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
    if (from > end) kept += text.slice(Math.max(end, 0), from) + HIDDEN;
    end = Math.max(end, to);
  }
  return kept + text.slice(Math.max(end, 0));
}
