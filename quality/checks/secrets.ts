import type { CheckedFile } from "forge-agent";
import type { Severity } from "#kernel";
import { changedLinesWith, type Line } from "./syntax/lines.js";
import { onNewCode, type Suspect } from "./syntax/new-code.js";
import { anyOf } from "./syntax/patterns.js";
import { holdsTests } from "./syntax/source.js";
import { mayBelongToTests } from "./test-support.js";

/** Credentials with a recognisable format. The first group is the random part. */
const TOKEN_FORMATS: Record<string, RegExp> = {
  "an AWS access key": /\b(?:AKIA|ASIA)([A-Z0-9]{16})\b/,
  "a GitHub token": /\b(?:gh[pousr]_|github_pat_)(\w{30,})/,
  "a GitLab token": /\bglpat-([\w-]{20,})/,
  "a Slack token": /\b(?:xox[abeprs]-\d|hooks\.slack\.com\/services\/T)([\w/-]{20,})/,
  "a Stripe key": /\b(?:[sr]k_live_|whsec_)(\w{16,})/,
  "a model provider's key":
    /\b(?:sk-(?:ant|proj|svcacct|or)-|(?:gsk_|xai-)(?=[A-Za-z0-9]{48})|sk-(?=[A-Za-z0-9]{32})|hf_(?=[A-Za-z0-9]{34}\b))([\w-]{30,})/,
  "a Google API key": /\bAIza([\w-]{35})/,
  "a package registry's token": /\b(?:npm_(?=[A-Za-z0-9]{36})|pypi-AgE)([\w-]{36,})/,
  "a SendGrid key": /\bSG\.([\w-]{22}\.[\w-]{43})/,
};
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----/;
const URL_PASSWORD = /:\/\/[^\s:@/"']+:([^\s@/"']{8,})@([\w.-]+)/;
const SECRET_NAME =
  /(?:secret|passw(?:or)?d|token|(?:api|access|account|private|secret|signing|auth)[_-]?key)(?:[_-]?(?:key|value))?/;
/** How a name gets its value: by assignment, as a variable's default, or from a setter, an initialiser or a define. */
const GETS = anyOf(
  /["'\]]*(?:\s*:\s*&?(?:'static )?\w+|\s+string)?\s*(?::=|=>|[:=])\s*/,
  /(?<=(?:env|environ\.get|Property)\(["'][\w.]{1,80})["'],\s*|["')\]]*\s*(?:\|\||\?\?|or)\s*/,
  /(?<=\.(?:set|with)\w{1,80})\(|\{|(?<=#define \w{1,80})\s+/,
);
const NAMED = new RegExp(
  `${SECRET_NAME.source}${GETS.source}(["'\`]?)([\\w+/=.!@#%^&*~-]{12,})\\1(?=[\\s,;)}]|$)`,
  "i",
);
/** Values that need no quotes of their own: in a header, a connection string or an XML element. */
const EMBEDDED = anyOf(
  /(?<=["']Bearer )[\w.+/=-]{20,}(?=["'])/i,
  /(?<=[?&;](?:password|pwd|accountkey|api_?key|secret)=)[\w+/=!@#^*~-]{12,}/,
  /(?<=<(?:password|secret|api_?key)>)[^<\s]{12,}/,
);
const HINT = anyOf(
  /AKIA|ASIA|gh[pousr]_|github_pat_|glpat-|xox|slack\.com|k_live_|whsec_|sk-|hf_|gsk_|xai-|AIza|npm_|pypi-|SG\./,
  /PRIVATE KEY|:\/\/[^\s/]+@|Bearer |[sS]ecret|SECRET|[pP]assw|PASSW|[pP]wd=/,
  /(?:oken|OKEN|[kK]ey|KEY)["'\])]* *[:=s,|?{(>"o]/,
);

const PLACEHOLDER =
  /example|sample|dummy|fake|placeholder|change[_-]?me|redacted|your|insert|replace|not[_-]?a?[_-]?real|test|xxxx|\*\*\*|\.\.\.|(.)\1{5}|[$<{%]\w*[{>}(]/i;
const COUNTING = /abcdef|123456|qwerty/i;
/** The change's author wrote this label too, so it only lowers `fail` to `review`. */
const SAID_HARMLESS = /\b(fake|dummy|not a real|revoked)\b|allowlist secret|gitleaks:allow/i;
const LOCAL_HOST = /^[^.]*$|^127\.|^0\.0\.0\.0$|(^|\.)(example(\.\w+)?|test|invalid|localhost|local)$/;
const DOCUMENT = /\.(mdx?|rst|adoc|example|sample|template|dist)$|(^|\/)(docs?|examples?)\//;
const SETTINGS = /(^|\/)\.env[^/]*$|\.(env|ya?ml|ini|cfg|conf|properties|sh)$|(^|\/)(Dockerfile|credentials)$/;

/** Random text keeps changing between digits, capitals and small letters; names and sentences don't. */
function looksRandom(text: string): boolean {
  const runs = text.match(/\d+|[A-Z]?[a-z]+|[A-Z]+/g) ?? [];
  const inWords = runs.filter((run) => /^[a-z]{4,}$/i.test(run) && /[aeiou]/i.test(run)).join("").length;
  return (
    /\d/.test(text) && /[a-z]/i.test(text) && runs.length >= 5 && inWords < text.length / 2 && new Set(text).size >= 9
  );
}

/** A word such as "fake" beside a long random run is a label on a key, and no placeholder. */
const isPlaceholder = (value: string): boolean =>
  PLACEHOLDER.test(value) &&
  !value
    .split(/[_-]/)
    .some((run) => run.length >= 20 && looksRandom(run) && !PLACEHOLDER.test(run) && !COUNTING.test(run));

interface Secret {
  what: string;
  value: string;
  isSure: boolean;
}

function findKnownToken(text: string, isSample: boolean): Secret | undefined {
  for (const [what, shape] of Object.entries(TOKEN_FORMATS))
    for (const [value, random = ""] of text.matchAll(new RegExp(shape, "g"))) {
      const isMadeUp = isPlaceholder(random) || (isSample && COUNTING.test(random));
      if (!isMadeUp) return { what, value, isSure: true };
    }
  return undefined;
}

function privateKeyAt(line: number, file: CheckedFile, isSample: boolean): Secret | undefined {
  const following = (file.after ?? "").split("\n", line + 5).slice(line - 1);
  const [value] = following.join("\n").match(/[A-Za-z0-9+/]{40,}/) ?? [];
  if (!value || PLACEHOLDER.test(value.replaceAll("A", ""))) return undefined;
  return { what: "a private key", value, isSure: !isSample };
}

function urlPasswordIn(text: string): Secret | undefined {
  const [, value = "", host = ""] = text.match(URL_PASSWORD) ?? [];
  const isReal = /\d/.test(value) && !LOCAL_HOST.test(host) && !PLACEHOLDER.test(value) && !/^[$%]|^pass/i.test(value);
  return isReal ? { what: "a password in a URL", value, isSure: true } : undefined;
}

function namedIn(text: string, path: string): Secret | undefined {
  const [, quote, named] = text.match(NAMED) ?? [];
  const value = (quote || SETTINGS.test(path) ? named : undefined) ?? text.match(EMBEDDED)?.[0] ?? "";
  const isReal = looksRandom(value) && !isPlaceholder(value) && !COUNTING.test(value) && !value.startsWith("0x");
  return isReal ? { what: "a password or key", value, isSure: true } : undefined;
}

function secretIn({ line, text }: Line, file: CheckedFile): Secret | undefined {
  const isSample = holdsTests(file) || mayBelongToTests(file.path) || DOCUMENT.test(file.path);
  const issued = findKnownToken(text, isSample);
  if (issued || PRIVATE_KEY.test(text)) return issued ?? privateKeyAt(line, file, isSample);
  return isSample || file.role === "lock" ? undefined : (urlPasswordIn(text) ?? namedIn(text, file.path));
}

function severityOf({ isSure }: Secret, { text }: Line): Severity {
  if (!isSure) return "note";
  return SAID_HARMLESS.test(text) ? "review" : "fail";
}

export const { each, conclude } = onNewCode((file) => {
  const suspects = changedLinesWith(HINT, file).flatMap((line): Suspect[] => {
    const secret = secretIn(line, file);
    if (!secret) return [];
    // Receipts are stored and shown, so the finding holds no part of the line.
    const finding = {
      code: "secret",
      severity: severityOf(secret, line),
      message: `This looks like ${secret.what}. Remove it, read it from the environment, and revoke it if it is real.`,
      line: line.line,
    };
    return [{ finding, code: secret.value }];
  });
  return { suspects };
});
