import { UsageError } from "forge-agent";
import { approveEpic, rejectEpic, requeueEpic } from "../../epic-actions.js";
import { readEpicState, readEpicStatus } from "../../overview.js";
import { type Call, textOption } from "../call.js";
import { openEngine, runAndPrint } from "../engine.js";
import { formatReceipt } from "../reports/text.js";

/** If no engine is running, this lands the change itself, on the branch that it was built for. */
export async function approve(call: Call): Promise<number> {
  const [epic = ""] = call.args;
  const opened = await call.open();
  if ((await readEpicState(opened, epic)).state === "unverified") return verifyLanding(call, epic);
  const { target } = readEpicStatus(opened, epic);
  const session = await openEngine(call, { target });
  // An earlier call may have recorded the approval and then failed to start the engine. Don't record it twice.
  const last = [...session.forge.journal.events({ epic })].at(-1);
  if (last?.type !== "epic_approved") await approveEpic(session, "cli", epic);
  if (!session.engine()) {
    const { outcomes } = await runAndPrint(call, session, { once: true, only: [epic] });
    return outcomes[epic] === "done" ? 0 : 1;
  }
  call.print({ epic, state: "queued" }, `Approved. The running engine will prove ${epic} again, then land it.`);
  return 0;
}

async function verifyLanding(call: Call, epic: string): Promise<number> {
  const session = await openEngine(call);
  const receipt = await session.verifyLanding(await readEpicState(session, epic), call.signal);
  const isDone = receipt.verdict === "pass";
  const result = isDone ? `${epic} is done.` : `${epic} stays unverified.`;
  call.printStyled({ epic, state: isDone ? "done" : "unverified", receipt }, `${formatReceipt(receipt)}\n\n${result}`);
  return isDone ? 0 : 1;
}

const requeueCommand =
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

export const reject = requeueCommand(rejectEpic);
export const requeue = requeueCommand(
  (session, source, epic, note) => requeueEpic(session, source, epic, { note }),
  "for a fresh start",
);
export const unshelve = requeueCommand((session, source, epic, note) =>
  requeueEpic(session, source, epic, { note, keep: true }),
);

const engineCommand =
  (type: "run_paused" | "run_resumed", confirmation: string) =>
  async (call: Call): Promise<void> => {
    const session = await call.open();
    if (!session.engine()) throw new UsageError("No engine is running here. Start one with `forge run`.");
    session.request({ type }, "cli");
    call.print({ type }, confirmation);
  };

export const pause = engineCommand("run_paused", "Paused. Current attempts will finish, and no new ones will start.");
export const resume = engineCommand("run_resumed", "Resumed.");
