import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Environment } from "../process/run.js";

export interface Secret {
  /** The variable that holds it, which its mark names. */
  name?: string;
  value: string;
  /** True if a plugin declared it. Other secrets are guessed from their variables' names. */
  declared?: boolean;
}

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
const URL_PARAMETER = /[?&;](?:\w*(?:password|pwd|token|secret|key)|sig)=([^\s&;]+)/gi;

export const SHORTEST_SECRET = 8;

/** A short value, or a plain word such as `postgres`, would match ordinary text. */
export const isDistinctive = (value: string): boolean =>
  value.length >= SHORTEST_SECRET && !/^([a-z-]{0,11}|\d{0,11})$/.test(value);

/** A name's last word says what it holds. Earlier in the name, as in `CACHE_KEY_PREFIX`, the value decides. */
function isNamedLikeSecret(name: string, value: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[-.]/g, "_");
  if (/WEBHOOK/i.test(words) && value.includes("://")) return true;
  if (ABOUT_A_SECRET.test(words)) return false;
  if (NAMES_A_SECRET.test(words) || MENTIONS_A_PASSWORD.test(words)) return true;
  return MENTIONS_A_SECRET.test(words) && !PLAIN_SETTING.test(value);
}

/** The values of variables that are named like secrets, and the passwords in any variable's URL. */
export const findSecrets = (env: Environment): Secret[] =>
  Object.entries(env).flatMap(([name, value]) => {
    const whole =
      isNamedLikeSecret(name, value.trim()) && !(isAbsolute(value) && existsSync(value)) ? [value.trim()] : [];
    // A weak password is still hidden beside its user's name.
    const logins = [...value.matchAll(URL_LOGIN)].flatMap(([, user, password = ""]) =>
      isDistinctive(password) ? [password, decoded(password)] : `${user}:${password}`,
    );
    const parameters = [...value.matchAll(URL_PARAMETER)].map(([, parameter = ""]) => parameter);
    return [...whole, ...logins, ...parameters].filter(isDistinctive).map((secret) => ({ name, value: secret }));
  });

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
