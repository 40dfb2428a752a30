import { type Repository, readTree } from "forge-agent";
import type { Database } from "lmdb";
import { type History, splitNul } from "#kernel";
import { type ChangedLines, CommitChanges } from "./commit-changes.js";

/** How far the search has come for one landed commit. It is cached, so that a later search reads only new commits. */
export interface UndoSearch {
  /** The tip that was searched up to. */
  tip?: string;
  /** The files that are again as they were before the landing. */
  restored: string[];
  undoneBy?: string;
}

type UndoCache = Database<UndoSearch, string>;

/**
 * Finds the landed commits whose change was undone later and not brought back, whatever the commit messages say.
 * Returns the commit that undid each.
 */
export async function findUndone(
  repository: Repository,
  history: History,
  landings: readonly string[],
  cache: UndoCache,
): Promise<Map<string, string>> {
  const { tip } = history;
  const undone = new Map<string, string>();
  if (landings.length === 0) return undone;
  const changes = CommitChanges.of(repository);
  const [tree] = await Promise.all([readTree(repository, tip), changes.readFiles(landings)]);
  // A file that is still as the epic left it shows that the change stands.
  const inDoubt = [...new Set(landings)].filter((landing) => {
    const files = changes.files(landing);
    return files.length > 0 && files.every(({ path, after }) => tree.blobId(path) !== after);
  });

  const bySearchedTip = new Map<string | undefined, Map<string, UndoSearch>>();
  for (const landing of inDoubt) {
    const search = cache.get(landing) ?? { restored: [] };
    bySearchedTip.set(search.tip, (bySearchedTip.get(search.tip) ?? new Map()).set(landing, search));
  }
  for (const [searched, searches] of bySearchedTip) {
    if (searched !== tip) await advance(repository, history, searches, searched);
    for (const [landing, search] of searches) {
      if (searched !== tip) cache.putSync(landing, search);
      // A merge can drop a change too, and the search reads no merges.
      const isAsBefore = changes.files(landing).every(({ path, before }) => tree.blobId(path) === before);
      if (search.undoneBy) undone.set(landing, search.undoneBy);
      else if (isAsBefore && search.restored.length === 0) undone.set(landing, tip);
    }
  }
  return undone;
}

/** Brings searches that all stopped at `searched` up to the tip. They start again if the branch was rewritten. */
async function advance(repository: Repository, history: History, searches: Map<string, UndoSearch>, searched?: string) {
  const { tip } = history;
  const changes = CommitChanges.of(repository);
  const landings = [...searches.keys()];
  const resumeFrom = searched && (await repository.read.isAncestor(searched, tip)) ? searched : undefined;
  const start = resumeFrom ?? (await repository.gitOrUndefined(["merge-base", "--octopus", tip, ...landings]));
  const range = start ? `${start.trim()}..${tip}` : tip;
  const listing = await repository.git(["rev-list", "--reverse", "--topo-order", "--no-merges", range, "--"]);
  const log = listing.split("\n").filter(Boolean);
  await changes.readFiles(log);

  const touching = new Map<string, string[]>();
  const toCompare = new Set<string>();
  for (const landing of landings) {
    const paths = new Set(changes.files(landing).map(({ path }) => path));
    const commits: string[] = [];
    for (const commit of log.slice(log.indexOf(landing) + 1)) {
      const touched = changes.files(commit).filter(({ path }) => paths.has(path)).length;
      if (touched > 0) commits.push(commit);
      if (touched === paths.size) toCompare.add(landing).add(commit);
    }
    touching.set(landing, commits);
  }
  await changes.readLines([...toCompare]);

  for (const [landing, earlier] of searches) {
    let search = resumeFrom ? earlier : { restored: [] };
    for (const commit of touching.get(landing) ?? []) search = await step(repository, history, landing, commit, search);
    searches.set(landing, { ...search, tip });
  }
}

/** Applies one later commit, which touches some of the landing's files, to the search. */
async function step(
  repository: Repository,
  history: History,
  landing: string,
  commit: string,
  search: UndoSearch,
): Promise<UndoSearch> {
  const changes = CommitChanges.of(repository);
  const files = changes.files(landing);
  const blobs = new Map(changes.files(commit).map(({ path, after }) => [path, after]));
  const restored = files
    .filter(({ path, before }) => (blobs.has(path) ? blobs.get(path) === before : search.restored.includes(path)))
    .map(({ path }) => path);
  const touchesAll = files.every(({ path }) => blobs.has(path));

  const { undoneBy } = search;
  if (undoneBy) {
    const isBack =
      history.reverts.get(commit)?.some((id) => undoneBy.startsWith(id)) ||
      (touchesAll && repeats(changes.lines(commit), changes.lines(landing)));
    return { restored, undoneBy: isBack ? undefined : undoneBy };
  }
  const isGone =
    restored.length === files.length ||
    (touchesAll && reverses(changes.lines(commit), changes.lines(landing), restored.length > 0));
  return { restored, undoneBy: isGone && !(await hasMoved(repository, landing, commit)) ? commit : undefined };
}

function countAmong(wanted: readonly string[], lines: readonly string[]): number {
  const present = new Set(lines);
  return wanted.filter((line) => present.has(line)).length;
}

const includesAll = (lines: readonly string[], wanted: readonly string[]): boolean =>
  countAmong(wanted, lines) === wanted.length;

const isEmpty = ({ added, removed }: ChangedLines): boolean => added.length + removed.length === 0;

const repeats = (later: ChangedLines, landed: ChangedLines): boolean =>
  !isEmpty(landed) && includesAll(later.added, landed.added) && includesAll(later.removed, landed.removed);

/** To remove all of a change's lines isn't enough, since a rewrite does that too. Something must be as it was before. */
function reverses(later: ChangedLines, landed: ChangedLines, restoresFile: boolean): boolean {
  if (isEmpty(landed) || !includesAll(later.removed, landed.added)) return false;
  if (restoresFile && landed.added.length > 0) return true;
  return landed.removed.length > 0 ? includesAll(later.added, landed.removed) : later.added.length === 0;
}

/** Whether what a landing added lives on in other files after `commit`. */
async function hasMoved(repository: Repository, landing: string, commit: string): Promise<boolean> {
  const changes = CommitChanges.of(repository);
  await changes.readLines([landing, commit]);
  const { added, removed } = changes.lines(landing);
  const old = new Set(removed);
  const fresh = added.filter((line) => !old.has(line));
  if (countAmong(fresh, changes.lines(commit).added) > fresh.length / 2) return true;

  const paths = new Set(changes.files(landing).map(({ path }) => path));
  for (const from of [landing, `${commit}^`]) {
    const args = ["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", from, commit];
    // Each rename is a status, the old path and the new path.
    const fields = splitNul(await repository.git(args));
    if (fields.some((path, at) => at % 3 === 1 && paths.has(path) && !paths.has(fields[at + 1] ?? ""))) return true;
  }
  return false;
}
