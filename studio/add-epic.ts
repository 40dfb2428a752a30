import type { Session } from "#internal";
import type { EpicInput } from "#kernel";
import { appendEpics, idFrom } from "#shared";
import { readOverview } from "./overview.js";

/** Appends an epic to the backlog file. With no id, it gets an unused one from its title. */
export async function addEpic(
  session: Session,
  { id, ...fields }: Omit<EpicInput, "id"> & { id?: string },
): Promise<EpicInput> {
  const taken = (await readOverview(session)).epics.map((epic) => epic.id);
  const epic = { id: id ?? idFrom(fields.title, taken), ...fields };
  await appendEpics(session.project.backlogFile, [epic]);
  return epic;
}
