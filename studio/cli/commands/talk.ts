import { setTimeout as sleep } from "node:timers/promises";
import { answerEpic, cancelEpic, tellEpic } from "../../epic-actions.js";
import { readEpicState, readEpicStatus } from "../../overview.js";
import type { Call } from "../call.js";

const POLL_MS = 200;

export async function answer(call: Call): Promise<void> {
  const [epic = "", text = ""] = call.args;
  const session = await call.open();
  await answerEpic(session, "cli", epic, text);
  const when = session.engine() ? "" : " at the next `forge run`";
  call.print({ epic, state: "queued" }, `Answered. ${epic} continues where it stopped${when}.`);
}

export async function tell(call: Call): Promise<void> {
  const [epic = "", text = ""] = call.args;
  const session = await call.open();
  await tellEpic(session, "cli", epic, text);
  const { state, advice } = await readEpicState(session, epic);
  const next = advice ? ` It is ${state}. ${advice}` : "";
  call.print({ epic, state }, `The note is now part of ${epic}'s task.${next}`);
}

/** Waits for a running epic to stop, so that it can say where the work is. */
export async function cancel(call: Call): Promise<number> {
  const [epic = ""] = call.args;
  const session = await call.open();
  await cancelEpic(session, "cli", epic);
  const isOpen = () => readEpicStatus(session, epic).state === "running";
  while (isOpen() && session.engine()) await sleep(POLL_MS, undefined, { signal: call.signal });
  // The engine died before it could stop the epic.
  if (isOpen()) await cancelEpic(session, "cli", epic);

  const { state, branch, advice = "" } = await readEpicState(session, epic);
  if (state === "done") {
    call.print({ epic, state }, `${epic} landed before it could be stopped. \`forge revert ${epic}\` undoes it.`);
    return 1;
  }
  const work = branch ? `Its work is on ${branch}.` : "It had no work to keep.";
  call.print({ epic, state, branch }, `${epic} is cancelled. ${work} ${advice}`.trim());
  return 0;
}
