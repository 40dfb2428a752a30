/** An account on a git host. */
export interface HostUser {
  id: number | string;
  name: string;
}

/** An open issue. */
export interface HostIssue {
  number: number;
  title: string;
  body: string;
  labels: string[];
}

/** A pull request, or what the host calls one. */
export interface HostPullRequest {
  number: number;
  url: string;
  state: "open" | "merged" | "closed";
  body: string;
  /** The id of its latest commit. */
  head: string;
}

/** The issue or pull request that comments belong to. */
export interface Conversation {
  kind: "issue" | "pull";
  number: number;
}

/** A comment, or the text of a review. */
export interface HostComment {
  /** Unique within its conversation. */
  id: string;
  author: HostUser;
  /** The token's own account wrote it. */
  isOwn: boolean;
  body: string;
  /** The thread that a reply belongs in, if it has one. */
  thread?: string;
  file?: string;
  line?: number;
}

/** The latest result of a CI job or a status check. One that was skipped, cancelled or allowed to fail is left out. */
export interface HostCheck {
  name: string;
  state: "pending" | "passed" | "failed";
  /** Resolves to the log up to the failure, or to whatever else the host knows of it. */
  readLog(): Promise<string>;
}

/** One repository on a git host. A method throws `Unavailable` if the host can't answer. */
export interface GitHost {
  /** The git remote that Forge pushes to. */
  remote: string;
  /** The remote or URL that has the target branch. It differs from `remote` if that is a fork. */
  upstream: string;
  /** A secret that no worker has. Held-out tests are encrypted with it until the merge. Without one, they stay here. */
  token?: string;
  /** An imported issue's epic has the id `PREFIX-NUMBER`. */
  issuePrefix: string;
  /** The paths at which a repository may keep its pull request template, in lower case. The first that exists is used. */
  templatePaths: string[];

  /** Whether the user may push to the repository. */
  canWrite(user: HostUser): Promise<boolean>;
  /** The open issues that have all the labels, oldest first. */
  listIssues(labels: string[]): Promise<HostIssue[]>;
  /** Who last put a label on an issue. */
  findLabeler(issue: number, label: string): Promise<HostUser | undefined>;
  /** The latest pull request from a branch of `remote`, in any state. */
  findPull(branch: string, target: string): Promise<HostPullRequest | undefined>;
  openPull(pull: { branch: string; target: string; title: string; body: string }): Promise<HostPullRequest>;
  editPull(number: number, body: string): Promise<void>;
  /** Oldest first, without approvals, drafts, private notes and the host's own notices. */
  listComments(conversation: Conversation): Promise<HostComment[]>;
  addComment(conversation: Conversation, body: string, thread?: string): Promise<void>;
  editIssueComment(issue: number, id: string, body: string): Promise<void>;
  /** `pull` is given if the commit is a pull request's latest. */
  listChecks(commit: string, pull?: number): Promise<HostCheck[]>;
}

/** The service `git-host.NAME`. With `toWrite`, it throws a `UsageError` if it has no token, and checks the one it has. */
export type ConnectGitHost = (options: { toWrite: boolean; signal: AbortSignal }) => Promise<GitHost>;
