import type { RunRequest, RunResult, Session } from "forge-agent";
import { type Call, countOption, overridesOf } from "./call.js";
import { narrate } from "./narration.js";

export type Request = Omit<RunRequest, "signal">;

/** Opens Forge under the call's flags. */
export const openEngine = (
  call: Call,
  { cwd = call.cwd, target }: { cwd?: string; target?: string } = {},
): Promise<Session> => call.open({ cwd, overrides: { ...overridesOf(call), ...(target && { project: { target } }) } });

export const start = (call: Call, session: Session, request: Request): Promise<RunResult> =>
  session.run({ maxEpicRetries: countOption(call, "maxEpicRetries"), ...request, signal: call.signal });

/** Runs the engine, and tells what it does. */
export function work(call: Call, session: Session, request: Request): Promise<RunResult> {
  session.forge.onEvent((event) => call.show(event, narrate(event) ?? ""));
  return start(call, session, request);
}
