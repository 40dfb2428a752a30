import { UsageError } from "forge-agent";
import { stateOf, statusOf } from "../../overview.js";
import { approveEpic, rejectEpic, requeueEpic } from "../../steering.js";
import { type Call, textOption } from "../call.js";
import { openEngine, work } from "../engine.js";
import { receiptText } from "../reports/text.js";

/** With no engine running, it lands the change itself: on the branch that it was built for, whichever is checked out. */
export async function approve(call: Call): Promise<number> {
  const [epic = ""] = call.args;
  const opened = await call.open();
  if ((await stateOf(opened, epic)).state === "unverified") return verifyLanding(call, epic);
  const { target } = statusOf(opened, epic);
  const session = await openEngine(call, { target });
  // An approval stands though the engine then couldn't start, as for want of a key: asking again goes on from there.
  const last = [...session.forge.journal.events({ epic })].at(-1);
  if (last?.type !== "epic_approved") approveEpic(session, "cli", epic);
  if (!session.engine())
    return (await work(call, session, { once: true, only: [epic] })).outcomes[epic] === "done" ? 0 : 1;
  call.print({ epic, state: "queued" }, `Approved. The running engine proves ${epic} again, and lands it.`);
  return 0;
}

async function verifyLanding(call: Call, epic: string): Promise<number> {
  const session = await openEngine(call);
  const receipt = await session.verifyLanding(await stateOf(session, epic), call.signal);
  const isDone = receipt.verdict === "pass";
  const result = isDone ? `${epic} is done.` : `${epic} stays unverified.`;
  call.show({ epic, state: isDone ? "done" : "unverified", receipt }, `${receiptText(receipt)}\n\n${result}`);
  return isDone ? 0 : 1;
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
export const requeue = sendBack(
  (session, source, epic, note) => requeueEpic(session, source, epic, { note }),
  "for a fresh start",
);
export const unshelve = sendBack((session, source, epic, note) =>
  requeueEpic(session, source, epic, { note, keep: true }),
);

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
