const PROJECT = "/projects/{project}";
const ISSUE = `${PROJECT}/issues/{iid}`;
const REQUEST = `${PROJECT}/merge_requests/{iid}`;
const STATUSES = { passed: "success", failed: "failed", cancelled: "canceled", pending: "running" };
const NOT_FOUND = { status: 404, data: { message: "404 Not found" } };

/** The routes of GitLab's REST API that Forge uses, over a scripted host's state. */
export function gitlabRoutes(host) {
  const user = (username) => ({ id: host.userId(username), username });
  const note = ({ id, author, body, file, line, verdict }) => ({
    id,
    body,
    author: user(author),
    // An approval is one of GitLab's own notes, and a draft is private.
    system: verdict === "APPROVED",
    internal: verdict === "PENDING",
    position: file && { new_path: file, new_line: line },
  });
  const projectId = (path) => host.userId(path.split("/")[0]);
  const request = (one) => ({
    iid: one.number,
    web_url: one.url,
    state: one.state === "open" ? "opened" : one.state,
    description: one.body,
    sha: host.headOf(one),
    source_project_id: projectId(one.owner),
  });
  const notesOn = (iid) => host.comments.filter(({ number }) => number === Number(iid));
  const addNote = ({ iid, thread, body }) => ({
    status: 201,
    data: note(host.comment(Number(iid), "forge", body.body, thread && { thread: Number(thread) })),
  });

  return {
    "GET /user": () => ({ data: user("forge") }),
    [`GET ${PROJECT}`]: ({ project }) => ({ data: { id: projectId(project) } }),
    [`GET ${PROJECT}/members/all/{id}`]: ({ id }) => {
      const name = host.users[id - 1];
      if (name === "stranger") return NOT_FOUND;
      return { data: { ...user(name), access_level: host.writers.includes(name) ? 30 : 20 } };
    },
    [`GET ${PROJECT}/issues`]: ({ query }) => ({
      list: host.listIssues(query.labels).map(({ number, title, body, labels, confidential = false }) => ({
        iid: number,
        title,
        description: body,
        labels,
        confidential,
      })),
    }),
    [`GET ${ISSUE}/resource_label_events`]: ({ iid }) => {
      const { labels, labeler } = host.issues.find(({ number }) => number === Number(iid));
      return { list: labels.map((name) => ({ action: "add", user: user(labeler), label: { name } })) };
    },
    [`GET ${ISSUE}/notes`]: ({ iid, query }) => ({
      list: (query.sort === "asc" ? notesOn(iid) : notesOn(iid).toReversed()).map(note),
    }),
    [`POST ${ISSUE}/notes`]: addNote,
    [`PUT ${ISSUE}/notes/{id}`]: ({ id, body }) => ({ data: note(host.editComment(id, body.body)) }),

    [`GET ${PROJECT}/merge_requests`]: ({ query }) => ({
      list: host.pulls
        .filter(({ branch, target }) => branch === query.source_branch && target === query.target_branch)
        .toReversed()
        .map(request),
    }),
    // It is opened in the project that has the branch.
    [`POST ${PROJECT}/merge_requests`]: ({ project, body }) => {
      const { source_branch: branch, target_branch: target, title, description, target_project_id } = body;
      const isUpstream = (target_project_id ?? projectId(project)) === projectId("acme");
      const opened =
        isUpstream && host.openPull({ owner: project.split("/")[0], branch, target, title, body: description });
      return opened ? { status: 201, data: request(opened) } : { status: 409, data: { message: ["Can't create it"] } };
    },
    [`GET ${REQUEST}`]: ({ iid }) => {
      const pull = host.pulls.find(({ number }) => number === Number(iid));
      const sha = pull.testedAs?.sha ?? host.headOf(pull);
      return { data: { ...request(pull), head_pipeline: { sha, project_id: projectId(pull.owner) } } };
    },
    [`PUT ${REQUEST}`]: ({ iid, body }) => ({ data: request(host.editPull(iid, body.description)) }),
    [`GET ${REQUEST}/discussions`]: ({ iid }) => ({
      list: [...new Set(notesOn(iid).map(({ thread }) => thread))].map((id) => ({
        id: `${id}`,
        notes: notesOn(iid)
          .filter(({ thread }) => thread === id)
          .map(note),
      })),
    }),
    [`POST ${REQUEST}/notes`]: addNote,
    [`POST ${REQUEST}/discussions/{thread}/notes`]: addNote,

    [`GET ${PROJECT}/repository/commits/{sha}`]: ({ sha }) => ({
      data: { id: sha, parent_ids: host.pulls.find(({ testedAs }) => testedAs?.sha === sha).testedAs.parents },
    }),
    [`GET ${PROJECT}/repository/commits/{sha}/statuses`]: ({ sha }) => ({
      list: [...new Map(host.checks.filter(({ commit }) => commit === sha).map((one) => [one.name, one])).values()].map(
        ({ id, name, state, log, external }) => ({
          id,
          name,
          status: STATUSES[state],
          allow_failure: false,
          description: external ? log : null,
        }),
      ),
    }),
    [`GET ${PROJECT}/jobs/{id}/trace`]: ({ id }) => {
      const { log, external } = host.checks.find((check) => check.id === Number(id));
      return external ? NOT_FOUND : { text: `\u001b[0K${log}\n\u001b[31;1mERROR: Job failed: exit code 1\u001b[0;m` };
    },
  };
}
