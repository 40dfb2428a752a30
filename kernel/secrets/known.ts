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

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|PASSPHRASE|PASS$|_PWD$|_PAT$|CREDENTIAL|COOKIE|AUTH$|DSN$/i;
const ABOUT_A_SECRET = /_(UR[LI]|ENDPOINT|FILE|PATH|DIR|ID|NAME|TYPE)$|^GIT_CONFIG_KEY_/i;
const URL_LOGIN = /:\/\/([^\s:/@]*):([^\s/]+)@/g;
const URL_PARAMETER = /[?&;](?:\w*(?:password|pwd|token|secret|key)|sig)=([^\s&;]+)/gi;

export const SHORTEST_SECRET = 8;

/** A short value, or a plain word such as `postgres`, would match ordinary text. */
export const isDistinctive = (value: string): boolean =>
  value.length >= SHORTEST_SECRET && !/^([a-z-]{0,11}|\d{0,11})$/.test(value);

/** The values of variables that are named like secrets, and the passwords in any variable's URL. */
export const findSecrets = (env: Environment): Secret[] =>
  Object.entries(env).flatMap(([name, value]) => {
    const isNamedSo = /WEBHOOK/i.test(name) || (SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name));
    const whole = isNamedSo && !(isAbsolute(value) && existsSync(value)) ? [value.trim()] : [];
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
