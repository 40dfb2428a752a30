import { AccessLevel, Gitlab } from "@gitbeaker/core";
import { createRequesterFn, type RequestOptions } from "@gitbeaker/requester-utils";
import { Unavailable, UsageError } from "forge-agent";
import type { GitHost, HostCheck, HostComment, HostPullRequest } from "forge-agent/api";
import { z } from "zod";
import { onStatus } from "./http.js";
import type { Location } from "./locate.js";

const PAGE = { perPage: 100 };
const UNCOUNTED_STATES = ["canceled", "canceling", "skipped", "manual"];

// Gitbeaker's types leave out fields that the API has, and which of them may be null.
const User = z
  .object({ id: z.number(), username: z.string() })
  .transform(({ id, username }) => ({ id, name: username }));
const Issue = z.object({
  iid: z.number(),
  title: z.string(),
  description: z.string().nullish(),
  labels: z.array(z.string()),
  confidential: z.boolean(),
});
const LabelEvent = z.object({
  action: z.string(),
  user: User.nullish(),
  label: z.object({ name: z.string() }).nullish(),
});
const MergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  sha: z.string().nullish(),
  source_project_id: z.number().nullish(),
  head_pipeline: z.object({ sha: z.string(), project_id: z.number() }).nullish(),
});
const Note = z.object({
  id: z.number(),
  body: z.string(),
  author: User,
  system: z.boolean(),
  internal: z.boolean().nullish(),
  resolved: z.boolean().nullish(),
  position: z.object({ new_path: z.string().nullish(), new_line: z.number().nullish() }).nullish(),
});
const Discussion = z.object({ id: z.string(), notes: z.array(Note) });
const Status = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  description: z.string().nullish(),
});

function read<Value>(schema: z.ZodType<Value>, answer: unknown): Value {
  const checked = schema.safeParse(answer);
  if (checked.success) return checked.data;
  throw new Unavailable(`GitLab's answer is not as its API documents. ${z.prettifyError(checked.error)}`);
}

const toPull = ({ iid, web_url, state, description, sha }: z.infer<typeof MergeRequest>): HostPullRequest => ({
  number: iid,
  url: web_url,
  // `locked` lasts only while it is being merged.
  state: state === "merged" || state === "closed" ? state : "open",
  body: description ?? "",
  head: sha ?? "",
});

function createClient({ api, token }: Location, fetch: typeof globalThis.fetch): Gitlab {
  if (!api.endsWith("/api/v4"))
    throw new UsageError(`GitLab's API can't be at "${api}". End gitlab.api_url with /api/v4.`);
  const requesterFn = createRequesterFn(
    async (_resource, options) => options,
    async (endpoint, { prefixUrl, searchParams = "", method, headers, body }: RequestOptions = {}) => {
      const response = await fetch(`${prefixUrl?.replace(/\/$/, "")}/${endpoint}?${searchParams}`, {
        method,
        headers,
        body,
      });
      const isJson = response.headers.get("content-type")?.includes("json");
      return {
        status: response.status,
        headers: Object.fromEntries(response.headers),
        body: isJson ? ((await response.json()) as Record<string, unknown>) : await response.text(),
      };
    },
  );
  // As `oauthToken` it goes in the Authorization header, which a redirect to another site drops.
  return new Gitlab({ host: api.replace(/\/api\/v4$/, ""), requesterFn, ...(token && { oauthToken: token }) });
}

