import { splitNul } from "../git/git.js";
import type { Repository } from "../git/repository.js";
import { readTree } from "../git/tree.js";
import { type History, readHistory } from "./history.js";
import { FETCHED_NOTES, NOTES_REF, type Proof, readAllProofs } from "./notes.js";

/** A path that a commit changed, and the blob that it had before. */
type Before = { path: string; blob?: string };

const filesBefore = new WeakMap<Repository, Map<string, Before[]>>();
const lastSeen = new WeakMap<Repository, Target>();

/** Answers questions about the landed work at one tip of the target branch. Each answer is cached. */
export class Target {
  private readonly answers = new Map<string, Promise<unknown>>();

  private constructor(
    private readonly repository: Repository,
    readonly history: History,
    private readonly key: string,
  ) {}

  static async at(repository: Repository, tip: string): Promise<Target> {
    const notes = await Promise.all([NOTES_REF, FETCHED_NOTES].map((ref) => repository.read.resolveCommit(ref)));
    const key = [tip, ...notes].join();
    const last = lastSeen.get(repository);
    if (last?.key === key) return last;
    const target = new Target(repository, await readHistory(repository, tip), key);
    lastSeen.set(repository, target);
    return target;
  }

  async readProofs(epic: string): Promise<Proof[]> {
    const byEpic = await this.once("proofs", async () => {
      const groups = new Map<string | undefined, Proof[]>();
      for (const proof of await readAllProofs(this.repository))
        groups.set(proof.epic, [...(groups.get(proof.epic) ?? []), proof]);
      return groups;
    });
    return byEpic.get(epic) ?? [];
  }

  isAncestor(commit: string, of = this.history.tip): Promise<boolean> {
    return this.once(`ancestor ${commit} ${of}`, () => this.repository.read.isAncestor(commit, of));
  }

  /** Whether `holder` already contains a commit's change, as after a rebase or a squash. */
  holdsChange(commit: string, holder = this.history.tip): Promise<boolean> {
    const { repository } = this;
    const check = async () => {
      const { tree, conflicts } = await repository.combine(await repository.resolve(`${commit}^`), commit, holder);
      return conflicts.length === 0 && tree === (await repository.read.resolveTree(holder));
    };
    return this.once(`holds ${commit} ${holder}`, () => check().catch(() => false));
  }

  /** Whether every file that a commit changed is again as it was before, however that came about. */
  isUndone(commit: string): Promise<boolean> {
    return this.once(`undone ${commit}`, async () => {
      const { repository, history } = this;
      const files = (await this.filesBefore([commit])).get(commit) ?? [];
      const tree = await this.once("tree", () => readTree(repository, history.tip));
      if (files.length === 0 || files.some(({ path, blob }) => tree.blobId(path) !== blob)) return false;
      // Files that it added may only have moved since.
      const renames = ["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", commit, history.tip];
      const moved = new Set(splitNul(await repository.git(renames)));
      return !files.some(({ path }) => moved.has(path));
    });
  }

  /** Reads what these commits changed in one call, and keeps it. */
  async filesBefore(commits: readonly string[]): Promise<Map<string, Before[]>> {
    const known = filesBefore.get(this.repository) ?? new Map<string, Before[]>();
    filesBefore.set(this.repository, known);
    const unread = commits.filter((commit) => !known.has(commit));
    if (unread.length === 0) return known;
    const input = `${unread.join("\n")}\n`;
    const listing = await this.repository.git(["diff-tree", "--stdin", "-r", "-z", "--no-renames"], { input });
    const read = new Map(unread.map((commit): [string, Before[]] => [commit, []]));
    const entries = splitNul(listing).values();
    let files: Before[] | undefined;
    for (const entry of entries) {
      const [, , before, after] = entry.split(" ");
      if (!entry.startsWith(":")) files = read.get(entry);
      else {
        const path = entries.next().value ?? "";
        // A change of mode alone leaves the blob as it was.
        if (before !== after) files?.push({ path, blob: /^0+$/.test(before ?? "") ? undefined : before });
      }
    }
    for (const [commit, changed] of read) known.set(commit, changed);
    return known;
  }

  private once<Answer>(question: string, ask: () => Promise<Answer>): Promise<Answer> {
    if (!this.answers.has(question)) this.answers.set(question, ask());
    return this.answers.get(question) as Promise<Answer>;
  }
}
