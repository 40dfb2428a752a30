import type { RunRequest, RunResult, Session } from "forge-agent";
import { type Call, countOption, textOption } from "../call.js";
import { narrate } from "../narration.js";

export async function run(call: Call): Promise<number> {
  const result = await work(call, await openEngine(call), {
    once: call.options.once === true,
    maxTasks: countOption(call, "maxTasks"),
  });
  return result.ok ? 0 : 1;
}

export function openEngine(call: Call, cwd = call.cwd): Promise<Session> {
  const flags = { isolation: textOption(call, "isolation"), profile: textOption(call, "profile") };
  return call.open({
    cwd,
    overrides: Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined)),
  });
}

/** Runs the engine, and tells what it does. */
export async function work(call: Call, session: Session, request: Omit<RunRequest, "signal">): Promise<RunResult> {
  session.forge.onEvent((event) => call.show(event, narrate(event) ?? ""));
  const result = await session.run({
    maxEpicRetries: countOption(call, "maxEpicRetries"),
    ...request,
    signal: call.signal,
  });
  if (Object.keys(result.outcomes).length === 0 && !call.options.json && !result.reason)
    call.print(undefined, "No epic was due. Add one to studio/backlog.yaml, or see `forge status`.");
  return result;
}
