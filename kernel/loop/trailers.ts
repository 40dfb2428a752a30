import type { Repository } from "../git/repository.js";
import type { EpicStatus } from "./status.js";

export const EPIC_TRAILER = "Forge-Epic";
export const REVERT_TRAILER = "Forge-Revert";

/** The epics that history shows as landed, each with its commit. `known` holds those from before `range`; `reverted` gets those undone. */
export async function landedEpics(
  repository: Repository,
  range: string,
  known: ReadonlyMap<string, string> = new Map(),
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
  // `git merge --squash` indents trailers.
  for (const [commit = "", ...body] of log.split("\0").map((entry) => entry.split(/\r?\n/)))
    for (const [trailer, id = ""] of body.map((line) => line.trim().split(": "))) {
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
  const landed = await landedEpics(repository, known ? `${known.tip}..${tip}` : tip, known?.landed, reverted);
  const history = { tip, landed, reverted };
  lastRead.set(repository, history);
  return history;
}

const searched = new WeakMap<History, Map<string, Promise<boolean>>>();

/** An epic that is done may have landed on another branch, or on this one before it was rewound. */
export async function isOnTarget(
  repository: Repository,
  history: History,
  id: string,
  row?: EpicStatus,
): Promise<boolean> {
  const commit = row?.outcome?.commit;
  if (history.landed.has(id) || !commit) return history.landed.has(id);
  const known = searched.get(history) ?? new Map<string, Promise<boolean>>();
  searched.set(history, known);
  const answer = known.get(commit) ?? holds(repository, history.tip, commit).catch(() => false);
  known.set(commit, answer);
  return answer;
}

/** By ancestry, or where history was rewritten, because applying the commit again would change nothing. */
async function holds(repository: Repository, tip: string, commit: string): Promise<boolean> {
  if (await repository.read.isAncestor(commit, tip)) return true;
  const { tree, conflicts } = await repository.combine(await repository.resolve(`${commit}^`), commit, tip);
  return conflicts.length === 0 && tree === (await repository.read.treeOf(tip));
}
