const REPO = "/repos/{owner}/{repo}";
const ISSUE = `${REPO}/issues/{issue_number}`;
const PULL = `${REPO}/pulls/{pull_number}`;
const MAX_BODY = 65_536;
const CONCLUSIONS = { passed: "success", failed: "failure", cancelled: "cancelled", pending: null };
const INVALID = { status: 422, data: { message: "Validation Failed" } };

/** The routes of GitHub's REST API that Forge uses, over a scripted host's state. */
export function githubRoutes(host) {
  const user = (login) => ({ login, id: host.userId(login), type: "User" });
  const comment = ({ id, author, body }) => ({ id, user: user(author), body });
  const lineComment = (one) => ({
    ...comment(one),
    path: one.file,
    line: one.line,
    in_reply_to_id: one.thread === one.id ? undefined : one.thread,
    pull_request_review_id: one.review ?? null,
  });
  const pull = (one) => ({
    number: one.number,
    html_url: one.url,
    state: one.state === "open" ? "open" : "closed",
    merged_at: one.state === "merged" ? "2030-01-01T00:00:00Z" : null,
    body: one.body,
    head: { sha: host.headOf(one), ref: one.branch },
  });
  const commentsOn = (number, keep) => host.comments.filter((one) => one.number === Number(number) && keep(one));
  const created = (data) => ({ status: 201, data });

  return {
    "GET /user": () => ({ data: { ...user("forge"), user_view_type: "private" } }),
    [`GET ${REPO}`]: () => ({ data: { full_name: "acme/app" } }),
    [`GET ${REPO}/collaborators/{username}/permission`]: ({ username }) => ({
      data: { permission: host.writers.includes(username) ? "write" : "read", user: user(username) },
    }),
    // GitHub lists pull requests among the issues.
    [`GET ${REPO}/issues`]: ({ query }) => ({
      list: [
        ...host.listIssues(query.labels).map(({ number, title, body, labels }) => ({
          number,
          title,
          body,
          labels: labels.map((name) => ({ name })),
        })),
        ...(query.labels ? [] : host.pulls).map(({ number, title }) => ({ number, title, pull_request: {} })),
      ],
    }),
    [`GET ${ISSUE}/events`]: ({ issue_number }) => {
      const { labels, labeler } = host.issues.find(({ number }) => number === Number(issue_number));
      return { list: labels.map((name) => ({ event: "labeled", actor: user(labeler), label: { name } })) };
    },
    [`GET ${ISSUE}/comments`]: ({ issue_number }) => ({
      list: commentsOn(issue_number, ({ file, verdict }) => !file && !verdict).map(comment),
    }),
    [`POST ${ISSUE}/comments`]: ({ issue_number, body }) =>
      created(comment(host.comment(Number(issue_number), "forge", body.body))),
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: ({ comment_id, body }) => ({
      data: comment(host.editComment(comment_id, body.body)),
    }),

    // A head with no owner is ignored.
    [`GET ${REPO}/pulls`]: ({ query: { head = "", base, state = "open" } }) => ({
      list: host.pulls
        .filter((one) => !head.includes(":") || head === `${one.owner}:${one.branch}`)
        .filter((one) => one.target === base && (state === "all" || one.state === state))
        .toReversed()
        .map(pull),
    }),
    [`POST ${REPO}/pulls`]: ({ body: { head, base, title, body } }) => {
      const [owner, branch] = head.includes(":") ? head.split(":") : ["acme", head];
      const opened = body.length <= MAX_BODY && host.openPull({ owner, branch, target: base, title, body });
      return opened ? created(pull(opened)) : INVALID;
    },
    [`PATCH ${PULL}`]: ({ pull_number, body }) => ({ data: pull(host.editPull(pull_number, body.body)) }),
    [`GET ${PULL}/reviews`]: ({ pull_number }) => ({
      list: commentsOn(pull_number, ({ verdict }) => verdict).map((one) => ({ ...comment(one), state: one.verdict })),
    }),
    [`GET ${PULL}/comments`]: ({ pull_number }) => ({
      list: commentsOn(pull_number, ({ file }) => file).map(lineComment),
    }),
    // Replies to replies are not supported.
    [`POST ${PULL}/comments/{comment_id}/replies`]: ({ pull_number, comment_id, body }) => {
      const [first] = commentsOn(
        pull_number,
        ({ id, thread, file }) => file && id === thread && id === Number(comment_id),
      );
      if (!first) return INVALID;
      return created(
        lineComment(host.comment(first.number, "forge", body.body, { file: first.file, thread: first.id })),
      );
    },

    [`GET ${REPO}/commits/{ref}/check-runs`]: ({ ref }) => ({
      key: "check_runs",
      list: host.checks
        .filter(({ commit, external }) => commit === ref && !external)
        .map(({ id, name, state }) => ({
          id,
          name,
          status: state === "pending" ? "in_progress" : "completed",
          conclusion: CONCLUSIONS[state],
          app: { slug: "github-actions" },
          output: {},
        })),
    }),
    [`GET ${REPO}/commits/{ref}/statuses`]: ({ ref }) => ({
      list: host.checks
        .filter(({ commit, external }) => commit === ref && external)
        .toReversed()
        .map(({ name, state, log }) => ({ context: name, state: CONCLUSIONS[state] ?? state, description: log })),
    }),
    [`GET ${REPO}/actions/jobs/{job_id}/logs`]: ({ job_id }) => {
      const { log } = host.checks.find(({ id }) => id === Number(job_id));
      const lines = [...log.split("\n"), "##[error]Process completed with exit code 1.", "Post job cleanup."];
      const location = host.storeFile(lines.map((line) => `2030-01-01T00:00:00.0000000Z ${line}`).join("\n"));
      return { status: 302, headers: { location } };
    },
  };
}
