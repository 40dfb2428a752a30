import { EPICS_VIEW, Epic, isSameWork, readLandedEpics, type Session, UsageError, validate } from "forge-agent";
import { idFrom, quote, shorten } from "forge-agent/kit";
import { type Call, demandsOf, sizeLimitsOf, textOption } from "../call.js";
import { folderOf } from "../clone.js";
import { openEngine, work } from "../engine.js";

const TITLE_LENGTH = 72;

export async function run(call: Call): Promise<number> {
  const description = textOption(call, "description")?.trim();
  if (!description) throw new UsageError('Say what to build: forge task [REPO] -d "TEXT".');
  const title = textOption(call, "title") ?? shorten(description.split(/\r?\n/)[0] ?? "", TITLE_LENGTH);
  const chosenId = textOption(call, "id");
  const data = { id: chosenId ?? "task", title, description, ...demandsOf(call), ...sizeLimitsOf(call) };
  const asked = validate({ file: "forge task", data }, Epic);
  const { folder, cloned } = await folderOf(call.args[0] ?? ".", call.cwd);
  if (cloned) call.tell(`The clone is kept at ${folder}`);
  const session = await openEngine(call, { cwd: folder });
  const unfinished = unfinishedLike(asked, session, chosenId);
  const id = unfinished ?? (await freeId(session, title, chosenId));
  const { ok } = await work(call, session, { once: true, only: [id], queue: unfinished ? [] : [{ ...asked, id }] });
  if (!ok && folder !== process.cwd()) call.tell(`\nRun further commands there: cd ${quote(folder)}`);
  return ok ? 0 : 1;
}

/** The same task with the same demands, asked again after it was cut short, goes on where it stood. */
function unfinishedLike(asked: Epic, { forge }: Session, chosenId?: string): string | undefined {
  const rows = forge.view(EPICS_VIEW).entries();
  const cutShort = rows.filter(
    ([, row]) => row.requested && ["running", "error", "abandoned_pending"].includes(row.state),
  );
  return cutShort.find(([id, { spec }]) => isSameWork(spec, { ...asked, id: chosenId ?? id }))?.[0];
}

async function freeId({ forge, target, backlog }: Session, title: string, chosenId?: string): Promise<string> {
  const landed = await readLandedEpics(forge.repository, await target());
  const known = forge.view(EPICS_VIEW).entries();
  const taken = [...landed.keys(), ...known.map(([id]) => id), ...backlog().map(({ id }) => id)];
  if (chosenId === undefined) return idFrom(title, taken);
  if (taken.some((id) => id.toLowerCase() === chosenId.toLowerCase()))
    throw new UsageError(`--id: there is an epic "${chosenId}" already. Choose another id.`);
  return chosenId;
}
