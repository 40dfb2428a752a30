import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { Unavailable } from "forge-agent";
import type { GitHost, HostComment, HostPullRequest, HostUser } from "forge-agent/api";
import { listChecks } from "./github-checks.js";
import { onStatus } from "./http.js";
import type { Location } from "./locate.js";

const API_VERSION = "2022-11-28";
const PAGE = { per_page: 100 };

type Account = { id: number | bigint; login: string; type?: string };
type Written = { id: number | bigint; user: Account | null; body?: string };
type Pull = {
  number: number;
  html_url: string;
  state: string;
  merged_at: string | null;
  body: string | null;
  head: { sha: string };
};

const toUser = ({ id, login }: Account): HostUser => ({ id: `${id}`, name: login });

const toPull = ({ number, html_url, state, merged_at, body, head }: Pull): HostPullRequest => ({
  number,
  url: html_url,
  state: merged_at ? "merged" : state === "open" ? "open" : "closed",
  body: body ?? "",
  head: head.sha,
});

export async function connect(location: Location, fetch: typeof globalThis.fetch, toWrite: boolean): Promise<GitHost> {
  const octokit = new (Octokit.plugin(paginateRest))({
    auth: location.token,
    baseUrl: location.api,
    userAgent: "forge-agent",
    request: { fetch },
  });
  octokit.hook.before("request", ({ headers }) => {
    headers["x-github-api-version"] = API_VERSION;
  });
  // Octokit wraps what `fetch` throws.
  octokit.hook.error("request", (error) => {
    throw error.cause instanceof Unavailable ? error.cause : error;
  });
  const [owner = "", repo = ""] = location.repository.split("/");
  const here = { owner, repo };
  const [headOwner] = location.pushRepository.split("/");

  // An app's token, such as that of Actions, has no user. Its comments are a bot's.
  const self = toWrite ? (await octokit.request("GET /user").catch(onStatus([403], undefined)))?.data : undefined;
  if (toWrite) await octokit.request("GET /repos/{owner}/{repo}", here);

  /** The three kinds of comment are numbered apart, so two of them get a prefix. */
  const toComments = ({ id, user, body }: Written, prefix = "", more: Partial<HostComment> = {}): HostComment[] => {
    if (!user || !body) return [];
    const isOwn = self ? user.login === self.login : user.type === "Bot";
    return [{ id: `${prefix}${id}`, author: toUser(user), isOwn, body, ...more }];
  };

  async function listReviews(pull_number: number): Promise<HostComment[]> {
    const query = { ...here, ...PAGE, pull_number };
    const reviews = await octokit.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews", query);
    const onLines = await octokit.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/comments", query);
    const drafts = reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id);
    return [
      ...reviews
        .filter(({ state }) => state === "CHANGES_REQUESTED" || state === "COMMENTED")
        .flatMap((review) => toComments(review, "review-")),
      ...onLines
        .filter(({ pull_request_review_id }) => !drafts.some((id) => id === pull_request_review_id))
        .flatMap((comment) =>
          toComments(comment, "line-", {
            // A reply must name the thread's first comment.
            thread: `${comment.in_reply_to_id ?? comment.id}`,
            file: comment.path,
            line: comment.line ?? undefined,
          }),
        ),
    ];
  }

  return {
    remote: location.remote,
    upstream: location.upstream,
    token: location.token,
    issuePrefix: "GH",
    templatePaths: [".github/", "", "docs/"].flatMap((folder) =>
      [".md", ".txt", ""].map((extension) => `${folder}pull_request_template${extension}`),
    ),

    async canWrite({ name: username }) {
      if (username.toLowerCase() === owner.toLowerCase()) return true;
      const answer = await octokit
        .request("GET /repos/{owner}/{repo}/collaborators/{username}/permission", { ...here, username })
        .catch(onStatus([403, 404], undefined));
      return answer?.data.permission === "admin" || answer?.data.permission === "write";
    },

    async listIssues(labels) {
      const issues = await octokit.paginate("GET /repos/{owner}/{repo}/issues", {
        ...here,
        ...PAGE,
        state: "open",
        direction: "asc",
        labels: labels.join() || undefined,
      });
      return issues
        .filter(({ pull_request }) => !pull_request)
        .map(({ number, title, body, labels }) => ({
          number,
          title,
          body: body ?? "",
          labels: labels.map((label) => (typeof label === "string" ? label : (label.name ?? ""))),
        }));
    },

    async findLabeler(issue_number, label) {
      const query = { ...here, ...PAGE, issue_number };
      const events = await octokit.paginate("GET /repos/{owner}/{repo}/issues/{issue_number}/events", query);
      const actor = events.findLast(
        (one) => one.event === "labeled" && "label" in one && one.label.name.toLowerCase() === label.toLowerCase(),
      )?.actor;
      return actor && toUser(actor);
    },

    async findPull(branch, base) {
      const query = { ...here, state: "all", head: `${headOwner}:${branch}`, base } as const;
      const { data } = await octokit.request("GET /repos/{owner}/{repo}/pulls", query);
      const latest = data.find(({ state }) => state === "open") ?? data[0];
      return latest && toPull(latest);
    },

    async openPull({ branch, target, title, body }) {
      const pull = { ...here, head: `${headOwner}:${branch}`, base: target, title, body };
      return toPull((await octokit.request("POST /repos/{owner}/{repo}/pulls", pull)).data);
    },

    async editPull(pull_number, body) {
      await octokit.request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", { ...here, pull_number, body });
    },

    async listComments({ kind, number }) {
      const query = { ...here, ...PAGE, issue_number: number };
      const general = await octokit.paginate("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", query);
      return [...general.flatMap((one) => toComments(one)), ...(kind === "pull" ? await listReviews(number) : [])];
    },

    async addComment({ number }, body, thread) {
      if (thread) {
        const reply = { ...here, pull_number: number, comment_id: Number(thread), body };
        await octokit.request("POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies", reply);
      } else {
        const comment = { ...here, issue_number: number, body };
        await octokit.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", comment);
      }
    },

    async editIssueComment(_issue, id, body) {
      const comment = { ...here, comment_id: Number(id), body };
      await octokit.request("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", comment);
    },

    listChecks: (ref) => listChecks(octokit, here, ref),
  };
}
