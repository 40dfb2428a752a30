import { request } from "node:http";
import { Epic, UsageError } from "forge-agent";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openForge } from "#internal";
import { Journal } from "../../dist/kernel/journal/journal.js";
import { builtins } from "../../dist/plugins/builtins.js";
import { reduceCards } from "../../dist/studio/dashboard/activity.js";
import { listEngineContainers } from "../../dist/studio/dashboard/containers.js";
import { drawPlan } from "../../dist/studio/dashboard/graph.js";
import { startDashboard } from "../../dist/studio/dashboard/server.js";
import { until } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

async function serve(project) {
  const session = await openForge({ cwd: project.root, builtins });
  const dashboard = await startDashboard(session, { port: 0 });
  const { origin, port, searchParams } = new URL(dashboard.url);
  const token = { authorization: `Bearer ${searchParams.get("token")}` };
  // Not `fetch`, which won't send a Host of our choosing.
  const ask = (path, { body, method = body === undefined ? "GET" : "POST", headers = {} } = {}) =>
    new Promise((resolve, reject) =>
      request({ host: "127.0.0.1", port, path, method, headers, agent: false }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        const json = response.headers["content-type"].includes("json") && JSON.parse(text);
        resolve({ status: response.statusCode, headers: response.headers, text, json });
      })
        .on("error", reject)
        .end(typeof body === "object" ? JSON.stringify(body) : body),
    );
  const close = () => dashboard.close().then(session.close);
  return { session, origin, port: Number(port), token, ask, close };
}

describe("with an epic that waits", () => {
  let [site, project, commit] = [];
  beforeAll(async () => {
    const worker = String.raw`printf 'yes \033[8m\342\200\256\n' > a.txt; echo "grep -q yes a.txt" > tests/a.sh`;
    project = tinyProject({ worker, config: { approval: { mode: "manual" } } });
    site = await serve(project);
    await site.session.run({ once: true, signal: new AbortController().signal });
    commit = (await site.ask("/api/epic?id=E1")).json.approvable;
  });
  afterAll(() => site.close());

  test("the state puts it at the station and in the list of those that wait", async () => {
    const { waiting, landed, workflow, board, engine } = (await site.ask("/api/state")).json;
    expect({ waiting, landed, engine }).toMatchObject({
      waiting: { count: 1, rows: [{ id: "E1", commit }] },
      landed: { count: 0 },
      engine: null,
    });
    expect(workflow.nodes.filter(({ count }) => count).map(({ id }) => id)).toEqual(["escalated"]);
    expect(board.map(({ count }) => count)).toEqual([0, 0, 0, 1]);
  });

  test("its diff is that of the commit to approve, with hidden characters spelled out", async () => {
    const { diff, receipt } = (await site.ask("/api/epic?id=E1")).json;
    expect(diff).toMatchObject({ head: commit, base: project.git("rev-parse", "main"), cut: false });
    expect(diff.text).toContain("+yes <U+001B>[8m<U+202E>\n");
    expect(receipt.facts).toContainEqual(["Tests", "2 passed, 0 failed, 0 skipped"]);
  });

  test.each([
    ["no token", 403, () => ({ headers: {} })],
    ["a wrong token", 403, () => ({ headers: { authorization: `Bearer ${"é".repeat(32)}` } })],
    ["a foreign Origin", 403, () => ({ headers: { ...site.token, origin: "https://example.com" } })],
    ["an Origin on another port", 403, () => ({ headers: { ...site.token, origin: "http://127.0.0.1:1" } })],
    ["a null Origin", 403, () => ({ headers: { ...site.token, origin: "null" } })],
    ["a foreign Host", 403, () => ({ headers: { ...site.token, host: `example.com:${site.port}` } })],
    ["a GET", 405, () => ({ body: undefined })],
    ["no commit", 400, () => ({ body: { epic: "E1" } })],
    ["broken JSON", 400, () => ({ body: "{" })],
    ["a long body", 413, () => ({ body: { epic: "E1", commit, note: "x".repeat(70_000) } })],
    ["another commit than the one that waits", 409, () => ({ body: { epic: "E1", commit: "0".repeat(40) } })],
    ["an unknown epic", 409, () => ({ body: { epic: "E2", commit } })],
  ])("a decision with %s changes nothing", async (_, status, fault) => {
    const before = site.session.forge.journal.lastSeq;
    for (const path of ["/api/approve", "/api/reject"]) {
      const answer = await site.ask(path, { headers: site.token, body: { epic: "E1", commit }, ...fault() });
      expect(answer).toMatchObject({ status, json: { error: expect.any(String) } });
    }
    expect(site.session.forge.journal.lastSeq).toBe(before);
  });

  test("nothing is read under a foreign Host, and no file but the page's", async () => {
    expect((await site.ask("/api/state", { headers: { host: "example.com" } })).status).toBe(403);
    expect((await site.ask("/api/state", { headers: { host: `localhost:${site.port}` } })).status).toBe(200);
    for (const path of ["/page/../server.js", "/page/none.js", "/api/epic?id=E2"])
      expect((await site.ask(path)).status).toBe(404);
    const page = await site.ask("/");
    expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(page.text).not.toContain(site.token.authorization.slice("Bearer ".length));
  });

  test("there is nothing to pause without an engine", async () => {
    const { status, json } = await site.ask("/api/pause", { headers: site.token, body: {} });
    expect([status, json.error]).toEqual([409, expect.stringContaining("No engine is running")]);
  });

  test("a broken backlog is named, and hides nothing that waits", async () => {
    const good = project.read("studio/backlog.yaml");
    expect((await site.ask("/readyz")).status).toBe(200);
    project.write({ "studio/backlog.yaml": "epics: [" });
    onTestFinished(() => project.write({ "studio/backlog.yaml": good }));
    expect([(await site.ask("/healthz")).status, (await site.ask("/readyz")).status]).toEqual([200, 503]);
    const { problem, waiting } = (await site.ask("/api/state")).json;
    expect([problem, waiting.count]).toEqual([expect.stringContaining("backlog.yaml"), 1]);
  });

  test("a port that is in use, or is none, is a usage error", async () => {
    const taken = startDashboard(site.session, { port: site.port });
    await expect(taken).rejects.toThrow(UsageError);
    await expect(taken).rejects.toThrow(`Port ${site.port} is in use`);
    await expect(startDashboard(site.session, { port: 70000 })).rejects.toThrow("can't be 70000");
  });

  test("`forge dashboard` prints its URL, takes a rejection, and ends on a signal", async () => {
    const { child, seen, ended } = project.start(["dashboard", "--port", "0"]);
    const [printed] = await until(() => seen.stdout.match(/http:\/\/127\.0\.0\.1:\d+\/\?token=\S+(?=\n)/));
    const body = JSON.stringify({ epic: "E1", commit, note: "Smaller" });
    expect((await fetch(printed.replace("/?", "/api/reject?"), { method: "POST", body })).status).toBe(200);
    const { queued, moments } = (await site.ask("/api/state")).json;
    expect([queued.count, moments[0].text]).toEqual([1, "rejected: Smaller"]);
    child.kill("SIGINT");
    expect((await ended).stderr).not.toContain("Error");
  });
});

