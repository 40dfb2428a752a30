import type { Session } from "#internal";
import type { RunRequest, RunResult } from "#kernel";
import { type Call, configOverrides, countOption } from "./call.js";
import { formatEvent } from "./format-event.js";

export type EngineRequest = Omit<RunRequest, "signal">;

/** Opens Forge with the command's flags applied over the config. */
export const openEngine = (
  call: Call,
  { cwd = call.cwd, target }: { cwd?: string; target?: string } = {},
): Promise<Session> =>
  call.open({ cwd, overrides: { ...configOverrides(call), ...(target && { project: { target } }) } });

export const runEngine = (call: Call, session: Session, request: EngineRequest): Promise<RunResult> =>
  session.run({ maxEpicRetries: countOption(call, "maxEpicRetries"), ...request, signal: call.signal });

/** Runs the engine, and prints its events. */
export function runAndPrint(call: Call, session: Session, request: EngineRequest): Promise<RunResult> {
  session.forge.onEvent((event) => call.printStyled(event, formatEvent(event) ?? ""));
  return runEngine(call, session, request);
}
