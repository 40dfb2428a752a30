import { setTimeout as sleep } from "node:timers/promises";
import { EpicStopped, isEvent, UsageError } from "forge-agent";
import type { Session } from "#internal";
import type { Outcome, RunResult } from "#kernel";
import { canDraw, loadInk } from "../../tui/load.js";
import { type Call, countOption, textOption } from "../call.js";
import { type EngineRequest, openEngine, runAndPrint, runEngine } from "../engine.js";
import { parseTime } from "../time.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function run(call: Call): Promise<number> {
  const until = textOption(call, "until");
  const signal =
    until === undefined ? call.signal : AbortSignal.any([call.signal, abortAt(parseTime("--until", until, 1))]);
  const request = { once: call.options.once === true, maxTasks: countOption(call, "maxTasks") };
  const session = await openEngine(call);
  const ended = new Map<string | undefined, Outcome>();
  session.forge.onEvent((event) => isEvent(event, "epic_outcome") && ended.set(event.epic, event));
  // A CI job may have a terminal, but what it keeps is a log.
  const isLive = canDraw(call) && !call.options.plain && ["", "0", "false"].includes(process.env.CI ?? "");
  const { ok, reason, outcomes } = await withDashboard(call, session, (caption) =>
    isLive
      ? runOnScreen({ ...call, signal }, session, request, caption)
      : runAndPrint({ ...call, signal }, session, request),
  );
  if (Object.keys(outcomes).length === 0 && !reason)
    call.write("No epic was ready to run. Add one with `forge backlog add`, or see `forge status`.\n");
  const waitsOnly = reason === undefined && [...ended.values()].every(isDoneOrWaiting);
  return ok || (call.options.allowEscalated && waitsOnly) ? 0 : 1;
}

/** An epic with an unmet dependency counts as waiting: the dependency's own outcome sets the exit code. */
const isDoneOrWaiting = ({ kind, cause }: Outcome): boolean =>
  kind === "done" || kind === "escalated" || cause === "run.until" || cause.startsWith("dependency.");

async function runOnScreen(call: Call, session: Session, request: EngineRequest, caption?: string): Promise<RunResult> {
  const { withScreen } = await loadInk();
  const result = await withScreen(session, { signal: call.signal, caption }, (signal) =>
    runEngine({ ...call, signal }, session, request),
  );
  if (result.reason) call.print(undefined, `The run stopped: ${result.reason}`);
  return result;
}

/** Serves the dashboard during a run, if `--dashboard` was given. `during` gets the line that shows its URL. */
async function withDashboard(
  call: Call,
  session: Session,
  during: (caption?: string) => Promise<RunResult>,
): Promise<RunResult> {
  const linger = countOption(call, "dashboardLinger");
  const port = countOption(call, "port");
  if (!call.options.dashboard && linger !== undefined) throw new UsageError("--dashboard-linger needs --dashboard.");
  if (!call.options.dashboard && port !== undefined) throw new UsageError("--port needs --dashboard.");
  if (!call.options.dashboard) return during();
  const log = (text: string) => (call.options.json ? call.log(text) : call.write(`${text}\n`));
  const { url, close } = await (await import("../../dashboard/server.js")).startDashboard(session, { port });
  try {
    log(`Dashboard: ${url}`);
    const result = await during(`Dashboard: ${url}`);
    if (linger && !call.signal.aborted) {
      log(`The dashboard stays up for ${linger} s, or until Ctrl-C.`);
      await sleep(Math.min(linger * 1000, LONGEST_TIMER_MS), undefined, { signal: call.signal }).catch(() => {});
    }
    return result;
  } finally {
    await close();
  }
}

/** Polls the wall clock, because timers stop while a laptop sleeps. */
function abortAt(deadline: Date): AbortSignal {
  const controller = new AbortController();
  const reason = new EpicStopped({
    kind: "abandoned_pending",
    cause: "run.until",
    message: "The run reached its --until time.",
  });
  const check = () => Date.now() >= deadline.getTime() && controller.abort(reason);
  setInterval(check, 250).unref();
  check();
  return controller.signal;
}