test("who approves sees the reviewers' notes, and only the epic's diff, whichever branch is checked out", async () => {
  const note = `{ code: "doubt", severity: "note", message: "Look twice." }`;
  const project = tinyProject({
    config: { approval: { mode: "manual" }, plugins: ["./doubter.mjs"] },
    files: {
      "doubter.mjs": `export default { name: "doubter", apiVersion: 1, apply: ({ hooks }) => hooks.review.tap("doubter", () => [${note}]) };`,
    },
  });
  project.git("branch", "older");
  project.commit({ "mine.txt": "mine\n" });
  const site = await serve(project);
  onTestFinished(site.close);
  await site.session.run({ once: true, signal: new AbortController().signal });
  project.git("switch", "-q", "older");
  const { findings, diff } = (await site.ask("/api/epic?id=E1")).json;
  expect([findings.map(({ message }) => message), diff.base]).toEqual([
    ["Look twice."],
    project.git("rev-parse", "main"),
  ]);
});

test("a long journal gives a short state, which still counts its oldest catch", async () => {
  const project = tinyProject({ epics: [] });
  const commit = project.git("rev-parse", "HEAD");
  const journal = new Journal(`${project.root}/.forge`);
  journal.append(
    { type: "completion_mismatch", epic: "E0", worker: "command", message: "No test ran." },
    ...Array.from({ length: 1000 }, (_, index) => [
      { type: "epic_started", epic: `E${index}`, spec: Epic.parse({ id: `E${index}`, title: "Add it" }) },
      { type: "epic_outcome", epic: `E${index}`, kind: "done", cause: "merge.landed", message: "Landed.", commit },
    ]).flat(),
  );
  await journal.close();
  const site = await serve(project);
  onTestFinished(site.close);
  const { json, text } = await site.ask("/api/state");
  expect([json.landed.count, json.landed.rows.length]).toEqual([1000, 25]);
  expect(json.caught).toMatchObject({ count: 1, rows: [{ epic: "E0", message: "No test ran." }] });
  expect(text.length).toBeLessThan(15_000);
});

test("a split subtask's pieces take its place, and are drawn before what waits for them", () => {
  const subtask = (id, ...depends_on) => ({ id, title: "", depends_on });
  const cards = [
    { type: "plan_made", subtasks: [subtask("constructor"), subtask("b", "constructor"), subtask("c", "b")] },
    { type: "plan_made", subtask: "b", subtasks: [subtask("b1"), subtask("b2", "b1")] },
  ].reduce(reduceCards, []);
  const leftToRight = drawPlan(cards).nodes.toSorted((a, b) => a.x - b.x);
  expect(leftToRight.map(({ id }) => id)).toEqual(["constructor", "b1", "b2", "c"]);
  expect(new Set(leftToRight.map(({ x }) => x)).size).toBe(4);
});

test("only the engine's containers are asked for, of a scripted Docker, and its silence is told", async () => {
  const listContainers = async ({ filters }) =>
    filters.label[0].startsWith("forge.sandbox.owner=42@")
      ? [{ Id: "a".repeat(64), Image: "worker", Status: "Up 3 seconds" }]
      : Promise.reject(new Error("it is down"));
  const forge = { use: async () => ({ docker: { listContainers } }) };
  expect((await listEngineContainers(forge, 42)).running).toEqual([
    { id: "a".repeat(12), image: "worker", status: "Up 3 seconds" },
  ]);
  expect(await listEngineContainers(forge, 43)).toEqual({ running: [], problem: "Docker did not answer: it is down" });
});
