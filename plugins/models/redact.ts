import { Redactor } from "#kernel";

const HIDDEN = "[redacted]";
/** A longer match may be the rest of a file. */
const MAX_SECRET_LENGTH = 256;

const SECRET_WORD = "(?:(?:api|access|secret|private|auth)[_-]?key|token|secret|passw(?:or)?d|passphrase|credentials?)";
const URL_PASSWORD = /:\/\/[^\s:/@]{0,64}:([^\s/@]{1,256})@/dg;
/** In each, the first group is the secret. */
const SECRET_PATTERNS = [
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

/**
 * The JSON of `data`, without anything that looks like a secret. Recordings get shared, so they hide more than known
 * values.
 */
export function withoutLikelySecrets(data: unknown): string {
  // A value that is recognisable as a secret in one place, such as a .env file, may appear without context in another.
  const seenSecrets = new Redactor();
  stringifyMappingText(data, (text) => {
    for (const value of findSecretSpans(text).map((span) => text.slice(...span)))
      if (value.length <= MAX_SECRET_LENGTH && /\d/.test(value)) seenSecrets.add({ value });
    return text;
  });
  return stringifyMappingText(data, (text) =>
    redactSpans(text, [...findSecretSpans(text), ...seenSecrets.find(text).map(({ from, to }): Span => [from, to])]),
  );
}

/** The JSON of `data`, with each text in it changed: names of fields too. */
export const stringifyMappingText = (data: unknown, change: (text: string) => string): string =>
  JSON.stringify(data, (_, value) => {
    if (typeof value === "string") return change(value);
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [change(key), inner]));
  });

type Span = [from: number, to: number];

const findSecretSpans = (text: string): Span[] =>
  SECRET_PATTERNS.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ indices = [] }) => indices.slice(1).filter((span) => span !== undefined)),
  );

/** Spans that overlap or touch become one mark. */
function redactSpans(text: string, spans: Span[]): string {
  let kept = "";
  let end = -1;
  for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
    if (from > end) kept += text.slice(Math.max(end, 0), from) + HIDDEN;
    end = Math.max(end, to);
  }
  return kept + text.slice(Math.max(end, 0));
}
