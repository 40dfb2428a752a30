import type { Repository } from "../git/repository.js";
import type { EpicStatus } from "./status.js";

export const EPIC_TRAILER = "Forge-Epic";
export const REVERT_TRAILER = "Forge-Revert";

/** The epics that history shows as landed, each with its commit. `known` holds those from before `range`; `reverted` gets those undone. */
export async function landedEpics(
  repository: Repository,
  range: string,
  known = new Map<string, string>(),
  reverted = new Map<string, string>(),
): Promise<Map<string, string>> {
  const greps = [EPIC_TRAILER, REVERT_TRAILER].map((trailer) => `--grep=${trailer}: `);
  const log = await repository.git([
    "log",
    "--reverse",
    "-z",
    "--no-show-signature",
    "--format=%H%n%b",
    "-F",
    ...greps,
    range,
    "--",
  ]);
  const landed = new Map(known);
  for (const [commit = "", ...body] of log.split("\0").map((entry) => entry.split(/\r?\n/)))
    for (const [trailer, id = ""] of body.map((line) => line.split(": "))) {
      if (trailer === EPIC_TRAILER) landed.set(id, commit);
      if (trailer === REVERT_TRAILER && landed.delete(id)) reverted.set(id, commit);
    }
  return landed;
}

/** Each maps an epic to the commit that landed it, or that last undid it. */
export interface History {
  tip: string;
  landed: ReadonlyMap<string, string>;
  reverted: ReadonlyMap<string, string>;
}

const lastRead = new WeakMap<Repository, History>();

/** As `landedEpics`, for those who ask again and again: where the tip has only grown, just its new commits are read. */
export async function historyUpTo(repository: Repository, tip: string): Promise<History> {
  const last = lastRead.get(repository);
  if (last?.tip === tip) return last;
  const known = last && (await repository.read.isAncestor(last.tip, tip)) ? last : undefined;
  const reverted = new Map(known?.reverted);
  const landed = await landedEpics(repository, known ? `${known.tip}..${tip}` : tip, new Map(known?.landed), reverted);
  const history = { tip, landed, reverted };
  lastRead.set(repository, history);
  return history;
}

/** An epic that is done may have landed on another branch, or on this one before it was rewound. */
export const isOnTarget = async (
  repository: Repository,
  history: History,
  id: string,
  row?: EpicStatus,
): Promise<boolean> => history.landed.has(id) || repository.read.isAncestor(row?.outcome?.commit ?? "", history.tip);
