import {
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  openSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { parseJson } from "#kernel";
import { readTextOrEmpty } from "#kit";

const TOKEN_FIELD = /token$|^(access|refresh|key)$/i;
const MAX_FILE_BYTES = 1_000_000;
/** Agents renew a token some minutes before it expires. */
const RENEWAL_MS = 6 * 60_000;

/** The tokens in a login file, by their paths in its JSON. */
export function tokensIn(text: string): Map<string, string> {
  const walk = (value: unknown, path: string): [string, string][] =>
    Object.entries(value instanceof Object ? value : {}).flatMap(([field, inner]) =>
      typeof inner === "string" && TOKEN_FIELD.test(field)
        ? [[`${path}/${field}`, inner]]
        : walk(inner, `${path}/${field}`),
    );
  return new Map(walk(parseJson(text), ""));
}

/** False for a file that is half written, or that has lost a token, as when an agent logs itself out. */
function keepsLogin(next: string, previous: string): boolean {
  const tokens = tokensIn(next);
  const isKept = ([path, token]: [string, string]) => !token || tokens.get(path);
  return parseJson(next) instanceof Object && [...tokensIn(previous)].every(isKept);
}

/**
 * An agent's copy of the user's login file. A refresh token works only once, so a renewed one must reach the user and
 * every other agent at once. A failed renewal must reach nobody.
 */
export class TokenFile {
  /** What the two files last had in common. */
  private lastSynced = "";
  private renewedHere = false;
  /** A login that someone else renewed has arrived since the agent started. */
  wasReplaced = false;

  constructor(
    private readonly source: string,
    readonly copy: string,
    private readonly expiresAt?: (login: unknown) => number | undefined,
  ) {}

  /** Whether an agent that started now would renew the token first. */
  isDue(): boolean {
    return (this.expiresAt?.(parseJson(readTextOrEmpty(this.source))) ?? Infinity) < Date.now() + RENEWAL_MS;
  }

  create(): void {
    this.lastSynced = readTextOrEmpty(this.source);
    writeFileSync(this.copy, this.lastSynced, { mode: 0o600 });
  }

  sync(): void {
    const userText = readTextOrEmpty(this.source);
    const agentText = this.withCopy(constants.O_RDONLY, (file) => readFileSync(file, "utf8")) ?? "";
    if (userText !== this.lastSynced && keepsLogin(userText, this.lastSynced)) {
      this.withCopy(constants.O_WRONLY | constants.O_CREAT, (file) => {
        ftruncateSync(file);
        writeFileSync(file, userText);
      });
      this.lastSynced = userText;
      this.wasReplaced = true;
      return;
    }
    if (!keepsLogin(agentText, this.lastSynced)) return;
    this.renewedHere ||= agentText !== this.lastSynced;
    // A session that lost the race to renew leaves empty tokens. A user who logs out leaves none.
    const isStillLoggedIn =
      tokensIn(userText).size >= tokensIn(this.lastSynced).size && parseJson(userText) instanceof Object;
    if (!this.renewedHere || agentText === userText || !isStillLoggedIn) return;
    writeFileAtomic.sync(this.source, agentText, { mode: 0o600 });
    this.lastSynced = agentText;
  }

  /** The agent can put a link or a pipe in the copy's place, and Forge follows neither. */
  private withCopy<T>(flags: number, use: (file: number) => T): T | undefined {
    let file: number;
    try {
      if (realpathSync(dirname(this.copy)) !== dirname(this.copy)) return undefined;
      file = openSync(this.copy, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK, 0o600);
    } catch {
      return undefined;
    }
    try {
      const stats = fstatSync(file);
      return stats.isFile() && stats.size < MAX_FILE_BYTES ? use(file) : undefined;
    } finally {
      closeSync(file);
    }
  }
}
