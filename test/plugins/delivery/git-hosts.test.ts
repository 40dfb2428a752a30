import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { connectHost } from "../../../dist/plugins/delivery/hosts/index.js";
import { detectHost, locate, readClues } from "../../../dist/plugins/delivery/hosts/locate.js";
import { GITHUB, GITLAB } from "../../../dist/plugins/delivery/hosts/settings.js";
import { postOnce } from "../../../dist/plugins/delivery/pulls/answer.js";
import { loadDescription } from "../../support/git-hosts/openapi.ts";
import { HOST_NAMES, scriptedHost } from "../../support/git-hosts/scripted-host.ts";
import { OPENAPI, testWith } from "../../support/needs.ts";
import { forgeOn } from "../../support/session.ts";
import { tinyProject } from "../../support/tiny.ts";

describe("the remote decides where the token goes", () => {
  const clues = (kind, remoteUrl, env = {}, config = {}) => ({
    kind,
    remoteUrl,
    env,
    config: { remote: "origin", ...config },
  });
  const detect = (url, env) => detectHost([GITHUB, GITLAB].map((kind) => clues(kind, url, env)));
  const IN_ACTIONS = { GITHUB_API_URL: "https://api.github.com", GITHUB_REPOSITORY: "other/repo" };

  test.each([
    ["git@github.com:acme/app.git", GITHUB, "https://api.github.com", "acme/app"],
    ["ssh://git@ssh.github.com:443/acme/app", GITHUB, "https://api.github.com", "acme/app"],
    ["https://acme.ghe.com/acme/app/", GITHUB, "https://api.acme.ghe.com", "acme/app"],
    ["https://user:dummy@gitlab.com/acme/tools/app.git", GITLAB, "https://gitlab.com/api/v4", "acme/tools/app"],
  ])("%s", (url, kind, api, repository) => {
    expect(detect(url, IN_ACTIONS)).toBe(kind.setting.key);
    expect(locate(clues(kind, url, IN_ACTIONS), {})).toMatchObject({ api, repository, upstream: "origin" });
  });

  test("a company's server is never guessed at, and never taken for the public one", () => {
    const url = "https://git.example.com/acme/app.git";
    expect(() => detect(url, IN_ACTIONS)).toThrow(/git.example.com.*Set git_host/);
    expect(() => detect("https://notgithub.com/acme/app")).toThrow(/Set git_host/);
    expect(detect(url, { CI_API_V4_URL: "https://git.example.com/api/v4" })).toBe("gitlab");
    expect(locate(clues(GITHUB, url, IN_ACTIONS), {}).api).toBe("https://git.example.com/api/v3");
    expect(locate(clues(GITLAB, url), {}).api).toBe("https://git.example.com/api/v4");
    expect(() => locate(clues(GITHUB, "git@gitlab.com:acme/app.git"), {})).toThrow(/is on GitLab, not GitHub/);
  });

  test.each(["git@github.work:acme/app.git", "ssh://git@github.work:2222/acme/app.git"])(
    "%s may be an alias, so it needs api_url",
    (url) => {
      expect(() => detect(url, IN_ACTIONS)).toThrow(/SSH alias. Set github.api_url/);
      for (const kind of [GITHUB, GITLAB]) expect(() => locate(clues(kind, url, IN_ACTIONS), {})).toThrow(/SSH alias/);
      const api_url = "https://api.github.com";
      expect(locate(clues(GITHUB, url, {}, { api_url }), {})).toMatchObject({ api: api_url, repository: "acme/app" });
    },
  );

  test("a shorthand is read as git expands it", async () => {
    const project = tinyProject();
    const { forge } = await forgeOn(project);
    for (const [written, used, api] of [
      ["gh:", "https://github.com/", "https://api.github.com"],
      ["https://hub/", "git@github.com:", "https://api.github.com"],
      ["https://github.com/", "git@github.work:", "https://api.github.com"],
      ["https://git.example.com/", "git@git.example.com:", "https://git.example.com/api/v3"],
    ]) {
      project.git("config", "remote.origin.url", `${written}acme/app.git`);
      project.git("config", `url.${used}.insteadOf`, written);
      expect(locate({ ...(await readClues(forge, GITHUB)), env: {} }, {})).toMatchObject({
        api,
        repository: "acme/app",
      });
    }
  });

  test("a remote that is a folder goes by the variables", () => {
    expect(detect("/srv/app.git", IN_ACTIONS)).toBe("github");
    expect(locate(clues(GITHUB, "/srv/app.git", IN_ACTIONS), {}).repository).toBe("other/repo");
    expect(() => detect(undefined)).toThrow(/on no git host/);
  });
});

