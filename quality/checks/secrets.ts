import type { CheckedFile } from "forge-agent";
import { changedLinesWith, type Line } from "./reading/lines.js";
import { onNewCode, type Suspect } from "./reading/novelty.js";
import { holdsTests, isTestPath } from "./reading/source.js";

/** Credentials whose issuer gave them a shape of their own. The first group is the random part. */
const ISSUED: Record<string, RegExp> = {
  "an AWS access key": /\b(?:AKIA|ASIA)([A-Z0-9]{16})\b/,
  "a GitHub token": /\b(?:gh[pousr]_|github_pat_)(\w{30,})/,
  "a GitLab token": /\bglpat-([\w-]{20,})/,
  "a Slack token": /\b(?:xox[abeprs]-\d|hooks\.slack\.com\/services\/T)([\w/-]{20,})/,
  "a Stripe key": /\b[sr]k_live_(\w{16,})/,
  "a model provider's key":
    /\b(?:sk-(?:ant|proj|svcacct|or)-|sk-(?=[A-Za-z0-9]{32})|hf_(?=[A-Za-z0-9]{34}\b))([\w-]{30,})/,
  "a Google API key": /\bAIza([\w-]{35})/,
  "a package registry's token": /\b(?:npm_(?=[A-Za-z0-9]{36})|pypi-AgE)([\w-]{36,})/,
  "a SendGrid key": /\bSG\.([\w-]{22}\.[\w-]{43})/,
};
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----/;
const URL_PASSWORD = /:\/\/[^\s:@/"']+:([^\s@/"']{8,})@([\w.-]+)/;
const NAMED =
  /(?:secret|passw(?:or)?d|token|(?:api|access|private|secret|signing|auth)[_-]?key)(?:[_-]?(?:key|value))?["'\]]*(?:\s*:\s*&?\w+|\s+string)?\s*(?::=|=>|[:=])\s*(["'`]?)([\w+/=.!@#%^&*~-]{12,})\1(?=[\s,;)}]|$)/i;
const HINT =
  /AKIA|ASIA|gh[pousr]_|github_pat_|glpat-|xox|slack\.com|k_live_|sk-|hf_|AIza|npm_|pypi-|SG\.|PRIVATE KEY|:\/\/[^\s/]+@|[sS]ecret|SECRET|[pP]assw|PASSW|(?:oken|OKEN|[kK]ey|KEY)["'\]]* ?[:=s]/;

const PLACEHOLDER =
  /example|sample|dummy|fake|placeholder|change[_-]?me|redacted|your|insert|replace|not[_-]?a?[_-]?real|test|xxxx|\*\*\*|\.\.\.|(.)\1{5}|[$<{%]\w*[{>}(]/i;
const COUNTING = /abcdef|123456|qwerty/i;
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

function secretIn(
  { line, text }: Line,
  file: CheckedFile,
): { what: string; value: string; isSure: boolean } | undefined {
  const isSample = holdsTests(file) || isTestPath(file.path) || DOCUMENT.test(file.path);
  for (const [what, shape] of Object.entries(ISSUED)) {
    const [value, random = ""] = text.match(shape) ?? [];
    if (!value || PLACEHOLDER.test(random) || (isSample && (COUNTING.test(random) || /fake|dummy/i.test(text))))
      continue;
    return { what, value, isSure: true };
  }
  if (PRIVATE_KEY.test(text)) {
    const following = (file.after ?? "")
      .split("\n", line + 5)
      .slice(line - 1)
      .join("\n");
    const [value] = following.match(/[A-Za-z0-9+/]{40,}/) ?? [];
    return value && !PLACEHOLDER.test(value.replaceAll("A", ""))
      ? { what: "a private key", value, isSure: !isSample }
      : undefined;
  }
  if (isSample || file.role === "lock") return undefined;
  const [, password, host = ""] = text.match(URL_PASSWORD) ?? [];
  if (
    password &&
    !LOCAL_HOST.test(host) &&
    !PLACEHOLDER.test(password) &&
    /\d/.test(password) &&
    !/^[$%]|^pass/i.test(password)
  )
    return { what: "a password in a URL", value: password, isSure: true };
  const [, quote, value] = text.match(NAMED) ?? [];
  const isLiteral = quote || SETTINGS.test(file.path);
  if (
    value &&
    isLiteral &&
    looksRandom(value) &&
    !PLACEHOLDER.test(value) &&
    !COUNTING.test(value) &&
    !/^0x/.test(value)
  )
    return { what: "a password or key", value, isSure: true };
  return undefined;
}

export const { each, conclude } = onNewCode((file) => {
  const suspects = changedLinesWith(HINT, file).flatMap((line): Suspect[] => {
    const secret = secretIn(line, file);
    if (!secret) return [];
    // Receipts are stored and shown, so the finding holds no part of the line.
    const finding = {
      code: "secret",
      severity: secret.isSure && !SAID_HARMLESS.test(line.text) ? ("fail" as const) : ("note" as const),
      message: `This looks like ${secret.what}. Take it out, read it from the environment, and revoke it if it is real.`,
      line: line.line,
    };
    return [{ finding, code: secret.value }];
  });
  return { suspects };
});
