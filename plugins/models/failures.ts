import { clip, EpicStopped, messageOf, Unavailable } from "forge-agent";
import type { Endpoint } from "./endpoints.js";

/** The prompt is longer than the model takes. `window` is the true size, where the server told it. */
export class ContextOverflow extends Error {
  constructor(
    message: string,
    readonly window?: number,
  ) {
    super(message);
  }
}

export class Stalled extends Error {}
/** Costs too much to be asked for again. */
export class Endless extends Error {}

export interface Failure {
  /** What to throw, if it isn't tried again. */
  error: Error;
  transient: boolean;
  /** From Retry-After. */
  waitMs?: number;
}

/** An SDK error, or the bare object that a server sent in mid-stream. */
interface Thrown {
  name?: string;
  message?: string;
  statusCode?: number;
  code?: unknown;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
}

const OVERFLOW =
  /context[ _](length|size|window|limit)|input token count.{0,20} exceeds|prompt is too long|input is too long|maximum prompt length/i;
const WINDOW = /(?:"n_ctx":\s*|maximum context length is |tokens > |context limit: [\d +]+> |tokens allowed \(?)(\d+)/;
const NO_CREDIT = /insufficient_quota|credit balance is too low/i;

export function classify(thrown: unknown, { id, url, key, api_key_env, profile }: Endpoint): Failure {
  const { name, message, statusCode, code, responseBody = "", responseHeaders = {} } = Object(thrown) as Thrown;
  const status = statusCode ?? (typeof code === "number" ? code : undefined);
  const words = clip(message || responseBody || messageOf(thrown), 600).trim();
  // Some servers quote the key that they refuse.
  const said = `${status && status >= 400 ? `HTTP ${status}: ` : ""}${key && key.length >= 8 ? words.replaceAll(key, "[key]") : words}`;
  const whole = `${words} ${responseBody}`;
  const server = url ? ` at ${new URL(url).origin}` : "";
  const endsRun = (cause: string, what: string, advice: string): Failure => ({
    error: new EpicStopped({ kind: "error", cause, message: `${what} (${said}).`, advice }, { endsRun: true }),
    transient: false,
  });

  if (status === 401 || status === 403 || /credential provider failed/i.test(words)) {
    const login = key || !profile ? api_key_env : `the AWS profile ${profile}`;
    const advice = `Correct ${login ?? "the provider's api_key_env"}, and run again.`;
    return endsRun("model.authentication", `Authentication failed for ${id}`, advice);
  }
  if (status === 402 || NO_CREDIT.test(whole))
    return endsRun("model.no_credit", `The account behind ${id} has no credit`, "Add credit, and run again.");
  if (status === 404)
    return endsRun("model.not_found", `There is no model ${id}${server}`, "Correct the model's id or the base URL.");
  if (status === 413 || (status !== 429 && OVERFLOW.test(whole))) {
    const window = Number(whole.match(WINDOW)?.[1]) || undefined;
    return { error: new ContextOverflow(`The prompt is too long for ${id} (${said}).`, window), transient: false };
  }
  const isRefusal = status
    ? status >= 400 && status < 500 && ![408, 409, 429].includes(status)
    : /Invalid(Prompt|Argument)/.test(name ?? "");
  return {
    error: new Unavailable(
      `The model ${id}${server} ${isRefusal ? "refused the request" : "is not answering"} (${said}).`,
    ),
    transient: !isRefusal && !(thrown instanceof Endless),
    waitMs: retryAfter(responseHeaders),
  };
}

/** Retry-After holds seconds or a date. */
function retryAfter({ "retry-after": after, "retry-after-ms": ms }: Record<string, string>): number | undefined {
  const wait = [Number(ms), Number(after) * 1000, Date.parse(after ?? "") - Date.now()].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
