import type { Repository } from "../git/repository.js";
import { type FindUndone, type History, readHistory } from "./history.js";
import { FETCHED_NOTES, NOTES_REF, type Proof, readAllProofs } from "./notes.js";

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

  /** Returns those of the commits whose change was undone later, each with the commit that undid it. */
  findUndone(commits: readonly string[], find: FindUndone): Promise<Map<string, string>> {
    return this.once(`undone ${commits}`, () => find(this.history, commits));
  }

  private once<Answer>(question: string, ask: () => Promise<Answer>): Promise<Answer> {
    if (!this.answers.has(question)) this.answers.set(question, ask());
    return this.answers.get(question) as Promise<Answer>;
  }
}
