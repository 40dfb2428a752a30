import type { Session } from "#internal";
import type { EpicInput } from "#kernel";
import { appendEpics } from "#shared";
import { chooseId } from "./epic-ids.js";
import { readOverview } from "./overview.js";

/** Appends an epic to the backlog file. With no id, it gets an unused one from its title. */
export async function addEpic(
  session: Session,
  { id, ...fields }: Omit<EpicInput, "id"> & { id?: string },
): Promise<EpicInput> {
  const epics = id === undefined ? [] : (await readOverview(session)).epics;
  // An epic that left the backlog before it landed can be put back under its id.
  const removed = epics.find((epic) => epic.id === id && epic.state === "removed");
  const epic = { id: removed?.id ?? (await chooseId(session, fields.title, id)), ...fields };
  await appendEpics(session.project.backlogFile, [epic]);
  return epic;
}
