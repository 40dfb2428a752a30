import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { Project, tempFolder } from "../project.ts";
import { githubRoutes } from "./github.ts";
import { gitlabRoutes } from "./gitlab.ts";
import { loadDescription } from "./openapi.ts";

const TOKEN = "scripted-token";
/** Tiny, so that most lists have several pages. */
const PAGE = 2;
const KINDS = {
  github: { routes: githubRoutes, root: "/api/v3", variable: "GITHUB_TOKEN", prefix: "GH" },
  gitlab: { routes: gitlabRoutes, root: "/api/v4", variable: "GITLAB_TOKEN", prefix: "GL" },
};

export const HOST_NAMES = Object.keys(KINDS);

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A loopback stand-in for GitHub or GitLab, with a real bare repository as `acme/app`. It is written from their API
 * documentation. GitHub's requests and replies are checked against its OpenAPI description, where that is installed.
 */
class ScriptedHost {
  folder = tempFolder("host");
  users = [];
  writers = ["forge", "maintainer"];
  issues = [];
  pulls = [];
  comments = [];
  checks = [];
  /** The route of each request, and the status that it got. */
  requests = [];
  /** Functions that may answer a request in the host's place. Each answers once. */
  faults = [];
  violations = [];
  files = [];

  constructor(name) {
    Object.assign(this, KINDS[name], { name, env: { [KINDS[name].variable]: TOKEN } });
    this.routes = KINDS[name].routes(this);
  }

  async start() {
    this.url = await listen((request, response) =>
      this.serve(request, response).catch((error) => {
        this.violations.push(`${request.url}: ${error.stack}`);
        response.writeHead(400).end();
      }),
    );
    // Logs are downloaded from another site, which must not get the token.
    this.storage = await listen(({ url, headers }, response) => {
      if (headers.authorization) this.violations.push("The token went to another site.");
      response.writeHead(200, { "content-type": "text/plain" }).end(this.files[url.slice(1)]);
    });
    onTestFinished(() => expect(this.violations).toEqual([]));
  }

  bare = (owner = "acme") => `${this.folder}/${owner}/app.git`;
  git = (...args) =>
    execFileSync("git", args[0] === "-C" ? args : ["-C", this.bare(), ...args], {
      encoding: "utf8",
      stdio: "pipe",
    }).trim();

  /** Makes the project's remote a new repository here. Its URL is the host's, and git is told where that really is. */
  publish(project, owner = "acme") {
    project.git("clone", "-q", "--bare", ".", this.bare(owner));
    return this.link(project, owner);
  }

  link(project, owner = "acme") {
    project.git("config", "remote.origin.url", `${this.url}/${owner}/app.git`);
    project.git("config", `url.file://${this.folder}/.insteadOf`, `${this.url}/`);
    return project;
  }

  /** A fresh clone, with no journal. */
  clone() {
    const project = new Project();
    project.root = tempFolder("clone");
    project.git("clone", "-q", `file://${this.bare()}`, ".");
    return this.link(project);
  }

  /** Pushes a person's commit. */
  commit(branch, files, message = "Change it by hand") {
    const clone = this.clone();
    clone.git("checkout", "-q", branch);
    const commit = clone.commit(files, message);
    clone.git("push", "-q", "origin", branch);
    return commit;
  }

  /** Merges with one of the host's buttons, and deletes the branch. A squash keeps only the title, as GitLab's does. */
  merge(pull, how = "squash") {
    const [clone, head] = [this.clone(), this.headOf(pull)];
    clone.git("fetch", "-q", this.bare(pull.owner), pull.branch);
    if (how === "rebase") clone.git("cherry-pick", `HEAD..${head}`);
    else clone.git("merge", "-q", "--no-commit", how === "squash" ? "--squash" : "--no-ff", head);
    if (how !== "rebase") clone.commit({}, `${pull.title} (#${pull.number})`);
    clone.git("push", "-q", "origin", "main", `${head}:refs/pull/${pull.number}/head`);
    Object.assign(pull, { state: "merged", head });
    this.git("-C", this.bare(pull.owner), "branch", "-D", pull.branch);
    for (const issue of this.issues) if (pull.body.includes(`Closes #${issue.number}\n`)) issue.state = "closed";
    return this.git("rev-parse", "main");
  }

  headOf = (pull) => pull.head ?? this.git("-C", this.bare(pull.owner), "rev-parse", `refs/heads/${pull.branch}`);
  nextNumber = () => this.issues.length + this.pulls.length + 1;
  storeFile = (content) => `${this.storage}/${this.files.push(content) - 1}`;

