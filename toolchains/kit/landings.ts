import { landedEpics, type Repository } from "forge-agent";

const lastRead = new WeakMap<Repository, { tip: string; landed: Map<string, string> }>();

/** The epics that have landed up to a commit, each with its own. Asked again, it reads only the history that is new. */
export async function landedUpTo(repository: Repository, tip: string): Promise<ReadonlyMap<string, string>> {
  const last = lastRead.get(repository);
  if (last?.tip === tip) return last.landed;
  const landed =
    last && (await repository.read.isAncestor(last.tip, tip))
      ? await landedEpics(repository, `${last.tip}..${tip}`, last.landed)
      : await landedEpics(repository, tip);
  lastRead.set(repository, { tip, landed });
  return landed;
}
