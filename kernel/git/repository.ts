import { rm } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../errors.js";
import { cacheFolderOf } from "../journal/cache.js";
import { makeScratch } from "../journal/scratch.js";
import type { Environment } from "../process/run.js";
import { cachedReader } from "./cached-reader.js";
import { readUnifiedDiff } from "./diff.js";
import { type GitOptions, type GitResult, git, splitNul, tryGit } from "./git.js";
import { cliReader, type GitReader, nodegitReader } from "./reader.js";
import { readEntries } from "./tree.js";

/** Path to new text, or to null for a file that goes. */
export type Edits = Record<string, string | null>;

const FALLBACK_IDENTITY = { name: "Forge", email: "forge@localhost" };

/** The user's repository. Nothing here touches their index, files, config or hooks. */
export class Repository {
  /** Loading nodegit takes longer than a short command's reads, so only `useFastestReader` does it. */
  read: GitReader;
  private identity?: Promise<{ name: string; email: string }>;

  private constructor(
    readonly root: string,
    /** The git folder that all of the clone's worktrees share. */
    readonly gitDir: string,
  ) {
    this.read = cachedReader(cliReader(root));
  }

  static async open(cwd: string): Promise<Repository> {
    const found = await tryGit(["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"], { cwd });
    const [root, gitDir, more] = found.stdout.toString().split("\n");
    if (found.code !== 0 || !root || !gitDir)
      throw new UsageError(
        `${cwd} is not in a git repository (${found.stderr}). Run \`git init\` there, or name one with -C.`,
      );
    if (more) throw new UsageError("This git is too old. Forge needs git 2.38 or later.");
    return new Repository(root, gitDir);
  }

  async useFastestReader(): Promise<void> {
    if (this.read.backEnd === "git") this.read = await nodegitReader(this.root).then(cachedReader, () => this.read);
  }

  git(args: readonly string[], options: Partial<GitOptions> = {}): Promise<string> {
    return git(args, { cwd: this.root, ...options });
  }

  tryGit(args: readonly string[], options: Partial<GitOptions> = {}): Promise<GitResult> {
    return tryGit(args, { cwd: this.root, ...options });
  }

  /** As `git`, but resolves to undefined if the command fails. */
  gitOrUndefined(args: readonly string[]): Promise<string | undefined> {
    return this.git(args).catch(() => undefined);
  }

  /** Resolves a revision that a user typed to a commit id. Throws a `UsageError` if it names none. */
  async resolve(revision: string): Promise<string> {
    const commit = await cliReader(this.root).resolveCommit(revision);
    if (commit) return commit;
    throw new UsageError(
      (await this.gitOrUndefined(["rev-list", "-1", "--all"]))
        ? `${revision} names no commit in ${this.root}. Check the name, or fetch it first.`
        : `${this.root} has no commit yet. Make one first: git commit --allow-empty -m "Start"`,
    );
  }

  author(): Promise<{ name: string; email: string }> {
    this.identity ??= this.gitOrUndefined(["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]).then(
      (ident) => {
        const [, name, email] = ident?.match(/^(.*) <(.*)>/) ?? [];
        return name && email ? { name, email } : FALLBACK_IDENTITY;
      },
    );
    return this.identity;
  }

  /** Variables under which git can write a commit or a note, whether or not the user has set a name. */
  async identityEnvironment(): Promise<Environment> {
    const { name, email } = await this.author();
    return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  }

  /** Whether the user's git settings ask for signed commits. */
  async signsCommits(): Promise<boolean> {
    return (await this.gitOrUndefined(["config", "--type=bool", "commit.gpgSign"])) === "true";
  }

  /** Makes a commit that no ref points to. Commit hooks don't run: they could change a tree that was proven. */
  async commit(tree: string, parents: readonly string[], message: string, { sign = false } = {}): Promise<string> {
    const args = ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent]), ...(sign ? ["-S"] : [])];
    return this.git(args, { input: message.replaceAll("\0", ""), env: await this.identityEnvironment() });
  }

  /** Runs `work` with an index of its own, and returns the tree that the index then holds. */
  async writeTree(work: (env: { GIT_INDEX_FILE: string }) => Promise<unknown>): Promise<string> {
    const folder = await makeScratch(cacheFolderOf(this.gitDir));
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    try {
      await work(env);
      return await this.git(["write-tree"], { env });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /**
   * Writes a tree, and returns its id. It starts from `treeish`, takes `copy.paths` from `copy.from`, and then applies
   * `edits`.
   */
  async edit(
    treeish: string,
    edits: Record<string, string | Buffer | null>,
    copy?: { from: string; paths: readonly string[] },
  ): Promise<string> {
    const tree = await this.read.resolveTree(treeish);
    const own = await readEntries(this, tree);
    const other = copy && (await readEntries(this, await this.read.resolveTree(copy.from)));
    const changes = new Map<string, { mode: string; id: string } | undefined>(
      copy?.paths.map((path) => [path, other?.get(path)]),
    );
    for (const [path, input] of Object.entries(edits)) {
      const id = input === null ? undefined : await this.git(["hash-object", "-w", "--stdin"], { input });
      changes.set(path, id ? { mode: (other?.get(path) ?? own.get(path))?.mode ?? "100644", id } : undefined);
    }
    if (changes.size === 0) return tree;
    // Mode 0 removes a path, whatever the id.
    const lines = [...changes].map(([path, entry]) => `${entry?.mode ?? 0} ${entry?.id ?? tree}\t${path}\0`);
    return this.writeTree(async (env) => {
      await this.git(["read-tree", tree], { env });
      await this.git(["update-index", "-z", "--index-info"], { env, input: lines.join("") });
    });
  }

  /** Merges what `work` changed since `base` into `onto`, without a worktree. Files in `conflicts` hold markers. */
  async combine(base: string, work: string, onto: string): Promise<{ tree: string; conflicts: string[] }> {
    if (base === onto) return { tree: await this.read.resolveTree(work), conflicts: [] };
    // Both sides are rebuilt on `base`, so that a target that was rewound doesn't get its dropped commits back.
    const sides = await Promise.all([onto, work].map((side) => this.commit(`${side}^{tree}`, [base], "Combine")));
    const merged = await this.tryGit(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...sides]);
    const [tree, ...conflicts] = splitNul(merged.stdout.toString());
    if (!tree) throw new Error(`git merge-tree failed (Forge needs git 2.38 or later): ${merged.stderr}`);
    if (merged.code === 0) return { tree, conflicts: [] };
    // Some conflicts between folders name no file.
    return { tree, conflicts: conflicts.length > 0 ? conflicts : ["."] };
  }

  /**
   * Returns a unified diff, unaffected by the user's git settings. A file that is too large to read shows as binary.
   * Every file that Forge reads as text shows as text, whatever .gitattributes says.
   */
  diff(from: string, to: string): Promise<string> {
    return readUnifiedDiff(this, from, to);
  }
}