  userId(name) {
    if (!this.users.includes(name)) this.users.push(name);
    return this.users.indexOf(name) + 1;
  }

  addIssue(issue) {
    this.issues.push({
      number: this.nextNumber(),
      body: null,
      labels: [],
      labeler: "maintainer",
      state: "open",
      ...issue,
    });
    return this.issues.at(-1);
  }

  listIssues = (wanted = "") =>
    this.issues.filter(
      ({ state, labels }) => state === "open" && wanted.split(",").every((one) => !one || labels.includes(one)),
    );

  /** Returns nothing if the branch has an open pull request. It throws if there is no such branch. */
  openPull(pull) {
    const isSame = ({ state, owner, branch }) => state === "open" && owner === pull.owner && branch === pull.branch;
    if (this.pulls.some(isSame) || !this.headOf(pull)) return undefined;
    const number = this.nextNumber();
    this.pulls.push({ ...pull, number, state: "open", url: `${this.url}/acme/app/pull/${number}` });
    return this.pulls.at(-1);
  }

  editPull = (number, body) =>
    Object.assign(
      this.pulls.find((one) => one.number === Number(number)),
      { body },
    );

  /** `more` may give a `file` and a `line`, the `thread` that it replies to, or a review's `verdict`. */
  comment(number, author, body, more) {
    const id = this.comments.length + 1;
    this.comments.push({ id, number, author, body, thread: id, ...more });
    return this.comments.at(-1);
  }

  editComment = (id, body) =>
    Object.assign(
      this.comments.find((one) => one.id === Number(id)),
      { body },
    );
  commentsByForge = ({ number }) => this.comments.filter((one) => one.number === number && one.author === "forge");

  /** With `external`, it is a status that another service posted. */
  check(commit, name, state, log = "", { external } = {}) {
    this.checks.push({ id: this.checks.length + 1, commit, name, state, log, external });
  }

  findRoute(method, pathname) {
    for (const [route, handle] of Object.entries(this.routes)) {
      const pattern = route.replace(" ", ` ${this.root}`).replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
      const found = `${method} ${pathname}`.match(`^${pattern}$`);
      const parameters = Object.entries(found?.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)]);
      if (found) return { route, handle, parameters: Object.fromEntries(parameters) };
    }
    throw new Error("no such route");
  }

  async serve(request, response) {
    const url = new URL(request.url, this.url);
    const { route, handle, parameters } = this.findRoute(request.method, url.pathname);
    const sent = await text(request);
    const call = {
      ...parameters,
      query: Object.fromEntries(url.searchParams),
      body: sent ? JSON.parse(sent) : undefined,
    };
    const isKnown = request.headers.authorization?.match(/^(?:Bearer|token) (.*)/)?.[1] === TOKEN;
    let answer = isKnown
      ? this.faults[0]?.(route, () => handle(call))
      : { status: 401, data: { message: "Bad credentials" } };
    if (answer && isKnown) this.faults.shift();
    answer = { status: 200, ...paginate(answer || handle(call), url) };

    const checked = this.name === "github" ? loadDescription()?.check(route, call, answer) : undefined;
    this.violations.push(...(checked?.faults ?? []).map((fault) => `${route}: ${fault}`));
    const body = answer.text ?? JSON.stringify(checked?.data ?? answer.data ?? {});
    const etag = `"${hash("sha1", body + answer.headers?.link)}"`;
    const status = request.headers["if-none-match"] === etag ? 304 : answer.status;
    this.requests.push({ route, status });
    const type = answer.text === undefined ? "application/json" : "text/plain";
    response.writeHead(status, { "content-type": type, etag, ...answer.headers }).end(body);
  }
}

function paginate({ list, key, ...answer }, url) {
  if (!list) return answer;
  const page = Number(url.searchParams.get("page") ?? 1);
  url.searchParams.set("page", `${page + 1}`);
  const items = list.slice((page - 1) * PAGE, page * PAGE);
  const headers = page * PAGE < list.length ? { link: `<${url}>; rel="next"` } : {};
  return { data: key ? { total_count: list.length, [key]: items } : items, headers };
}

/** Starts a host until the test ends. Give Forge `host.env`, and the config `git_host: host.name`. */
export async function scriptedHost(name = "github") {
  const host = new ScriptedHost(name);
  await host.start();
  return host;
}
