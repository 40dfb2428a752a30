import { type Repository, Unavailable } from "forge-agent";
import type { GitHost } from "forge-agent/api";
import { FETCHED_NOTES, messageOf, NOTES_REF } from "#kernel";
import { fastForward } from "#shared";
import { pushLargeFiles } from "./lfs.js";

const QUIETLY = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
/** Holds the target branch of the repository that a fork was made from. */
const UPSTREAM_REF = "refs/forge/upstream";

export const branchOf = (epic: string): string => `forge/${epic}`;

/** Fetches from and pushes to a git host's repository, with git's own credentials. */
export class Remote {
  private tips = new Map<string, string>();

  constructor(
    private readonly repository: Repository,
    private readonly host: Pick<GitHost, "remote" | "upstream">,
  ) {}

  /** Fast-forwards the local target to the remote's. Returns false if the two have diverged. */
  async pull(target: string): Promise<boolean> {
    const { repository } = this;
    const { remote, upstream } = this.host;
    const ref = upstream === remote ? `refs/remotes/${remote}/${target}` : UPSTREAM_REF;
    if (!(await this.fetch(upstream, `+refs/heads/${target}:${ref}`))) return true;
    const commit = await repository.resolve(ref);
    const base = await repository.resolve(`refs/heads/${target}`);
    if (await repository.read.isAncestor(commit, base)) return true;
    if (!(await repository.read.isAncestor(base, commit))) return false;
    await fastForward(repository, { target, base, commit });
    return true;
  }

  /** Fetches every `forge/` branch, and the refs that match `patterns` under their own names. */
  async fetchBranches(...patterns: string[]): Promise<void> {
    const { remote } = this.host;
    const branches = `+refs/heads/${branchOf("*")}:refs/remotes/${remote}/${branchOf("*")}`;
    await this.fetch(remote, branches, ...patterns.map((pattern) => `+${pattern}:${pattern}`));
    const folder = `refs/remotes/${remote}/${branchOf("")}`;
    const listing = await this.repository.git(["for-each-ref", "--format=%(refname) %(objectname)", folder]);
    this.tips = new Map(listing.split("\n").map((line) => line.slice(folder.length).split(" ") as [string, string]));
  }

  /** The tip of an epic's branch, as last fetched. */
  tipOf(epic: string): string | undefined {
    return this.tips.get(epic);
  }

  /** Whether this clone has a commit, or could fetch it. A host keeps a pull request's commits after its branch is gone. */
  async obtain(commit: string): Promise<boolean> {
    if (!/^[0-9a-f]{40,64}$/.test(commit)) return false;
    const has = async () => (await this.repository.tryGit(["cat-file", "-e", `${commit}^{commit}`])).code === 0;
    return (await has()) || ((await this.fetch(this.host.upstream, commit).catch(() => false)) && has());
  }

  /** Lists the commits that `tip` adds to the target and that Forge didn't make. A receipt is the mark of its own. */
  async listOthersCommits(tip: string, target: string): Promise<string[]> {
    const { repository } = this;
    const added = (await repository.git(["rev-list", tip, `^refs/heads/${target}`])).split("\n").filter(Boolean);
    const notes = (await repository.gitOrUndefined(["notes", "--ref", NOTES_REF, "list"])) ?? "";
    return added.filter((commit) => !notes.includes(` ${commit}`));
  }

  /** Moves an epic's branch to a commit, provided that it is still at `from`. */
  async pushBranch(epic: string, commit: string, from = ""): Promise<void> {
    const { remote } = this.host;
    const ref = `refs/heads/${branchOf(epic)}`;
    await pushLargeFiles(this.repository, remote, commit).catch((error: unknown) => {
      throw new Unavailable(`Can't push to ${remote}: ${messageOf(error)}`);
    });
    await this.push(`--force-with-lease=${ref}:${from}`, `${commit}:${ref}`);
    this.tips.set(epic, commit);
  }

  /** Joins the remote's receipts with this clone's, both ways. */
  async syncReceipts(): Promise<void> {
    const { repository } = this;
    const theirs =
      (await this.fetch(this.host.remote, `+${NOTES_REF}:${FETCHED_NOTES}`)) &&
      (await repository.resolve(FETCHED_NOTES));
    if (theirs)
      await repository.git(["notes", "--ref", NOTES_REF, "merge", "--quiet", "--strategy=ours", FETCHED_NOTES], {
        env: await repository.identityEnvironment(),
      });
    const ours = await repository.read.resolveCommit(NOTES_REF);
    if (ours && ours !== theirs) await this.push(`${NOTES_REF}:${NOTES_REF}`);
  }

  async push(...args: string[]): Promise<void> {
    const { remote } = this.host;
    const { code, stderr } = await this.repository.tryGit(["push", "--quiet", "--no-follow-tags", remote, ...args]);
    if (code !== 0) throw new Unavailable(`Can't push to ${remote}: ${stderr}`);
  }

  /** Returns false if the remote has no such ref. */
  private async fetch(from: string, ...refspecs: string[]): Promise<boolean> {
    const prune = refspecs.some((refspec) => refspec.includes("*")) ? "--prune" : "--no-prune";
    const { code, stderr } = await this.repository.tryGit(["fetch", ...QUIETLY, prune, "--", from, ...refspecs]);
    if (code === 0 || stderr.includes("couldn't find remote ref")) return code === 0;
    throw new Unavailable(`Can't fetch from ${this.host.remote}: ${stderr}`);
  }
}
