import { createRequire } from "node:module";
import { tryGit } from "./git.js";

/** Reads of refs, ancestry and objects. Both back ends pass one contract test. */
export interface GitReader {
  readonly backEnd: "git" | "nodegit";
  /** Returns the commit that a full ref name or a commit id points to, or undefined if there is none. */
  resolveCommit(ref: string): Promise<string | undefined>;
  resolveTree(commit: string): Promise<string>;
  /** A commit counts as its own ancestor. */
  isAncestor(ancestor: string, descendant: string): Promise<boolean>;
  blobs(ids: readonly string[]): Promise<Buffer[]>;
}

export function cliReader(cwd: string): GitReader {
  const parse = async (revision: string) => {
    const { code, stdout } = await tryGit(["rev-parse", "--verify", "--quiet", "--end-of-options", revision], { cwd });
    return code === 0 ? stdout.toString().trim() : undefined;
  };
  return {
    backEnd: "git",
    resolveCommit: (ref) => parse(`${ref}^{commit}`),
    resolveTree: async (commit) =>
      (await parse(`${commit}^{tree}`)) ?? Promise.reject(new Error(`No commit ${commit}`)),
    isAncestor: async (ancestor, descendant) =>
      (await tryGit(["merge-base", "--is-ancestor", ancestor, descendant], { cwd })).code === 0,
    async blobs(ids) {
      if (ids.length === 0) return [];
      const { stdout } = await tryGit(["cat-file", "--batch"], { cwd, input: `${ids.join("\n")}\n` });
      let next = 0;
      return ids.map((id) => {
        const start = stdout.indexOf("\n", next) + 1;
        const [, type, size] = stdout.toString("utf8", next, start - 1).split(" ");
        if (type !== "blob") throw new Error(`No blob ${id}`);
        next = start + Number(size) + 1;
        return stdout.subarray(start, next - 1);
      });
    },
  };
}

/** The part of nodegit that Forge uses. It is an optional peer, so its types may be absent. */
interface NodeGit {
  Repository: { open(path: string): Promise<NodeGitRepository> };
  Revparse: { single(repository: NodeGitRepository, spec: string): Promise<{ id(): { tostrS(): string } }> };
  Graph: { descendantOf(repository: NodeGitRepository, commit: string, ancestor: string): Promise<number> };
}
interface NodeGitRepository {
  getBlob(id: string): Promise<{ content(): Buffer }>;
}

/** Above this, one `git cat-file --batch` is faster than nodegit's call for each blob. */
const FEW_BLOBS = 16;

/** Rejects where nodegit isn't installed, or can't open this kind of repository. */
export async function nodegitReader(cwd: string): Promise<GitReader> {
  const nodegit = createRequire(import.meta.url)("nodegit") as NodeGit;
  const repository = await nodegit.Repository.open(cwd);
  const program = cliReader(cwd);
  const parse = async (revision: string) => (await nodegit.Revparse.single(repository, revision)).id().tostrS();
  return {
    backEnd: "nodegit",
    resolveCommit: (ref) => parse(`${ref}^{commit}`).catch(() => undefined),
    resolveTree: (commit) => parse(`${commit}^{tree}`),
    // libgit2 can't walk past a shallow clone's edge, or fetch what a partial clone lacks.
    isAncestor: async (ancestor, descendant) =>
      ancestor === descendant ||
      nodegit.Graph.descendantOf(repository, descendant, ancestor).then(
        (answer) => answer === 1,
        () => program.isAncestor(ancestor, descendant),
      ),
    blobs: (ids) =>
      ids.length > FEW_BLOBS
        ? program.blobs(ids)
        : Promise.all(ids.map(async (id) => (await repository.getBlob(id)).content())).catch(() => program.blobs(ids)),
  };
}
