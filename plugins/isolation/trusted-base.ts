import { type Forge, readTree, type SitePlan } from "forge-agent";
import { EPIC_TRAILER, splitNul } from "#kernel";

type Base = NonNullable<SitePlan["base"]>;

/** What one commit did to one file. The mode of a file that didn't exist is all zeros, which removes it from an index. */
type FileEdit = { path: string; oldMode: string; oldId: string; newId: string };

interface Landing {
  commit: string;
  epics: string[];
}

/** A squash indents the trailer. A commit that only quotes one counts too, which errs on the safe side. */
const epicsNamedIn = (lines: string[]): string[] =>
  lines.flatMap((line) => line.trim().match(`^${EPIC_TRAILER}: (.+)`)?.[1] ?? []);

/**
 * The base with only the files that a person committed or approved. What Forge landed by itself is undone, because the
 * base decides which hosts the sandbox can reach, and an agent must not decide that for the next one.
 */
export class TrustedBases {
  private last?: { commit: string; trusted: Promise<Base> };

  constructor(private readonly forge: Pick<Forge, "repository" | "journal">) {}

  get(base: Base): Promise<Base> {
    const { last } = this;
    if (last?.commit === base.commit) return last.trusted;
    const trusted = (async () =>
      last && (await this.isOnlyForgesWork(last.commit, base.commit)) ? last.trusted : this.undoLandings(base))();
    this.last = { commit: base.commit, trusted };
    trusted.catch(() => {
      this.last = undefined;
    });
    return trusted;
  }

  /** Whether `to` is one landing on top of `from`, which nobody approved. It usually is during a run. */
  private async isOnlyForgesWork(from: string, to: string): Promise<boolean> {
    const log = await this.forge.repository.git(["rev-list", "-1", "--format=%P%n%b", to]);
    const [, parents, ...body] = log.split("\n");
    const epics = epicsNamedIn(body);
    return parents === from && epics.length > 0 && this.listApprovedCommits(epics).length === 0;
  }

  private async undoLandings(base: Base): Promise<Base> {
    const { repository } = this.forge;
    const landings = await this.listLandings(base.commit);
    const edits = await this.readEdits(landings);
    const undone = new Map<string, FileEdit>();
    for (const { commit, epics } of landings) {
      const approved = await Promise.all(
        this.listApprovedCommits(epics).map((id) => readTree(repository, id).catch(() => undefined)),
      );
      for (const edit of edits.get(commit) ?? []) {
        const absent = "0".repeat(edit.newId.length);
        // A file that differs from what this landing left was committed by a person since.
        const current = undone.get(edit.path)?.oldId ?? base.tree.blobId(edit.path) ?? absent;
        const isApproved = approved.some((tree) => tree && (tree.blobId(edit.path) ?? absent) === edit.newId);
        if (current === edit.newId && !isApproved) undone.set(edit.path, edit);
      }
    }
    if (undone.size === 0) return base;
    const input = [...undone.values()].map(({ path, oldMode, oldId }) => `${oldMode} ${oldId}\t${path}\0`).join("");
    const tree = await repository.writeTree(async (env) => {
      await repository.git(["read-tree", base.tree.id], { env });
      await repository.git(["update-index", "-z", "--index-info"], { env, input });
    });
    return { commit: base.commit, tree: await readTree(repository, tree) };
  }

  /** Newest first. */
  private async listLandings(tip: string): Promise<Landing[]> {
    const flags = ["--topo-order", "--no-merges", "-z", "--no-show-signature", "--format=%H%n%b"];
    const log = await this.forge.repository.git(["log", ...flags, "-F", `--grep=${EPIC_TRAILER}: `, tip, "--"]);
    const commits = splitNul(log).map((entry) => {
      const [commit = "", ...body] = entry.split(/\r?\n/);
      return { commit, epics: epicsNamedIn(body) };
    });
    return commits.filter(({ epics }) => epics.length > 0);
  }

  /** By commit. */
  private async readEdits(landings: Landing[]): Promise<Map<string, FileEdit[]>> {
    const edits = new Map<string, FileEdit[]>();
    if (landings.length === 0) return edits;
    const input = landings.map(({ commit }) => `${commit}\n`).join("");
    const fields = splitNul(await this.forge.repository.git(["diff-tree", "--stdin", "-r", "-z"], { input })).values();
    let ofCommit: FileEdit[] = [];
    for (const field of fields) {
      if (field.startsWith(":")) {
        const [oldMode = "", , oldId = "", newId = ""] = field.slice(1).split(" ");
        ofCommit.push({ path: fields.next().value ?? "", oldMode, oldId, newId });
      } else {
        ofCommit = [];
        edits.set(field, ofCommit);
      }
    }
    return edits;
  }

  private listApprovedCommits(epics: string[]): string[] {
    const events = epics.flatMap((epic) => [...this.forge.journal.events({ epic })]);
    return events.flatMap((event) => (event.type === "epic_approved" ? `${event.commit}` : []));
  }
}
