import { UsageError } from "forge-agent";
import { overviewDespiteBacklog, statusOf } from "../../overview.js";
import { approveEpic, rejectEpic, requeueEpic, SHELVED } from "../../steering.js";
import { type Call, textOption } from "../call.js";
import { openEngine, work } from "../engine.js";

/** With no engine running, it lands the change itself: on the branch that it was built for, whichever is checked out. */
export async function approve(call: Call): Promise<number> {
  const [epic = ""] = call.args;
  const { target } = statusOf(await call.open(), epic);
  const session = await openEngine(call, { target });
  // An approval stands though the engine then couldn't start, as for want of a key: asking again goes on from there.
  const last = [...session.forge.journal.events({ epic })].at(-1);
  if (last?.type !== "epic_approved") approveEpic(session, "cli", epic);
  if (!session.engine())
    return (await work(call, session, { once: true, only: [epic] })).outcomes[epic] === "done" ? 0 : 1;
  call.print({ epic, state: "queued" }, `Approved. The running engine proves ${epic} again, and lands it.`);
  return 0;
}

const sendBack =
  (act: (...args: Parameters<typeof rejectEpic>) => unknown, purpose = "to continue from its work so far") =>
  async (call: Call): Promise<void> => {
    const [epic = ""] = call.args;
    const session = await call.open();
    await act(session, "cli", epic, textOption(call, "note"));
    call.print(
      { epic, state: "queued" },
      `${epic} is queued ${purpose}${session.engine() ? "" : " at the next `forge run`"}.`,
    );
  };

export const reject = sendBack(rejectEpic);
export const requeue = sendBack(async (session, source, epic, note) => {
  const { epics } = await overviewDespiteBacklog(session);
  requeueEpic(
    session,
    source,
    epic,
    note,
    epics.some(({ id, absent }) => id === epic && absent) ? ["done"] : undefined,
  );
}, "for a fresh start");
export const unshelve = sendBack((session, source, epic, note) => requeueEpic(session, source, epic, note, SHELVED));

const ask =
  (type: "run_paused" | "run_resumed", told: string) =>
  async (call: Call): Promise<void> => {
    const session = await call.open();
    if (!session.engine()) throw new UsageError("No engine is running here. Start one with `forge run`.");
    session.request({ type }, "cli");
    call.print({ type }, told);
  };

export const pause = ask("run_paused", "Paused: workers at work go on, and nothing new starts.");
export const resume = ask("run_resumed", "Resumed.");
