import { clip } from "forge-agent";
import type { GitHost, HostIssue } from "forge-agent/api";
import type { EpicInput } from "#kernel";

const KINDS = [
  { label: "bug", kind: "fix" },
  { label: "documentation", kind: "docs" },
] as const;
const MAX_DESCRIPTION_LENGTH = 20_000;

export const epicIdOf = ({ issuePrefix }: GitHost, { number }: HostIssue): string => `${issuePrefix}-${number}`;

/** An issue that is opened while the pages are read can push another onto two of them. */
export const listIssuesOnce = async (host: GitHost, labels: string[]): Promise<HostIssue[]> => [
  ...new Map((await host.listIssues(labels)).map((issue) => [issue.number, issue])).values(),
];

export const toEpic = (host: GitHost, issue: HostIssue): EpicInput => ({
  id: epicIdOf(host, issue),
  title: issue.title,
  kind: KINDS.find(({ label }) => issue.labels.includes(label))?.kind,
  description: clip(issue.body.replaceAll("\r\n", "\n"), MAX_DESCRIPTION_LENGTH) || undefined,
});
