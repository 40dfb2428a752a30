import { join } from "node:path";
import { listSome } from "../data.js";
import { UsageError } from "../errors.js";
import type { Repository } from "../git/repository.js";
import { quarantineIfDamaged } from "../journal/damage.js";
import { readLandedEpics } from "../state/history.js";
import type { Host } from "./host.js";

const LISTED = 10;

/**
 * Moves a damaged journal aside, and starts a new one. Returns a message for the user, or undefined if it was intact.
 */
export async function recoverJournal(
  host: Pick<Host, "stateFolder" | "project" | "config" | "record">,
): Promise<string | undefined> {
  const name = `damaged-${new Date().toISOString().replace(/[-:.]/g, "")}`;
  const journal = join(host.stateFolder, "journal");
  const aside = `${journal}-${name}`;
  const damage = quarantineIfDamaged(journal, aside);
  if (!damage) return undefined;
  const { repository } = host.project;
  const fromGit =
    repository instanceof UsageError ? [] : await recoverFromGit(repository, host.config.project.target, name);
  const message = [
    `The journal ${journal} is damaged: ${damage}. It is kept as ${aside}, and a new one was started.`,
    ...fromGit,
    "Approvals, costs, logs and queued tasks were only in the journal. Epics of the backlog that haven't landed start again.",
  ].join("\n");
  host.record({ type: "journal_recovered", kept_as: aside, message });
  return message;
}

async function recoverFromGit(repository: Repository, target: string | undefined, name: string): Promise<string[]> {
  const tip = await repository.read.resolveCommit(target ? `refs/heads/${target}` : "HEAD");
  const landed = tip ? [...(await readLandedEpics(repository, tip)).keys()] : [];
  // A fresh start reuses the names of an epic's branch and attempts.
  const format = "--format=%(objectname) %(refname)";
  const listing = await repository.git([
    "for-each-ref",
    format,
    "refs/heads/forge",
    "refs/heads/forge-*",
    "refs/forge/attempts",
  ]);
  const refs = listing
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" "));
  const copies = `refs/forge/${name}`;
  const input = refs.map(([commit, ref = ""]) => `create ${ref.replace(/^refs/, copies)} ${commit}\n`).join("");
  await repository.git(["update-ref", "--stdin"], { input });
  const list = (names: string[]) => listSome(names, LISTED) || "none";
  const branches = refs.flatMap(([, ref]) => ref?.match(/^refs\/heads\/(.*)/)?.[1] ?? []);
  return [
    `Recovered from git: landed epics: ${list(landed)}; branches with work that hasn't landed: ${list(branches)}.`,
    ...(refs.length > 0 ? [`Those branches and all attempts are also kept under ${copies}/.`] : []),
  ];
}
