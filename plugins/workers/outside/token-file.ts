import {
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { parseJson, textOrEmpty } from "forge-agent/kit";

const TOKEN_FIELD = /token$|^(access|refresh|key)$/i;
const LARGEST_BYTES = 1_000_000;
/** Agents renew a token some minutes before it expires. */
const RENEWAL_MS = 6 * 60_000;

/** The tokens in a login file, by their paths in its JSON. */
export function tokensIn(text: string): Map<string, string> {
  const walk = (value: unknown, path: string): [string, string][] =>
    Object.entries(value instanceof Object ? value : {}).flatMap(([field, held]) =>
      typeof held === "string" && TOKEN_FIELD.test(field)
        ? [[`${path}/${field}`, held]]
        : walk(held, `${path}/${field}`),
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
  private agreed = "";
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
    return (this.expiresAt?.(parseJson(textOrEmpty(this.source))) ?? Infinity) < Date.now() + RENEWAL_MS;
  }

  create(): void {
    this.agreed = textOrEmpty(this.source);
    writeFileSync(this.copy, this.agreed, { mode: 0o600 });
  }

  sync(): void {
    const users = textOrEmpty(this.source);
    const agents = this.withCopy(constants.O_RDONLY, (file) => readFileSync(file, "utf8")) ?? "";
    if (users !== this.agreed && keepsLogin(users, this.agreed)) {
      this.withCopy(constants.O_WRONLY | constants.O_CREAT, (file) => {
        ftruncateSync(file);
        writeFileSync(file, users);
      });
      this.agreed = users;
      this.wasReplaced = true;
      return;
    }
    if (!keepsLogin(agents, this.agreed)) return;
    this.renewedHere ||= agents !== this.agreed;
    // A session that lost the race to renew leaves empty tokens. A user who logs out leaves none.
    const isStillLoggedIn = tokensIn(users).size >= tokensIn(this.agreed).size && parseJson(users) instanceof Object;
    if (!this.renewedHere || agents === users || !isStillLoggedIn) return;
    const target = realpathSync(this.source);
    const next = `${target}.forge-${process.pid}`;
    writeFileSync(next, agents, { mode: 0o600 });
    renameSync(next, target);
    this.agreed = agents;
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
      return stats.isFile() && stats.size < LARGEST_BYTES ? use(file) : undefined;
    } finally {
      closeSync(file);
    }
  }
}
