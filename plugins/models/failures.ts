import { clip, EpicStopped, Unavailable } from "forge-agent";
import { ContextOverflow } from "forge-agent/api";
import { messageOf } from "#kernel";
import { RequestRefused } from "#shared";
import type { Endpoint } from "./endpoints.js";

/** The provider's content filter blocked the prompt, with an HTTP error in place of a stop reason. */
export class ContentFiltered extends Error {}

export class ReplyStalled extends Error {}
/** Not retried, because that would cost too much. */
export class ReplyTooLong extends Error {}

export interface Failure {
  /** What to throw, if it isn't tried again. */
  error: Error;
  /** Why the same request may work later. A `broken` reply was paid for, and the others weren't. */
  transient?: "busy" | "down" | "broken" | "stalled";
  /** From Retry-After. */
  waitMs?: number;
  /** The server's message, if it rejected the request as written. A changed request may work. */
  rejection?: string;
}

/** An SDK error, or the bare object that a server sent in mid-stream. */
interface Thrown {
  name?: string;
  message?: string;
  statusCode?: number;
  code?: unknown;
  cause?: unknown;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
  /** The Responses API wraps an error in mid-stream. */
  error?: Thrown;
  /** Google's login library. */
  config?: object;
  status?: number;
}

const OVERFLOW =
  /context[ _](length|size|window|limit)|input token count.{0,20} exceeds|prompt is too long|input is too long|maximum prompt length/i;
