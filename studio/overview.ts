import {
  EPICS_VIEW,
  type Epic,
  type EpicStatus,
  historyUpTo,
  isOnTarget,
  isSameWork,
  messageOf,
  type Outcome,
  type Session,
  suggest,
  trailerSettles,
  UsageError,
} from "forge-agent";

export interface EpicSummary extends Partial<Outcome> {
  id: string;
  title: string;
  /** `interrupted`: its engine died, and the next run goes on with it. */
  state: EpicStatus["state"] | "interrupted";
  /** It is done, but the target doesn't hold it: it landed on another branch, or this one was rewound. */
  absent?: true;
  stage?: string;
  since?: string;
  priority: number;
  depends_on: string[];
}

export interface Overview {
  target: string;
  /** The id of the engine's process, or null where none runs. */
  engine: number | null;
  epics: EpicSummary[];
}

/** `commit`: the one whose trailer names the epic. */
export function summaryOf(
  spec: Epic,
  row: EpicStatus | undefined,
  engine: number | null,
  commit?: string,
): EpicSummary {
  const { id, priority, depends_on } = spec;
  const title = row?.title && isSameWork(spec, row.spec) ? row.title : spec.title;
  const known = { id, title, priority, depends_on, since: row?.since };
  if (commit && trailerSettles(row))
    return { ...known, ...(row?.state === "done" && row.outcome), state: "done", kind: "done", commit };
  if (!row || row.state === "queued") return { ...known, state: "queued" };
  if (row.state === "running") return { ...known, state: engine ? "running" : "interrupted", stage: row.stage };
  return { ...known, ...row.outcome, state: row.state };
}

/** Every epic that the backlog, the journal or the target's history knows. It reads views, never the events. */
export async function overviewOf(session: Session): Promise<Overview> {
  const { forge } = session;
  const backlog = session.backlog();
  const target = await session.target().catch(() => forge.repository.resolve("HEAD"));
  const history = await historyUpTo(
    forge.repository,
    (await forge.repository.read.commitOf(`refs/heads/${target}`)) ?? target,
  );
  const rows = new Map(forge.view(EPICS_VIEW).entries());
  const engine = session.engine() ?? null;
  const listed = new Set(backlog.map(({ id }) => id));
  const specs = [...backlog, ...[...rows.values()].map(({ spec }) => spec).filter(({ id }) => !listed.has(id))];
  const epics = specs.map((spec) => summaryOf(spec, rows.get(spec.id), engine, history.landed.get(spec.id)));
  for (const epic of epics.filter(({ state }) => state === "done"))
    if (!(await isOnTarget(forge.repository, history, epic.id, rows.get(epic.id)))) epic.absent = true;
  return { target, engine, epics };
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
