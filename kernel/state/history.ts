import type { Repository } from "../git/repository.js";

/** The commit trailer that names the epic of a landed commit. */
export const EPIC_TRAILER = "Forge-Epic";
export const REVERT_TRAILER = "Forge-Revert";

/** A commit whose message says that it lands an epic. Only a receipt can confirm that. */
export interface LandingCommit {
  commit: string;
  tree: string;
  subject: string;
}

/** What the commit messages up to a tip say. */
export interface History {
  tip: string;
  /** By epic, the latest commit that names it and has not been reverted. */
  landed: ReadonlyMap<string, LandingCommit>;
  /** By epic, the commit that last reverted it. */
  reverted: ReadonlyMap<string, string>;
  /** By commit, the commits that it says it reverts. */
  reverts: ReadonlyMap<string, readonly string[]>;
}

/** Returns those of the landed commits whose change was undone later, each with the commit that undid it. */
export type FindUndone = (history: History, landings: readonly string[]) => Promise<Map<string, string>>;

export interface LogEntry extends LandingCommit {
  lands: string[];
  undoes: string[];
  /** The commits that `git revert` names, perhaps abbreviated, and those that a named merge brought in. */
  reverts: string[];
}

const TRAILER_LINE = /^[\w-]+: \S/;

/** Trailers stand in a paragraph of their own. `git merge --squash` indents those of the commits that it lists. */
export function trailersIn(body: string, key: string): string[] {
  const text = /^commit [0-9a-f]{40,}$/m.test(body) ? body.replace(/^ {4}/gm, "") : body;
  const paragraphs = text.split(/\n\s*\n/).map((paragraph) => paragraph.trimEnd().split("\n"));
  // `git cherry-pick -x` adds a line in brackets.
  const blocks = paragraphs.filter((lines) => lines.every((line) => TRAILER_LINE.test(line) || line.startsWith("(")));
  return blocks.flat().flatMap((line) => (line.startsWith(`${key}: `) ? line.slice(key.length + 2).trim() : []));
}

async function readLog(repository: Repository, range: string): Promise<LogEntry[]> {
  const greps = [`${EPIC_TRAILER}: `, `${REVERT_TRAILER}: `, "This reverts commit "].map((text) => `--grep=${text}`);
  const flags = ["--reverse", "--topo-order", "-z", "--no-show-signature", "--format=%H %T%n%s%n%b", "-F"];
  const log = await repository.git(["log", ...flags, ...greps, range, "--"]);
  const entries: LogEntry[] = [];
  for (const entry of log.split("\0").filter(Boolean)) {
    const [ids = "", subject = "", ...lines] = entry.split(/\r?\n/);
    const [commit = "", tree = ""] = ids.split(" ");
    const body = lines.join("\n");
    entries.push({
      commit,
      tree,
      subject,
      reverts: await listReverted(repository, body),
      lands: trailersIn(body, EPIC_TRAILER),
      undoes: trailersIn(body, REVERT_TRAILER),
    });
  }
  return entries;
}

/** For a merge, `git revert` also names the parent whose side it keeps. */
const REVERT_LINE = /^This reverts commit ([0-9a-f]{7,})(?:[^\n]*reversing\s+changes made to ([0-9a-f]{7,}))?/gm;

async function listReverted(repository: Repository, body: string): Promise<string[]> {
  const reverted: string[][] = [];
  for (const [, commit = "", kept] of body.matchAll(REVERT_LINE)) {
    const merged = kept && (await repository.gitOrUndefined(["rev-list", `${kept}..${commit}`, "--"]));
    reverted.push(merged ? merged.trim().split("\n") : [commit]);
  }
  return reverted.flat();
}

/** A commit changed which commit, if any, an epic is landed as. */
type Transition = { commit: string; epic: string; from?: LandingCommit; to?: LandingCommit };

/** A revert has the opposite effect of the commits that it names, so to revert a revert lands the epic again. */
export function replay(tip: string, log: readonly LogEntry[]): History {
  const landed = new Map<string, LandingCommit>();
  const reverted = new Map<string, string>();
  const transitions: Transition[] = [];
  for (const entry of log) {
    const { commit, lands, undoes, reverts } = entry;
    const move = (epic: string, to?: LandingCommit) => {
      const from = landed.get(epic);
      if (from === to) return;
      transitions.push({ commit, epic, from, to });
      if (to) {
        landed.set(epic, to);
        reverted.delete(epic);
      } else {
        landed.delete(epic);
        reverted.set(epic, commit);
      }
    };
    // Forge's own revert names its epic, and leaves the others of a squash.
    const named = undoes.length > 0 ? [] : reverts;
    const undone = named.length > 0 ? transitions.filter((one) => named.some((id) => one.commit.startsWith(id))) : [];
    for (const { epic, from, to } of undone.toReversed())
      if (landed.get(epic) === to) move(epic, to ? undefined : from);
    for (const epic of undoes) move(epic);
    for (const epic of lands) move(epic, entry);
  }
  return { tip, landed, reverted, reverts: new Map(log.map(({ commit, reverts }) => [commit, reverts])) };
}

const lastRead = new WeakMap<Repository, { history: History; log: LogEntry[] }>();

/**
 * Reads the landings and reverts up to a tip. If the branch has only grown since the last call, it reads just the new
 * commits.
 */
export async function readHistory(repository: Repository, tip: string): Promise<History> {
  const last = lastRead.get(repository);
  if (last?.history.tip === tip) return last.history;
  const known = last && (await repository.read.isAncestor(last.history.tip, tip)) ? last : undefined;
  const log = [...(known?.log ?? []), ...(await readLog(repository, known ? `${known.history.tip}..${tip}` : tip))];
  const history = replay(tip, log);
  lastRead.set(repository, { history, log });
  return history;
}

/** The epics that the history of a revision names as landed, each with its commit. */
export async function readLandedEpics(repository: Repository, revision: string): Promise<Map<string, string>> {
  const { landed } = await readHistory(repository, await repository.resolve(revision));
  return new Map([...landed].map(([id, { commit }]) => [id, commit]));
}
