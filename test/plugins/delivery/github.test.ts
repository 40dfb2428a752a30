import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { scriptedGitHub } from "../../support/github.ts";
import { startForge, tempFolder } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { tinyProject } from "../../support/tiny.ts";

test("a pull request is done only once git shows it, squashed and proven; a fresh clone knows it throughout", async () => {
  const { pulls, env } = await scriptedGitHub();
  const project = tinyProject({ config: { delivery: "pr" } });
  const origin = tempFolder();
  project.git("clone", "-q", "--bare", ".", origin);
  project.git("remote", "add", "origin", origin);
  const inFreshClone = async () => {
    const cwd = tempFolder();
    project.git("clone", "-q", origin, cwd);
    return (await startForge(["run", "--once", "--json"], { cwd, env }).ended).json.map(({ type }) => type);
  };

  expect((await project.run([], { env })).outcome).toMatchObject({
    kind: "escalated",
    cause: "merge.pending",
    url: pulls[0].html_url,
  });
  expect(pulls).toMatchObject([
    { title: "Add it", base: "main", head: { ref: "forge/E1" }, body: expect.stringContaining("Forge: pass") },
  ]);
  expect(project.has("E1.txt")).toBe(false);
  expect(await inFreshClone()).toEqual(["run_started", "pull_request_open", "run_finished"]);

  const squash = project.git(
    "-C",
    origin,
    "commit-tree",
    "forge/E1^{tree}",
    "-p",
    "main",
    "-m",
    `Add it (#1)\n\n${pulls[0].body}`,
  );
  project.git("-C", origin, "update-ref", "refs/heads/main", squash);
  pulls[0].state = "closed";
  const { outcome, of } = await project.run([], { env });
  expect([outcome.kind, outcome.commit, of("attempt_started")]).toEqual(["done", squash, []]);
  expect(JSON.parse(project.git("-C", origin, "notes", "--ref=forge", "show", "main"))).toMatchObject({
    head: squash,
    verdict: "pass",
  });
  expect(await inFreshClone()).toEqual(["run_started", "run_finished"]);
});

test("a bad token stops the run before any work", async () => {
  const { env } = await scriptedGitHub();
  const ran = await tinyProject({ config: { delivery: "pr" } }).forge(["run", "--once"], {
    env: { ...env, GITHUB_TOKEN: "wrong" },
  });
  expect(ran).toMatchObject({ code: 2, stderr: expect.stringMatching(/401.*GITHUB_TOKEN/) });
});

test("issues are imported page by page, once, without the pull requests among them", async () => {
  const issues = [1, 2, 3, 4, 5].map((number) => ({
    number,
    title: `Issue: #${number}`,
    body: null,
    labels: [{ name: "bug" }],
    pull_request: number === 2 ? {} : undefined,
  }));
  const { env } = await scriptedGitHub({ issues });
  const project = tinyProject();
  for (const imported of [["GH-1", "GH-3", "GH-4", "GH-5"], []])
    expect((await project.forge(["backlog", "import", "--json"], { env })).json).toEqual([{ imported }]);
  expect(parse(project.read("studio/backlog.yaml")).epics.at(-1)).toEqual({
    id: "GH-5",
    title: "Issue: #5",
    kind: "fix",
  });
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
