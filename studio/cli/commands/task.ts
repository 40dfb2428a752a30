import { Epic, UsageError } from "forge-agent";
import { quote } from "forge-agent/kit";
import { validate } from "#config";
import type { Session } from "#internal";
import { EPICS_VIEW, isSameWork } from "#kernel";
import { shorten } from "#shared";
import { chooseId } from "../../epic-ids.js";
import { type Call, demandOptions, pathOption, sizeLimitOptions, textOption } from "../call.js";
import { findOrClone } from "../clone.js";
import { openEngine, runAndPrint } from "../engine.js";
import { setUpBeforeWork } from "./setup.js";

const TITLE_LENGTH = 72;

export async function run(call: Call): Promise<number> {
  const description = textOption(call, "description")?.trim();
  if (!description) throw new UsageError('Describe what to build: forge task [REPO] -d "TEXT".');
  const title = textOption(call, "title") ?? shorten(description.split(/\r?\n/)[0] ?? "", TITLE_LENGTH);
  const chosenId = textOption(call, "id");
  const data = {
    id: chosenId ?? "task",
    title,
    description,
    held_out: pathOption(call, "heldOut"),
    ...demandOptions(call),
    ...sizeLimitOptions(call),
  };
  const task = validate({ file: "forge task", data }, Epic);
  const { folder, cloned } = await findOrClone(call.args[0] ?? ".", call.cwd);
  if (cloned) call.log(`The clone is kept at ${folder}`);
  const session = await openEngine(call, { cwd: folder });
  const unfinished = findUnfinishedMatch(task, session, chosenId);
  const id = unfinished ?? (await chooseId(session, title, chosenId));
  await setUpBeforeWork(call, session);
  const { ok } = await runAndPrint(call, session, {
    once: true,
    only: [id],
    queue: unfinished ? [] : [{ ...task, id }],
  });
  if (!ok && folder !== process.cwd()) call.log(`\nRun further commands there: cd ${quote(folder)}`);
  return ok ? 0 : 1;
}

/** Finds an interrupted or answered epic with the same task and demands, so that repeating a command resumes it. */
function findUnfinishedMatch(task: Epic, { forge }: Session, chosenId?: string): string | undefined {
  const rows = forge.view(EPICS_VIEW).entries();
  const interrupted = rows.filter(
    ([, { requested, state, request }]) =>
      requested &&
      (["running", "error", "abandoned_pending"].includes(state) || (state === "queued" && request === "answered")),
  );
  return interrupted.find(([id, { spec }]) => isSameWork(spec, { ...task, id: chosenId ?? id }))?.[0];
}
