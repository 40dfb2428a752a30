import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Environment } from "forge-agent";
import { isDistinctive, type Secret } from "#kernel";

/** Matches a name in which a word for a secret is followed by `end`. */
const secretWord = (end: string) =>
  new RegExp(`(KEY|TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|COOKIE|WEBHOOK)S?\\d*${end}`, "i");
const NAMES_A_SECRET = secretWord(String.raw`(_\d+)?$|(PASS|_PWD|_PAT|AUTH|DSN)$`);
const MENTIONS_A_SECRET = secretWord("_");
/** People choose these themselves, so they may be plain words. */
const MENTIONS_A_PASSWORD = /(SECRET|PASSW(OR)?D|PASSPHRASE)_/i;
/** Words and small numbers, as in `myapp:cache:v2`. No generated key looks like this. */
const PLAIN_SETTING = /^(([A-Z]?[a-z]{1,14}\d{0,3}|\d{1,4})([-_:./ ]+|$))+$/;
const ABOUT_A_SECRET = /_(UR[LI]|ENDPOINT|FILE|PATH|DIR|ID|NAME|TYPE)$|^GIT_CONFIG_KEY_/i;
const URL_LOGIN = /:\/\/([^\s:/@]*):([^\s/]+)@/g;
/** A login with no scheme before it, as in `app:password@tcp(host)/db` or `app:password@host:5432`. */
const BARE_LOGIN = /^(?!mailto:)([\w.-]+):(?!\/)(\S+)@(?:\w*\(|[\w.-]*(?::\d+\b|\/)|[a-z][\w.-]*$)/gi;
/** `name: value`, `"name" = "value"` or `<name>value`, as most formats for settings write it. */
const SETTING =
  /(?<![\w.-])([\w.-]+)(?:["']?[ \t]*(?:=>|[:=])[ \t]*|>)(?=(?:"([^"\n]*)"|'([^'\n]*)'|([^\n<]{0,1000})))/g;
/** A value with no quotes ends at a comment, at the next setting, or with its list. */
const END_OF_VALUE = /\s#|[;,&\s][^\s;,&=]+=|, \S+: |[;,}]\s*$/;
const URL_PARAMETER = /[?&;](?:\w*(?:password|pwd|token|secret|key)|sig)=([^\s&;]+)/gi;

/** A name's last word says what it holds. Earlier in the name, as in `CACHE_KEY_PREFIX`, the value decides. */
function isNamedLikeSecret(name: string, value: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[-.]/g, "_");
  if (/WEBHOOK/i.test(words) && value.includes("://")) return true;
  if (ABOUT_A_SECRET.test(words)) return false;
  if (NAMES_A_SECRET.test(words) || MENTIONS_A_PASSWORD.test(words)) return true;
  return MENTIONS_A_SECRET.test(words) && !PLAIN_SETTING.test(value);
}

/** The values of variables that are named like secrets, and the passwords inside any variable's value. */
export const findSecrets = (env: Environment): Secret[] =>
  Object.entries(env).flatMap(([name, value]) => [
    ...findInValue(name, value),
    ...findSecretsInText(value).map((secret) => ({ ...secret, name })),
  ]);

/** The secrets among the settings in a text of any format, such as YAML, JSON, INI or a connection string. */
export const findSecretsInText = (text: string): Secret[] =>
  [...text.matchAll(SETTING)].flatMap(([, name = "", doubleQuoted, singleQuoted, bare = ""]) => {
    // A URL's scheme reads as a name.
    const unquoted = bare.startsWith("//") ? `${name}:${bare}` : bare.split(END_OF_VALUE, 1)[0];
    const value = doubleQuoted ?? singleQuoted ?? unquoted ?? "";
    const isTemplate = /^[$%{]\{/.test(value);
    return isTemplate ? [] : findInValue(name, value);
  });

function findInValue(name: string, value: string): Secret[] {
  const isWhole = isNamedLikeSecret(name, value.trim()) && !(isAbsolute(value) && existsSync(value));
  // A weak password is still hidden beside its user's name.
  const logins = [...value.matchAll(URL_LOGIN), ...value.matchAll(BARE_LOGIN)].flatMap(([, user, password = ""]) =>
    isDistinctive(password) ? [password, decoded(password)] : `${user}:${password}`,
  );
  const parameters = [...value.matchAll(URL_PARAMETER)].map(([, parameter = ""]) => parameter);
  const secrets = [...(isWhole ? [value.trim()] : []), ...logins, ...parameters];
  return secrets.filter(isDistinctive).map((secret) => ({ name, value: secret }));
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