async function setUp(name, { owner = "acme", config = {} } = {}) {
  const server = await scriptedHost(name);
  const project = server.publish(tinyProject({ config: { git_host: name, ...config } }), owner);
  server.git("-C", server.bare(owner), "branch", "forge/E1", "main");
  vi.stubEnv(server.variable, server.env[server.variable]);
  onTestFinished(vi.unstubAllEnvs);
  const { forge, command } = await forgeOn(project);
  const host = await connectHost(forge, { toWrite: true, signal: new AbortController().signal });
  const open = () => host.openPull({ branch: "forge/E1", target: "main", title: "Add it", body: "Why" });
  return { server, project, command, host, open };
}

describe.each(HOST_NAMES)("%s", (name) => {
  test("issues are imported page by page, once, without the pull requests among them", async () => {
    const { server, project, command, open } = await setUp(name);
    await open();
    for (const number of [2, 3, 4]) server.addIssue({ title: `Issue: #${number}`, labels: ["bug"] });
    const ids = [2, 3, 4].map((number) => `${server.prefix}-${number}`);
    for (const imported of [ids, []]) expect((await command("backlog import")).data).toEqual({ imported });
    expect(parse(project.read("studio/backlog.yaml")).epics.at(-1)).toEqual({
      id: ids[2],
      title: "Issue: #4",
      kind: "fix",
    });
  });

  test("a fork's pull request is opened upstream, and a stranger's from a branch of that name is not it", async () => {
    const { server, host, open } = await setUp(name, { owner: "me", config: { [name]: { repository: "acme/app" } } });
    expect(host.upstream).toBe(`${server.url}/acme/app.git`);
    const pull = await open();
    server.openPull({ owner: "stranger", branch: "forge/E1", target: "main", head: "0".repeat(40), body: "" });
    expect(server.pulls[0].owner).toBe("me");
    expect(await host.findPull("forge/E1", "main")).toEqual(pull);
  });

  test("comments leave out approvals and drafts, and a reply goes to its thread", async () => {
    const { server, host, open } = await setUp(name);
    const conversation = { kind: "pull", number: (await open()).number };
    server.comment(1, "maintainer", "Looks good.", { verdict: "APPROVED" });
    server.comment(1, "maintainer", "Not sent yet.", { verdict: "PENDING" });
    server.comment(1, "maintainer", "Split it.", { verdict: "CHANGES_REQUESTED" });
    const { id } = server.comment(1, "reader", "Why?", { file: "a.txt", line: 3 });
    server.comment(1, "stranger", "Yes, why?", { file: "a.txt", line: 3, thread: id });
    const comments = await host.listComments(conversation);
    expect(comments).toMatchObject([{ body: "Split it." }, { file: "a.txt", line: 3 }, { thread: comments[1].thread }]);
    expect(await Promise.all(comments.map(({ author }) => host.canWrite(author)))).toEqual([true, false, false]);

    await host.addComment(conversation, "Because.", comments[2].thread);
    expect((await host.listComments(conversation)).at(-1)).toMatchObject({ isOwn: true, thread: comments[1].thread });
  });

  test("the answer to a deleted thread goes to the pull request itself, once", async () => {
    const { server, host, open } = await setUp(name);
    const pull = await open();
    const [, deleted] = ["a", "b", "c"].map((file) => server.comment(1, "maintainer", "Why?", { file, line: 1 }));
    const threads = (await host.listComments({ kind: "pull", number: 1 })).map(({ thread }) => thread);
    deleted.number = 0;
    const post = () => postOnce({ host }, pull, { name: "result", text: "Because.", threads });
    // The first thread is deleted just before its reply.
    server.faults.push((route) => {
      if (!route.startsWith("POST")) return undefined;
      server.comments[0].number = 0;
      return { status: 404, data: { message: "Not Found" } };
    });
    await post();
    await post();
    expect(server.commentsByForge(pull).map(({ thread }) => thread)).toEqual([3, 5]);
  });

  test("checks come with their logs, and a cancelled one is left out", async () => {
    const { server, host, open } = await setUp(name);
    const { head, number } = await open();
    server.check(head, "test", "failed", "1 test failed");
    server.check(head, "docs", "cancelled");
    server.check(head, "build", "pending");
    server.check(head, "scan", "pending", "", { external: true });
    server.check(head, "scan", "failed", "2 advisories", { external: true });
    const checks = await host.listChecks(head, number);
    expect(checks.map(({ name, state }) => `${name} ${state}`)).toEqual([
      "test failed",
      "build pending",
      "scan failed",
    ]);
    const log = await checks[0].readLog();
    expect(log).toMatch(/1 test failed\n.*exit code 1/);
    expect(log).not.toMatch(/2030|cleanup/);
    expect(await checks[2].readLog()).toBe("2 advisories");
  });

  test("a rate limit is waited out, a long one stops all requests, and a failed POST isn't repeated", async () => {
    const { server, host } = await setUp(name);
    const conversation = { kind: "issue", number: server.addIssue({ title: "One" }).number };
    const limit = (seconds) => () => ({
      status: name === "github" ? 403 : 429,
      headers: { "retry-after": `${seconds}` },
    });
    server.faults.push(limit(0));
    await host.addComment(conversation, "Once.");
    server.faults.push((_route, handle) => ({ ...handle(), status: 502 }));
    await expect(host.addComment(conversation, "Twice?")).rejects.toThrow(/answered 502/);
    expect(server.comments.map(({ body }) => body)).toEqual(["Once.", "Twice?"]);

    // An unchanged list costs none of the limit.
    expect(await host.listComments(conversation)).toEqual(await host.listComments(conversation));
    expect(server.requests.at(-1).status).toBe(304);

    server.faults.push(limit(3600));
    await expect(host.canWrite({ id: 1, name: "forge" })).rejects.toThrow(/rate limit lasts until/);
    const sent = server.requests.length;
    await expect(host.listIssues([])).rejects.toThrow(/rate limit lasts until/);
    expect(server.requests).toHaveLength(sent);
  });

  test("a missing or bad token stops the run before any work", async () => {
    const server = await scriptedHost(name);
    const project = server.publish(tinyProject({ config: { delivery: "pr", git_host: name } }));
    onTestFinished(vi.unstubAllEnvs);
    for (const [token, why] of [
      ["", `${server.variable} is not set`],
      ["wrong", `401.*${server.variable}`],
    ]) {
      vi.stubEnv(server.variable, token);
      await expect((await forgeOn(project)).run()).rejects.toThrow(new RegExp(why));
    }
  });
});

