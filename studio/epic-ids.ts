import { UsageError } from "forge-agent";
import type { Session } from "#internal";
import { EPICS_VIEW, readLandedEpics } from "#kernel";
import { idFrom } from "#shared";
import { targetOrHead } from "./overview.js";

/** Lists the ids that a new epic can't have. In a fresh clone, only git knows of the epics that have landed. */
export async function listTakenIds(session: Session): Promise<string[]> {
  const { forge, backlog } = session;
  const landed = await readLandedEpics(forge.repository, await targetOrHead(session));
  const known = forge.view(EPICS_VIEW).entries();
  return [...landed.keys(), ...known.map(([id]) => id), ...backlog().map(({ id }) => id)];
}

/** Returns `chosenId`, or an unused id made from the title. Throws if `chosenId` is taken. */
export async function chooseId(session: Session, title: string, chosenId?: string): Promise<string> {
  const taken = await listTakenIds(session);
  if (chosenId === undefined) return idFrom(title, taken);
  if (taken.some((id) => id.toLowerCase() === chosenId.toLowerCase()))
    throw new UsageError(`--id: an epic "${chosenId}" already exists. Choose another id.`);
  return chosenId;
}
