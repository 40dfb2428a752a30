import { type Epic, UsageError } from "forge-agent";
import { suggest } from "#config";
import type { Session } from "#internal";
import { EPICS_VIEW, type EpicState, type EpicStatus, messageOf } from "#kernel";

/** An epic's state as `forge status --json` gives it. */
export interface EpicSummary extends Omit<EpicState, "spec">, Pick<Epic, "priority" | "depends_on"> {
  /** It landed, but the target doesn't hold it: it landed on another branch, or this one was rewound. */
  absent?: true;
}

export interface Overview {
  target: string;
  /** The id of the engine's process, or null where none runs. */
  engine: number | null;
  epics: EpicSummary[];
}

export const toSummary = ({ spec: { priority, depends_on }, ...state }: EpicState): EpicSummary => ({
  ...state,
  priority,
  depends_on,
  absent: state.state === "absent" || undefined,
});

/** With HEAD detached there is no target, and the states are those at HEAD. */
export const targetOrHead = (session: Session): Promise<string> =>
  session.target().catch(() => session.forge.repository.resolve("HEAD"));

/** Reads the state of every epic in the backlog or the journal. It uses views and git, and replays no events. */
export async function readOverview(session: Session): Promise<Overview> {
  const backlog = session.backlog();
  const target = await targetOrHead(session);
  const epics = (await session.states(target, backlog)).map(toSummary);
  return { target, engine: session.engine() ?? null, epics };
}

/** Reads one epic's state. An unknown id is a usage error. */
export async function readEpicState(session: Session, id: string): Promise<EpicState> {
  const states = await session.states(await targetOrHead(session), session.backlog());
  const found = states.find((epic) => epic.id === id);
  if (found) return found;
  const known = states.map((epic) => epic.id);
  throw new UsageError(`There is no epic "${id}". ${known.length > 0 ? suggest(id, known) : "The backlog is empty."}`);
}

/** Reads every epic's state. If the backlog is invalid, it returns the epics that have started, and the error. */
export async function readStatesTolerantly(
  session: Session,
): Promise<{ target: string; epics: EpicState[]; problem?: string }> {
  const target = await targetOrHead(session);
  const { backlog, problem } = readBacklogTolerantly(session);
  return { target, epics: await session.states(target, backlog), problem };
}

function readBacklogTolerantly({ forge, backlog }: Session): { backlog: Epic[]; problem?: string } {
  try {
    return { backlog: backlog() };
  } catch (error) {
    const started = forge.view(EPICS_VIEW).entries();
    return { backlog: started.map(([, { spec }]) => spec), problem: messageOf(error) };
  }
}

/** Like `readOverview`, and an invalid backlog gives a `problem` instead of an error. */
export async function readOverviewTolerantly(session: Session): Promise<Overview & { problem?: string }> {
  const { epics, ...rest } = await readStatesTolerantly(session);
  return { ...rest, engine: session.engine() ?? null, epics: epics.map(toSummary) };
}

/** Reads one epic's row in the journal. An epic that hasn't started is a usage error. */
export function readEpicStatus({ forge, backlog }: Session, id: string): EpicStatus {
  void forge.repository;
  const view = forge.view(EPICS_VIEW);
  const row = view.get(id);
  if (row) return row;
  const listed = backlog().map((epic) => epic.id);
  if (listed.includes(id)) throw new UsageError(`${id} hasn't started in this clone. See \`forge status\`.`);
  const known = [...new Set([...listed, ...view.entries().map(([key]) => key)])];
  throw new UsageError(`There is no epic "${id}". ${known.length > 0 ? suggest(id, known) : "The backlog is empty."}`);
}
