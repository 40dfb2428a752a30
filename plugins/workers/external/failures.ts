import { clip, EpicStopped, Unavailable } from "forge-agent";
import type { Agent, AgentFailure } from "./agent.js";

const NO_CREDIT = /insufficient[_ ]quota|credit balance is too low|exceeded your current quota|quota exceeded/i;
const LIMITED = /usage limit|rate.limit|hit your .{0,30}limit|too many requests/i;
const LOGGED_OUT =
  /not logged in|authentication (required|failed)|failed to authenticate|unauthorized|(invalid|incorrect) (x-)?api.key|api key is missing|(log|sign) ?in again|run \/login|token (has )?expired|token refresh failed/i;
const UNREACHABLE =
  /ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|(unable to|cannot) connect|connection (error|failed|refused)|stream disconnected|error sending request|overloaded|high demand/i;

/** An agent's login could not be prepared. */
export class LoginFailed extends Error {}

export const isLoggedOut = ({ message, status }: AgentFailure): boolean =>
  status === 401 || status === 403 || LOGGED_OUT.test(message);

const MINUTE_MS = 60_000;
const MAX_BACKOFF_MS = 30 * MINUTE_MS;

/** When to try again, if the failure is a usage limit. `pauses` counts the limits that this prompt has already hit. */
export function retryTime(
  { message, status, resetsAt }: AgentFailure,
  pauses: number,
  now = Date.now(),
): Date | undefined {
  if (NO_CREDIT.test(message) || !(resetsAt || status === 429 || LIMITED.test(message))) return undefined;
  const backoff = (first: number) => now + Math.min(first * 2 ** pauses, MAX_BACKOFF_MS);
  return new Date(resetsAt ? Math.max(resetsAt.getTime(), backoff(1000)) : backoff(MINUTE_MS));
}

/** Only a plain `Error` counts against the attempt. */
export function toError({ message, status = 0, notFound }: AgentFailure, { name, loginAdvice }: Agent): Error {
  const detail = clip(message.trim(), 2000);
  const endsRun = (cause: string, what: string, advice: string) =>
    new EpicStopped({ kind: "error", cause, message: `${what}: ${detail}`, advice }, { endsRun: true });
  if (notFound)
    return endsRun("worker.missing", `${name} can't start`, "Install it, under Docker in worker_image, and run again.");
  if (status === 402 || NO_CREDIT.test(message))
    return endsRun("worker.no_credit", `The account behind ${name} has no credit`, "Add credit, and run again.");
  if (isLoggedOut({ message, status }))
    return endsRun("worker.login", `The login of ${name} is missing or has expired`, `${loginAdvice}, and run again.`);
  if (status >= 500 || UNREACHABLE.test(message)) return new Unavailable(`${name} can't reach its model: ${detail}`);
  return new Error(`${name} failed: ${detail}`);
}
