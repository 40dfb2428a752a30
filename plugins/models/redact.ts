const HIDDEN = "[redacted]";
/** Shorter values would match ordinary words. */
const SHORTEST_SECRET = 8;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;
const SECRET_SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/,
    /\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|npm_|xox[abprs]-|AIza)[\w-]{20,}/,
    /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/,
    /(?<=\bBearer )[\w.~+/=-]{16,}/,
    /(?<=:\/\/[^\s:/@]{0,64}:)[^\s/@]+(?=@)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** Gives a function that hides the values of `keyNames` and of variables named like secrets, and what looks like a key. */
export function redactor(env: Record<string, string>, keyNames: readonly string[]): (text: string) => string {
  const values = Object.entries(env)
    .filter(([name, value]) => value.length >= SHORTEST_SECRET && (keyNames.includes(name) || SECRET_NAME.test(name)))
    // A tool may have shown the value inside JSON.
    .flatMap(([, value]) => [value, JSON.stringify(value).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  return (text) => values.reduce((left, value) => left.replaceAll(value, HIDDEN), text).replace(SECRET_SHAPES, HIDDEN);
}
