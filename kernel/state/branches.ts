import type { Repository } from "../git/repository.js";

const BRANCHES = "refs/heads/";
const MARKERS = "refs/forge/branches/";

/** The ref that records where Forge last put a branch, so that it never moves one that holds a person's commits. */
export const markerRef = (branch: string): string => `${MARKERS}${branch.replace("/", "-")}`;

/** Lists the epics' branches that are no longer where Forge put them. */
export async function listBranchesMovedByOthers(repository: Repository): Promise<Set<string>> {
  const patterns = [`${BRANCHES}forge/`, `${BRANCHES}forge-*`, MARKERS];
  const listing = await repository.git(["for-each-ref", "--format=%(refname) %(objectname)", ...patterns]);
  const tips = new Map(listing.split("\n").map((line) => line.split(" ") as [string, string]));
  const branches = [...tips.keys()].filter((ref) => ref.startsWith(BRANCHES)).map((ref) => ref.slice(BRANCHES.length));
  const wasMoved = (branch: string) => {
    const marker = tips.get(markerRef(branch));
    return marker !== undefined && marker !== tips.get(BRANCHES + branch);
  };
  return new Set(branches.filter(wasMoved));
}
