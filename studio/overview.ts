import {
  EPICS_VIEW,
  type Epic,
  type EpicState,
  type EpicStatus,
  messageOf,
  type Session,
  suggest,
  UsageError,
} from "forge-agent";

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

const summaryOf = ({ spec: { priority, depends_on }, ...state }: EpicState): EpicSummary => ({
  ...state,
  priority,
  depends_on,
  absent: state.state === "absent" || undefined,
});

/** With HEAD detached there is no target, and the states are those at HEAD. */
const targetOrHead = (session: Session): Promise<string> =>
  session.target().catch(() => session.forge.repository.resolve("HEAD"));

/** Every epic that the backlog or the journal knows. It reads views and git, never the events. */
export async function overviewOf(session: Session): Promise<Overview> {
  const backlog = session.backlog();
  const target = await targetOrHead(session);
  const epics = (await session.states(target, backlog)).map(summaryOf);
  return { target, engine: session.engine() ?? null, epics };
}

/** The state of an epic that a user named. */
export async function stateOf(session: Session, id: string): Promise<EpicState> {
  const states = await session.states(await targetOrHead(session), session.backlog());
  const found = states.find((epic) => epic.id === id);
  if (found) return found;
  const known = states.map((epic) => epic.id);
  throw new UsageError(`There is no epic "${id}". ${known.length > 0 ? suggest(id, known) : "The backlog is empty."}`);
}

/** A backlog that is saved with a fault hides only the epics that have not yet started. */
export async function overviewDespiteBacklog(session: Session): Promise<Overview & { problem?: string }> {
  try {
    return await overviewOf(session);
  } catch (error) {
    return { ...(await overviewOf({ ...session, backlog: () => [] })), problem: messageOf(error) };
  }
}

/** The journal's row for an epic that a user named. */
export function statusOf({ forge, backlog }: Session, id: string): EpicStatus {
  void forge.repository;
  const view = forge.view(EPICS_VIEW);
  const row = view.get(id);
  if (row) return row;
  const listed = backlog().map((epic) => epic.id);
  if (listed.includes(id)) throw new UsageError(`${id} has not been taken up in this clone. See \`forge status\`.`);
  const known = [...new Set([...listed, ...view.entries().map(([key]) => key)])];
  throw new UsageError(`There is no epic "${id}". ${known.length > 0 ? suggest(id, known) : "The backlog is empty."}`);
}