const WINDOW = /(?:"n_ctx":\s*|maximum context length is |tokens > |context limit: [\d +]+> |tokens allowed \(?)(\d+)/;
const NO_CREDIT = /insufficient_quota|credit balance is too low/i;
const SPEND_LIMIT = /specified (workspace )?API usage limits|spend(ing)?[ _](limit|cap)|hard_limit|key limit exceeded/i;
const BAD_KEY = /credential provider failed|API_KEY_INVALID/i;
const NO_MODEL = /model_not_found|model_decommissioned|model identifier is invalid/;
const FILTERED = /"code":\s*"(content_filter|content_policy_violation|invalid_prompt|cyber_policy)"/;
const BUSY = /overloaded|rate.limit|throttl/i;

/** What an error says, in one form for all providers. */
interface ErrorDetails {
  status?: number;
  /** For the user: the status and the message, without the key. */
  detail: string;
  /** For matching: the message and the response body. */
  whole: string;
  responseBody: string;
  isLoginRefused: boolean;
}

function readDetails(thrown: unknown, key: string | undefined): ErrorDetails {
  const outer = Object(thrown) as Thrown;
  const inner = typeof outer.error === "object" ? outer.error : outer;
  const responseBody = outer.responseBody ?? (thrown instanceof Error ? "" : JSON.stringify(thrown));
  const status = outer.statusCode ?? (typeof outer.code === "number" && outer.code >= 100 ? outer.code : undefined);
  const message = clip((inner?.message || responseBody || messageOf(thrown)) + causeOf(outer), 600).trim();
  // Some servers quote the key that they reject.
  const redacted = key && key.length >= 8 ? message.replaceAll(key, "[key]") : message;
  return {
    status,
    detail: status && status >= 400 ? `HTTP ${status}: ${redacted}` : redacted,
    whole: `${message} ${responseBody}`,
    responseBody,
    isLoginRefused: outer.config !== undefined && (outer.status ?? 500) < 500,
  };
}

const describeModel = ({ id, url }: Endpoint): string => (url ? `${id} at ${new URL(url).origin}` : id);

/** Works out what a failed request means, and whether to try it again. */
export function classify(thrown: unknown, endpoint: Endpoint): Failure {
  const details = readDetails(thrown, endpoint.key);
  const fatal = classifyFatal(details, endpoint);
  if (fatal) return fatal;

  const { status, detail, whole, responseBody } = details;
  const { name, responseHeaders = {} } = Object(thrown) as Thrown;
  if (FILTERED.test(responseBody)) return { error: new ContentFiltered(detail) };
  if (status === 413 || (status !== 429 && OVERFLOW.test(whole))) {
    const window = Number(whole.match(WINDOW)?.[1]) || undefined;
    return { error: new ContextOverflow(`The prompt is too long for ${endpoint.id} (${detail}).`, window) };
  }
  const isRejected = status
    ? status >= 400 && status < 500 && ![408, 409, 429].includes(status)
    : /Invalid(Prompt|Argument)/.test(name ?? "");
  if (isRejected)
    return {
      error: new RequestRefused(`The model ${describeModel(endpoint)} refused the request (${detail}).`),
      rejection: whole,
    };
  return {
    error: new Unavailable(`The model ${describeModel(endpoint)} is not answering (${detail}).`),
    transient: classifyTransient(thrown, status, whole),
    waitMs: retryAfter(responseHeaders),
  };
}

/** Recognises the problems with an account or a model's name, which would fail every other epic too. */
function classifyFatal(
  { status, detail, whole, isLoginRefused }: ErrorDetails,
  endpoint: Endpoint,
): Failure | undefined {
  const { id } = endpoint;
  const endsRun = (cause: string, what: string, advice: string): Failure => ({
    error: new EpicStopped({ kind: "error", cause, message: `${what} (${detail}).`, advice }, { endsRun: true }),
  });

  // Its status is 400, 402, 403 or 429, by provider and by kind of limit.
  if (SPEND_LIMIT.test(whole))
    return endsRun(
      "model.no_credit",
      `The account behind ${id} has reached its spend limit`,
      "Raise the limit with the provider, or wait until it resets, and run again.",
    );
  if (status === 401 || status === 403 || isLoginRefused || BAD_KEY.test(whole))
    return endsRun(
      "model.authentication",
      `Authentication failed for ${id}`,
      `Correct ${describeLogin(endpoint)}, and run again.`,
    );
  if (status === 402 || NO_CREDIT.test(whole))
    return endsRun("model.no_credit", `The account behind ${id} has no credit`, "Add credit, and run again.");
  if (status === 404 || status === 410 || NO_MODEL.test(whole)) {
    const advice = "It may be retired or misspelled. Name a current model, or correct the base URL.";
    // OpenAI answers so for a model that only its Responses API serves.
    const rejection = /responses/i.test(whole) ? whole : undefined;
    return { ...endsRun("model.not_found", `There is no model ${describeModel(endpoint)}`, advice), rejection };
  }
  return undefined;
}

function classifyTransient(thrown: unknown, status: number | undefined, text: string): Failure["transient"] {
  if (thrown instanceof ReplyTooLong) return undefined;
  if (thrown instanceof ReplyStalled) return "stalled";
  if ([429, 503, 529].includes(status ?? 0) || BUSY.test(text)) return "busy";
  // Only a request that got no reply has an error of this name with no status, or with one of a failure.
  const { name, statusCode = 500 } = Object(thrown) as Thrown;
  return name === "AI_APICallError" && statusCode >= 400 ? "down" : "broken";
}

/** A network error says what happened only in its innermost cause: a proxy's refusal, say, or a bad certificate. */
function causeOf({ cause, message = "", responseBody }: Thrown): string {
  if (responseBody) return "";
  let innermost = cause;
  while (innermost instanceof Error && innermost.cause) innermost = innermost.cause;
  return innermost instanceof Error && !message.includes(innermost.message) ? `: ${innermost.message}` : "";
}

function describeLogin({ key, api_key_env, profile, googleCredentialsFile }: Endpoint): string {
  if (googleCredentialsFile) return `the login in ${googleCredentialsFile}`;
  return profile && !key ? `the AWS profile ${profile}` : (api_key_env ?? "the provider's api_key_env");
}

/** Retry-After holds seconds or a date. */
function retryAfter({ "retry-after": after, "retry-after-ms": ms }: Record<string, string>): number | undefined {
  const wait = [Number(ms), Number(after) * 1000, Date.parse(after ?? "") - Date.now()].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