export async function connect(location: Location, fetch: typeof globalThis.fetch, toWrite: boolean): Promise<GitHost> {
  const gitlab = createClient(location, fetch);
  const project = location.repository;
  const self = toWrite ? await gitlab.Users.showCurrentUser() : undefined;
  const findId = async (path: string) => (toWrite ? (await gitlab.Projects.show(path)).id : undefined);
  const projectId = await findId(project);
  const sourceId = location.pushRepository === project ? projectId : await findId(location.pushRepository);

  const toComments = (note: z.infer<typeof Note>, thread?: string): HostComment[] => {
    const { id, author, body, position } = note;
    const isOwn = author.id === self?.id;
    if (note.system || note.internal || (note.resolved && !isOwn)) return [];
    const place = { file: position?.new_path ?? undefined, line: position?.new_line ?? undefined };
    return [{ id: `${id}`, author, isOwn, body, thread, ...place }];
  };

  /** A merge request's pipeline may run in the fork, or on a commit that merges it into its target. */
  async function findTestedCommit(commit: string, pull?: number): Promise<{ sha: string; where: string | number }> {
    const pipeline = pull && read(MergeRequest, await gitlab.MergeRequests.show(project, pull)).head_pipeline;
    if (!pipeline) return { sha: commit, where: project };
    const { sha, project_id: where } = pipeline;
    const isCurrent = sha === commit || (await gitlab.Commits.show(where, sha)).parent_ids?.[1] === commit;
    return { sha: isCurrent ? sha : commit, where };
  }

  return {
    remote: location.remote,
    upstream: location.upstream,
    token: location.token,
    issuePrefix: "GL",
    templatePaths: [".gitlab/merge_request_templates/default.md"],

    async canWrite({ id }) {
      const member = await gitlab.ProjectMembers.show(project, Number(id), { includeInherited: true }).catch(
        onStatus([403, 404], undefined),
      );
      return member !== undefined && member.access_level >= AccessLevel.DEVELOPER;
    },

    async listIssues(labels) {
      const query = { ...PAGE, projectId: project, state: "opened", sort: "asc", labels: labels.join() || undefined };
      // A confidential issue's words would be published in the commit and the merge request.
      return read(Issue.array(), await gitlab.Issues.all(query))
        .filter(({ confidential }) => !confidential)
        .map(({ iid, title, description, labels }) => ({ number: iid, title, body: description ?? "", labels }));
    },

    async findLabeler(issue, label) {
      const events = read(LabelEvent.array(), await gitlab.IssueLabelEvents.all(project, issue, PAGE));
      return events.findLast((one) => one.action === "add" && one.label?.name === label)?.user ?? undefined;
    },

    async findPull(sourceBranch, targetBranch) {
      const all = await gitlab.MergeRequests.all({ ...PAGE, projectId: project, sourceBranch, targetBranch });
      // Anyone's fork can have a branch of this name.
      const own = read(MergeRequest.array(), all).filter(({ source_project_id }) => source_project_id === sourceId);
      const pulls = own.map(toPull);
      return pulls.find(({ state }) => state === "open") ?? pulls[0];
    },

    async openPull({ branch, target, title, body }) {
      const options = { description: body, targetProjectId: projectId };
      const opened = await gitlab.MergeRequests.create(location.pushRepository, branch, target, title, options);
      return toPull(read(MergeRequest, opened));
    },

    async editPull(number, description) {
      await gitlab.MergeRequests.edit(project, number, { description });
    },

    async listComments({ kind, number }) {
      if (kind === "issue") {
        const notes = await gitlab.IssueNotes.all(project, number, { ...PAGE, sort: "asc" });
        return read(Note.array(), notes).flatMap((note) => toComments(note));
      }
      const discussions = read(Discussion.array(), await gitlab.MergeRequestDiscussions.all(project, number, PAGE));
      return discussions.flatMap(({ id, notes }) => notes.flatMap((note) => toComments(note, id)));
    },

    async addComment({ kind, number }, body, thread) {
      if (thread) await gitlab.MergeRequestDiscussions.addNote(project, number, thread, body);
      else await (kind === "issue" ? gitlab.IssueNotes : gitlab.MergeRequestNotes).create(project, number, body);
    },

    async editIssueComment(issue, id, body) {
      await gitlab.IssueNotes.edit(project, issue, Number(id), { body });
    },

    async listChecks(commit, pull) {
      const { sha, where } = await findTestedCommit(commit, pull);
      const answer = await gitlab.Commits.allStatuses(where, sha).catch(onStatus([403, 404], []));
      return read(Status.array(), answer)
        .filter(({ status, allow_failure }) => !allow_failure && !UNCOUNTED_STATES.includes(status))
        .map(
          ({ id, name, status, description }): HostCheck => ({
            name,
            state: status === "success" ? "passed" : status === "failed" ? "failed" : "pending",
            // A status that another service posted has no job.
            readLog: () => gitlab.Jobs.showLog(where, id).catch(onStatus([403, 404], description ?? "")),
          }),
        );
    },
  };
}
