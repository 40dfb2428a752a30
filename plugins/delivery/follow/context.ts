import type { Epic, Forge } from "forge-agent";
import type { GitHost, HostComment } from "forge-agent/api";
import type { View } from "#kernel";
import { type EpicStatus, type History, readHistory } from "#kernel";
import type { Remote } from "../remote.js";
import { ISSUE_LABEL } from "../settings.js";
import type { Activity } from "./activity.js";
import type { RecordStore } from "./record-store.js";

/** What following a git host takes. It lasts for one run. */
export interface Following {
  forge: Forge;
  host: GitHost;
  remote: Remote;
  records: RecordStore;
  target: string;
  statuses: View<EpicStatus>;
  activity: View<Activity>;
  /** Prints a notice about an epic, once in a run. */
  notify(epic: string | undefined, notice: string): void;
}

/** Each of Forge's comments starts with a hidden marker, since the token's account may also be a person's. */
export const marker = (name: string): string => `<!-- forge:${name} -->`;

export const hasMarker = ({ isOwn, body }: HostComment, name: string): boolean =>
  isOwn && body.startsWith(marker(name));

/** Keeps the comments of people with write access. */
export async function fromMaintainers(
  { host, notify }: Following,
  comments: readonly HostComment[],
): Promise<HostComment[]> {
  const access = new Map<unknown, boolean>();
  const heeded: HostComment[] = [];
  for (const comment of comments) {
    const { author, body } = comment;
    if (body.startsWith("<!-- forge:") || !body.trim()) continue;
    if (!access.has(author.id)) access.set(author.id, await host.canWrite(author));
    if (access.get(author.id)) heeded.push(comment);
    else notify(undefined, `Ignoring comments by ${author.name}, who has no write access that the token can see.`);
  }
  return heeded;
}

/** The number of the issue that an epic was imported from. */
export function issueOf({ issuePrefix }: GitHost, { id }: Pick<Epic, "id">): number | undefined {
  const [, prefix, number] = id.match(/^(.+)-(\d+)$/) ?? [];
  return prefix === issuePrefix ? Number(number) : undefined;
}

/** Whether an epic's issue is closed, or has lost the label that it was imported by. */
export async function isWithdrawn({ forge, host, records }: Following, epic: Epic): Promise<boolean> {
  const label = records.read(epic).epic && forge.setting(ISSUE_LABEL);
  const issues = await host.listIssues(label ? [label] : []);
  return !issues.some(({ number }) => number === issueOf(host, epic));
}

export const readTip = ({ forge, target }: Following): Promise<string> =>
  forge.repository.resolve(`refs/heads/${target}`);

export const readTargetHistory = async (context: Following): Promise<History> =>
  readHistory(context.forge.repository, await readTip(context));
