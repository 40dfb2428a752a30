import { stripVTControlCharacters } from "node:util";
import { Epic, UsageError } from "forge-agent";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Journal } from "../../dist/kernel/journal/journal.js";
import { EPIC_TRAILER } from "../../dist/kernel/state/history.js";
import { addEpic } from "../../dist/studio/add-epic.js";
import { reduceCards } from "../../dist/studio/dashboard/activity.js";
import { listEngineContainers } from "../../dist/studio/dashboard/containers.js";
import { drawPlan } from "../../dist/studio/dashboard/graph.js";
import { startDashboard } from "../../dist/studio/dashboard/server.js";
import { describeSpend } from "../../dist/studio/dashboard/spend.js";
import { approveEpic } from "../../dist/studio/epic-actions.js";
import { readReview, reviewLines } from "../../dist/studio/tui/review.js";
import { serve } from "../support/dashboard.ts";
import { until } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

describe("with an epic that waits", () => {
  let [site, project, commit] = [];
  beforeAll(async () => {
    const worker = String.raw`printf 'yes \033[8m\342\200\256\n' > a.txt; echo "grep -q yes a.txt" > tests/a.sh`;
    project = tinyProject({ worker, config: { approval: { mode: "manual" } } });
    site = await serve(project);
    await site.runOnce();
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
    expect(diff).toMatchObject({ head: commit, base: project.git("rev-parse", "main") });
    expect(diff.rows).toContainEqual({ kind: "added", text: "+yes <U+001B>[8m<U+202E>" });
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
    for (const path of ["/page/../server.js", "/page/none.js", "/libraries/zod.js", "/api/epic?id=E2"])
      expect((await site.ask(path)).status).toBe(404);
    const page = await site.ask("/");
    expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self' 'sha256-[^']+';/);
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
    const { others, moments } = (await site.ask("/api/state")).json;
    expect([others.rows[0].label, moments.rows[0].text]).toEqual(["rejected", "rejected: Smaller"]);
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
  await site.runOnce();
  project.git("switch", "-q", "older");
  const { findings, diff } = (await site.ask("/api/epic?id=E1")).json;
  expect([findings.rows.map(({ message }) => message), diff.base]).toEqual([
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
  expect([json.landed.count, json.landed.rows.length]).toEqual([1000, 10]);
  expect((await site.ask("/api/state?landed=999&size=30")).json.landed).toMatchObject({ page: 34, offset: 990 });
  expect((await site.ask("/api/state?landed=0")).status).toBe(400);
  expect(json.caught).toMatchObject({ count: 1, rows: [{ epic: "E0", message: "No test ran." }] });
  expect(text.length).toBeLessThan(15_000);
});

test("each state has its own label and its own controls, and a refused action changes nothing", async () => {
  const ids = ["approved", "rejected", "new", "blocked", "shelved", "oversize", "interrupted", "removed", "edited"];
  const specs = ids.map((id) => Epic.parse({ id, title: id, depends_on: id === "blocked" ? ["new"] : [] }));
  const listed = specs.filter(({ id }) => id !== "removed");
  const project = tinyProject({ epics: listed.map((one) => (one.id === "edited" ? { ...one, title: "New" } : one)) });
  const commit = project.git("rev-parse", "HEAD");
  const starts = (epic) => ({ type: "epic_started", epic, spec: specs.find(({ id }) => id === epic) });
  const ends = (epic, outcome) => [starts(epic), { type: "epic_outcome", epic, cause: "x", message: "X", ...outcome }];
  const waiting = ["approved", "rejected", "oversize", "removed", "edited"];
  const journal = new Journal(`${project.root}/.forge`);
  journal.append(
    ...waiting.flatMap((epic) => ends(epic, { kind: "escalated", commit })),
    ...ends("shelved", { kind: "shelved" }),
    starts("interrupted"),
    { type: "epic_approved", epic: "approved", commit, findings: [] },
    { type: "epic_rejected", epic: "rejected" },
  );
  await journal.close();
  const site = await serve(project);
  onTestFinished(site.close);
  const read = async (id) => (await site.ask(`/api/epic?id=${id}`)).json;
  const post = (action, epic) => site.ask(`/api/${action}`, { headers: site.token, body: { epic, commit, note: "N" } });

  const details = await Promise.all(ids.map(read));
  expect(details.map(({ label, controls }) => `${label}: ${controls.map(({ action }) => action)}`)).toEqual([
    "approved: tell,cancel",
    "rejected: tell,cancel",
    "queued: tell,cancel",
    "blocked: tell,cancel",
    "shelved: tell,unshelve,requeue",
    "needs approval: approve,reject,requeue,cancel",
    "interrupted: tell,requeue,cancel",
    "removed: ",
    "queued: tell,cancel",
  ]);
  expect((await read("blocked")).blockedBy).toEqual(["new"]);
  expect((await site.ask("/api/state")).json.waiting.rows.map(({ id }) => id)).toEqual(["oversize"]);

  const before = site.session.forge.journal.lastSeq;
  for (const action of ["approve", "reject", "requeue", "unshelve", "tell", "cancel"])
    expect(await post(action, "removed")).toMatchObject({ status: 409, text: expect.stringContaining("backlog") });
  expect(site.session.forge.journal.lastSeq).toBe(before);
  expect((await post("requeue", "interrupted")).status).toBe(200);
  expect((await read("interrupted")).label).toBe("requeued");
});

test("a new epic doesn't get the id of one that only git knows to have landed", async () => {
  const project = tinyProject({ epics: [] });
  project.git("commit", "--allow-empty", "-m", `Add it\n\n${EPIC_TRAILER}: add-it`);
  const site = await serve(project);
  onTestFinished(site.close);
  expect((await site.ask("/api/add", { headers: site.token, body: { title: "Add it" } })).json.epic).toBe("add-it-2");
  await expect(addEpic(site.session, { id: "add-it", title: "Add it" })).rejects.toThrow("already exists");
});

test("neither screen approves a finding that it didn't show, and a review marks a wrapped line", async () => {
  const spec = Epic.parse({ id: "E1", title: "Add it" });
  const project = tinyProject({ epics: [spec] });
  project.git("switch", "-qc", "work");
  const commit = project.commit({ "a.js": `// check the caller${" ".repeat(200)}+requireAdmin(user);\n` });
  project.git("switch", "-q", "main");
  const escalate = async (...findings) => {
    const journal = new Journal(`${project.root}/.forge`);
    journal.append(
      { type: "epic_started", epic: "E1", spec },
      { type: "epic_outcome", epic: "E1", kind: "escalated", cause: "approval.manual", message: "", commit, findings },
    );
    await journal.close();
  };
  await escalate();
  const site = await serve(project);
  onTestFinished(site.close);
  const readDigest = async () => (await site.ask("/api/epic?id=E1")).json.digest;
  const approve = (digest) => site.ask("/api/approve", { headers: site.token, body: { epic: "E1", commit, digest } });
  const [shown, review] = [await readDigest(), await readReview(site.session, "E1")];
  expect(review.digest).toBe(shown);
  const rows = reviewLines(review, 80).map(stripVTControlCharacters);
  expect(rows.slice(-4).map((row) => row[0])).toEqual(["+", "↳", "↳", "↳"]);

  await escalate({ check: "review", code: "doubt", severity: "review", message: "Look twice." });
  expect((await approve(shown)).status).toBe(409);
  await expect(approveEpic(site.session, "tui", "E1", { digest: review.digest })).rejects.toThrow("has changed");
  expect((await approve(await readDigest())).status).toBe(200);
});

test("epics that are added at once each get their own id, and one with no title is refused", async () => {
  const site = await serve(tinyProject({ epics: [] }));
  onTestFinished(site.close);
  const add = (title) => site.ask("/api/add", { headers: site.token, body: { title } });
  const answers = await Promise.all([add("Add it"), add("Add it"), add(" ")]);
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 400]);
  expect(site.session.backlog().map(({ id }) => id)).toEqual(["add-it", "add-it-2"]);
});

test.each([
  ["no call yet", {}, 0, "none"],
  ["a worker that reports no cost", {}, 1, "unknown"],
  ["calls with no price", { calls: 2, unpriced_calls: 1 }, 0, "unknown"],
  ["a priced reviewer, and such a worker", { calls: 1, usd: 0.5 }, 1, "≥ $0.50"],
  ["a fallback rate", { calls: 1, usd: 0.5, fallback_calls: 1 }, 0, "≈ $0.50"],
  ["a model that is free", { calls: 1 }, 0, "$0.00"],
])("the cost of %s", (_, spend, unmetered, figure) => {
  const none = { calls: 0, usd: 0, estimated_usd: 0, unpriced_calls: 0, fallback_calls: 0 };
  expect(describeSpend({ ...none, ...spend }, unmetered).figure).toBe(figure);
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
      ? [{ Id: "a".repeat(64), Status: "Up 3 seconds" }]
      : Promise.reject(new Error("it is down"));
  const forge = { use: async () => ({ docker: { listContainers } }) };
  expect((await listEngineContainers(forge, 42)).running).toEqual([{ id: "a".repeat(12), status: "Up 3 seconds" }]);
  expect(await listEngineContainers(forge, 43)).toEqual({ running: [], problem: "Docker did not answer: it is down" });
});
