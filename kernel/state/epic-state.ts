import { distance } from "fastest-levenshtein";
import type { Repository } from "../git/repository.js";
import { compareTasks, type Epic, isSameWork, taskDigest } from "../schema/epic.js";
import type { Outcome } from "../schema/events.js";
import { listBranchesMovedByOthers } from "./branches.js";
import type { FindUndone, LandingCommit } from "./history.js";
import { Target } from "./target.js";
import { type EpicStatus, revertedOutcome } from "./view.js";

/** Where an epic stands, by the backlog, the journal and git together. */
export interface EpicState extends Partial<Outcome> {
  id: string;
  title: string;
  spec: Epic;
  /**
   * Besides the journal's states: `interrupted`, its engine died; `unverified`, a commit names it and has no receipt;
   * `absent`, it landed, but not on the target as that now stands; `removed`, it left the backlog before it landed.
   */
  state: EpicStatus["state"] | "interrupted" | "unverified" | "absent" | "removed";
  /** The backlog or a request asks for it. Others are only history. */
  wanted: boolean;
  request?: EpicStatus["request"];
  /** The dependencies that aren't done. */
  blocked_by: string[];
  /** Someone changed the branch of the commit that waits for approval, so an approval would leave their change out. */
  branch_changed?: true;
  stage?: string;
  since?: string;
}

export interface StateSources {
  repository: Repository;
  /** The branch that epics land on, and its tip. */
  target: string;
  tip: string;
  backlog: readonly Epic[];
  rows: ReadonlyMap<string, EpicStatus>;
  hasEngine: boolean;
  findUndone: FindUndone;
}

type Status = Pick<EpicState, "state" | "stage" | "request" | keyof Outcome>;

/** Computes every epic's state. The scheduler, `status` and the dashboard all use this, and nothing else. */
export async function computeEpicStates(sources: StateSources): Promise<EpicState[]> {
  const { backlog, rows } = sources;
  const git = await Target.at(sources.repository, sources.tip);
  const listed = new Set(backlog.map(({ id }) => id));
  const specs = [...backlog, ...[...rows.values()].map(({ spec }) => spec).filter(({ id }) => !listed.has(id))];

  const states: EpicState[] = [];
  for (const spec of specs) {
    const row = rows.get(spec.id);
    const wanted = listed.has(spec.id) || row?.requested === true;
    states.push({
      id: spec.id,
      title: row?.title && row.spec.title === spec.title ? row.title : spec.title,
      spec,
      wanted,
      since: row?.since,
      blocked_by: [],
      ...(await (wanted ? readStatus : readUnwantedStatus)(spec, row, git, sources)),
    });
  }
  const done = new Set(states.filter(({ state }) => state === "done").map(({ id }) => id));
  for (const epic of states)
    if (!done.has(epic.id)) epic.blocked_by = epic.spec.depends_on.filter((id) => !done.has(id));
  await markChangedBranches(sources.repository, states);
  return states;
}

async function markChangedBranches(repository: Repository, states: EpicState[]): Promise<void> {
  const awaitingApproval = states.filter(({ state, commit }) => state === "escalated" && commit);
  if (awaitingApproval.length === 0) return;
  const moved = await listBranchesMovedByOthers(repository);
  for (const epic of awaitingApproval) if (epic.branch && moved.has(epic.branch)) epic.branch_changed = true;
}

/** No engine will take this epic up again, so it waits for nothing. Git may still show that it landed. */
async function readUnwantedStatus(
  spec: Epic,
  row: EpicStatus | undefined,
  git: Target,
  sources: StateSources,
): Promise<Status> {
  if (row?.state === "running" && sources.hasEngine) return { state: "running", stage: row.stage };
  const { branch, url } = row?.outcome ?? {};
  const message = "It is no longer in the backlog, so Forge won't build or land it.";
  const landed = await readLandingStatus(spec, row, git, sources);
  return landed ?? { state: "removed", cause: "backlog.removed", message, branch, url };
}

async function readStatus(
  spec: Epic,
  row: EpicStatus | undefined,
  git: Target,
  sources: StateSources,
): Promise<Status> {
  if (row?.state === "running") return { state: sources.hasEngine ? "running" : "interrupted", stage: row.stage };
  if (row?.state === "queued")
    return { state: "queued", request: isSameWork(spec, row.spec) ? row.request : undefined };
  // The engine confirms such a landing itself, and proves what someone else merged.
  const awaitsMerge = /^(merge|target)\./.test(row?.outcome?.cause ?? "") && row?.state !== "done";
  const landed = awaitsMerge ? undefined : await readLandingStatus(spec, row, git, sources);
  if (landed) return landed;
  if (row?.state === "done") {
    const message = `Other work landed under this id, as ${row.outcome?.commit?.slice(0, 10)}.`;
    return { state: "queued", message };
  }
  if (!row) return { state: "queued" };
  if (isSameWork(spec, row.spec)) return { ...row.outcome, state: row.state };
  return { state: "queued", message: "It was edited in the backlog, so Forge builds the new version." };
}