test("GitLab's pipeline on the merged result counts, unless it is of an earlier commit", async () => {
  const { server, host, open } = await setUp("gitlab");
  const { head, number } = await open();
  server.check("merged", "test", "failed");
  for (const [parent, count] of [
    [head, 1],
    ["earlier", 0],
  ]) {
    server.pulls[0].testedAs = { sha: "merged", parents: ["tip", parent] };
    expect(await host.listChecks(head, number)).toHaveLength(count);
  }
});

test("the token doesn't follow a next page to another site", async () => {
  const { server, host } = await setUp("github");
  server.faults.push(() => ({ data: [], headers: { link: `<${server.storage}/0>; rel="next"` } }));
  await expect(host.listIssues([])).rejects.toThrow(/where the token doesn't go/);
});

test("an API address that is none, or that leads to some other server, is named", async () => {
  const server = createServer((_, response) => response.end("<html>Sign in</html>")).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  for (const api_url of ["github.example.com", `http://127.0.0.1:${server.address().port}`]) {
    const { command } = await forgeOn(tinyProject(), { github: { api_url, repository: "acme/app" } });
    await expect(command("backlog import")).rejects.toThrow(/(Set|Check) github.api_url/);
  }
});

testWith(OPENAPI)("the scripted GitHub refuses what its OpenAPI description doesn't allow", () => {
  const check = (route, call, answer) => loadDescription().check(route, { query: {}, ...call }, answer).faults;
  const pulls = "/repos/{owner}/{repo}/pulls";
  expect(check(`GET ${pulls}`, { query: { state: "all" } }, { status: 200, data: [{ number: 1 }] })).toEqual([]);
  expect(check(`GET ${pulls}`, { query: { state: "opened" } }, { status: 200, data: [] })).toHaveLength(1);
  expect(check(`GET ${pulls}`, {}, { status: 200, data: [{ number: "1" }] })).toHaveLength(1);
  expect(check(`POST ${pulls}`, { body: { head: "a" } }, { status: 422 })).toHaveLength(1);
});
