import type { Repository } from "../git/repository.js";
import { markerRef } from "../state/branches.js";

interface Branch {
  name: string;
  tip: string;
}

/** Lists `forge/<epic>`, and the branches that were made when that name was in use. */
async function listBranches(repository: Repository, epic: string): Promise<Branch[]> {
  const format = "--format=%(refname:lstrip=2) %(objectname)";
  const patterns = [`refs/heads/forge/${epic}`, `refs/heads/forge-${epic}-????????`];
  const lines = (await repository.git(["for-each-ref", format, ...patterns])).split("\n").filter(Boolean);
  return lines.map((line) => line.split(" ")).map(([name = "", tip = ""]) => ({ name, tip }));
}

/** Moves a branch and its marker in one transaction, if both are at `from`. An empty id means that there is no ref. */
async function compareAndSwap(repository: Repository, name: string, from: string, to: string): Promise<boolean> {
  // Moving a branch to its own tip changes nothing, and fails while it is checked out, rebased or bisected.
  const stay = ["branch", "--force", "--no-track", name, `refs/heads/${name}`];
  if (from && (await repository.tryGit(stay)).code !== 0) return false;
  const none = "0".repeat((from || to).length);
  const input = [
    `update refs/heads/${name} ${to || none} ${from || none}\n`,
    `update ${markerRef(name)} ${to || none}${from && ` ${from}`}\n`,
  ].join("");
  return (await repository.tryGit(["update-ref", "--stdin"], { input })).code === 0;
}

/** Points `forge/<epic>` at a commit, and returns the branch's name. If that branch is in use, it makes another. */
export async function moveBranch(repository: Repository, epic: string, commit: string): Promise<string> {
  const branches = await listBranches(repository, epic);
  for (const name of [`forge/${epic}`, `forge-${epic}-${commit.slice(0, 8)}`]) {
    const { tip = "" } = branches.find((branch) => branch.name === name) ?? {};
    if (tip === commit || (await compareAndSwap(repository, name, tip, commit))) return name;
  }
  throw new Error(`The branch forge/${epic} can't be written. Rename the branch that is in its way.`);
}

export async function dropBranches(repository: Repository, epic: string): Promise<void> {
  for (const { name, tip } of await listBranches(repository, epic)) await compareAndSwap(repository, name, tip, "");
}