/** Returns the epic's status according to git, or undefined if this task has never landed. */
async function readLandingStatus(
  spec: Epic,
  row: EpicStatus | undefined,
  git: Target,
  { target, findUndone }: StateSources,
): Promise<Status | undefined> {
  const { id } = spec;
  const own = row?.state === "done" && taskDigest(row.spec) === taskDigest(spec) ? row.outcome : undefined;
  const claimed = git.history.landed.get(id);
  const reverted = (by?: string): Status => ({ ...revertedOutcome(id, by), state: "shelved" });
  /** `work` is the epic's own commit, where `commit` is a squash that holds more. */
  const done = async (commit: string, work = commit): Promise<Status> => {
    // One search serves all the commits that have a trailer.
    const landings = [...git.history.landed.values()].map((landing) => landing.commit);
    const undoneBy = (await git.findUndone(landings.includes(work) ? landings : [work], findUndone)).get(work);
    return undoneBy ? reverted(undoneBy) : { ...own, state: "done", kind: "done", commit };
  };

  if (own?.commit && own.commit === claimed?.commit) return done(own.commit);
  const evidence = claimed && (await readEvidence(spec, row, claimed, git));
  if (claimed && evidence === "same") return done(claimed.commit);

  const revert = git.history.reverted.get(id);
  if (own?.commit) {
    // A squash with no trailer may have landed it again since.
    if (revert && !(await git.isAncestor(revert, own.commit))) return reverted(revert);
    if (await git.isAncestor(own.commit)) return done(own.commit);
    if (claimed && (await git.holdsChange(own.commit, claimed.commit))) return done(claimed.commit, own.commit);
    if (await git.holdsChange(own.commit)) return done(own.commit);
  }
  if (claimed && evidence === "none") return unverified(claimed.commit, "and has no receipt");
  if (claimed && evidence === "edited") return unverified(claimed.commit, "whose text has changed since");
  if (own?.commit) return absent(own.commit, target);
  return revert && !row ? reverted(revert) : undefined;
}

/**
 * Returns what a commit that names the epic holds: the `same` task, an `edited` wording of it, or `other` work. `none`
 * means that it has no receipt.
 */
async function readEvidence(
  spec: Epic,
  row: EpicStatus | undefined,
  claimed: LandingCommit,
  git: Target,
): Promise<"same" | "edited" | "other" | "none"> {
  // The epic was started again after that commit.
  if (row?.base && (await git.isAncestor(claimed.commit, row.base))) return "other";
  const proofs = await git.readProofs(spec.id);
  const proof = proofs.find(({ commit, tree }) => commit === claimed.commit && tree === claimed.tree);
  const journalled = row?.state === "done" && row.outcome?.commit === claimed.commit ? row.spec : undefined;
  const digest = proof?.task_digest ?? (journalled && taskDigest(journalled));
  if (digest) {
    const comparison = compareTasks(digest, spec);
    // A digest can't show that two titles are close. Without the journal, the commit's subject is the best guess.
    const landedTitle = journalled?.title ?? claimed.subject.replace(/^\w+(\(.*?\))?!?: /, "");
    return comparison === "other" && isCloseTo(landedTitle, spec.title) ? "edited" : comparison;
  }
  if (!proof) return "none";
  // Release 0.1.0 kept no digest, and made the title the subject.
  return claimed.subject.startsWith(spec.title.replace(/\s+/g, " ")) ? "same" : "edited";
}

/** Whether two titles differ in at most a quarter of their letters, as after a typo is fixed. */
export const isCloseTo = (a: string, b: string): boolean =>
  distance(a.toLowerCase(), b.toLowerCase()) <= Math.max(a.length, b.length) / 4;

const unverified = (commit: string, why: string): Status => ({
  state: "unverified",
  cause: "landing.unverified",
  commit,
  message: `Landed, unverified: ${commit.slice(0, 10)} names this epic, ${why}.`,
});

const absent = (commit: string, target: string): Status => ({
  state: "absent",
  cause: "landing.absent",
  commit,
  message: `It landed as ${commit.slice(0, 10)}, which is not on ${target}.`,
});
