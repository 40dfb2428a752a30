import type { Repository } from "../git/repository.js";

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
}

export interface LogEntry extends LandingCommit {
  lands: string[];
  undoes: string[];
  /** The commits that `git revert` names, perhaps abbreviated. */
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
  return log
    .split("\0")
    .filter(Boolean)
    .map((entry) => {
      const [ids = "", subject = "", ...lines] = entry.split(/\r?\n/);
      const [commit = "", tree = ""] = ids.split(" ");
      const body = lines.join("\n");
      const reverts = [...body.matchAll(/^This reverts commit ([0-9a-f]{7,})/gm)].map(([, id]) => id ?? "");
      return {
        commit,
        tree,
        subject,
        reverts,
        lands: trailersIn(body, EPIC_TRAILER),
        undoes: trailersIn(body, REVERT_TRAILER),
      };
    });
}

type Effect = { added: [string, LandingCommit][]; removed: [string, LandingCommit][] };

/** A revert has the opposite effect of the commit that it names, so to revert a revert lands the epic again. */
export function replay(tip: string, log: readonly LogEntry[]): History {
  const landed = new Map<string, LandingCommit>();
  const reverted = new Map<string, string>();
  const effects = new Map<string, Effect>();
  for (const entry of log) {
    const opposites = entry.reverts.flatMap((id) => [...effects].find(([commit]) => commit.startsWith(id))?.[1] ?? []);
    const named = entry.undoes.flatMap((id): Effect["removed"] => {
      const claimed = landed.get(id);
      return claimed ? [[id, claimed]] : [];
    });
    const effect: Effect = {
      added: [
        ...entry.lands.map((id): [string, LandingCommit] => [id, entry]),
        ...opposites.flatMap(({ removed }) => removed),
      ],
      removed: entry.undoes.length > 0 ? named : opposites.flatMap(({ added }) => added),
    };
    for (const [id, claimed] of effect.removed) {
      if (landed.get(id) !== claimed) continue;
      landed.delete(id);
      reverted.set(id, entry.commit);
    }
    for (const [id, claimed] of effect.added) {
      landed.set(id, claimed);
      reverted.delete(id);
    }
    if (effect.added.length + effect.removed.length > 0) effects.set(entry.commit, effect);
  }
  return { tip, landed, reverted };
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
