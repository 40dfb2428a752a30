import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFailed } from "vitest";
import { processesOf } from "./chaos-faults.ts";
import { UNCOMMITTED } from "./chaos-scene.ts";

const WORK = ["a1", "a2", "b", "c"];
const PATIENCE = { timeout: 60_000 };

/** What no fault may change, once the `last` engine has run in peace. Gives the outcomes that weren't `done`. */
export async function holdsInvariants(scene, last, story) {
  const { project, env } = scene;
  const journal = (await project.forge(["events", "--json"], { env })).json;
  const stops = journal.filter(({ type, kind }) => type === "epic_outcome" && kind !== "done");
  const said = [
    ...stops.map(({ epic, cause, message }) => `${epic} ${cause}: ${message}`),
    ...scene.ended.map(({ stderr }) => stderr).filter(Boolean),
  ];
  onTestFailed(() => console.log([story, ...said].join("\n")));
  const check = (value, what) => expect.soft(value, `${what} (${story})`);
  check(last.code, "the last run's exit code").toBe(0);
  check(
    scene.ended.filter(({ signal }) => signal && signal !== "SIGKILL").map(({ signal }) => signal),
    "crashes",
  ).toEqual([]);
  endsOnce(journal, check);
  landsOnce(scene, check);
  paysOnce(scene, journal, check);
  // A reply that broke off approves nothing, and no outage lets a reviewer be left out.
  const unreviewed = journal.filter(({ type, not_checked }) => type === "review_finished" && not_checked.length > 0);
  if (scene.team) check(unreviewed, "reviews with a gap").toEqual([]);
  keepsThePersonsWork(scene, check);
  await leavesNothing(scene, story, check);
  return stops;
}

function endsOnce(journal, check) {
  for (const id of "ABC") {
    const turns = journal.filter(({ epic, type }) => epic === id && ["epic_started", "epic_outcome"].includes(type));
    check(turns.map(({ kind = "start" }) => kind).join(" "), `the starts and outcomes of ${id}`).toMatch(
      /^(start (error|escalated|abandoned_pending) )*start done$/,
    );
  }
}

function landsOnce({ project, shared }, check) {
  const log = project.git("log", "--format=%H %T %(trailers:key=Forge-Epic,valueonly,separator=%x20)");
  const landed = log
    .split("\n")
    .map((line) => line.trim().split(" "))
    .filter(([, , epic]) => epic);
  check(landed.map(([, , epic]) => epic).sort(), "the landed epics").toEqual([..."ABC"]);
  for (const [commit, tree] of landed)
    check(JSON.parse(project.git("notes", "--ref=forge", "show", commit)), "a receipt").toMatchObject({
      verdict: "pass",
      tree,
    });
  check(
    WORK.filter((name) => !project.has(`${name}.txt`) || project.read(`${name}.txt`) !== "yes\n"),
    "missing work",
  ).toEqual([]);
  const lines = project
    .read("list.txt")
    .split("\n")
    .filter((line) => /^(?!person|start)./.test(line));
  check(lines.sort(), "the workers' lines").toEqual(shared ? WORK : []);
  project.git("fsck", "--strict");
}

function paysOnce({ marks, shared, team }, journal, check) {
  const started = new Map();
  const built = [];
  for (const { type, subtask, attempt, id } of journal) {
    if (type === "attempt_built") built.push(started.get(id));
    if (type !== "attempt_started") continue;
    started.set(attempt.id, `${subtask} ${attempt.number}`);
    check(built, "attempts that were built before").not.toContain(started.get(attempt.id));
  }
  // Only a conflict or the one lie may cost an attempt, and never a fault of the machine's.
  if (!shared) check(built.sort(), "the attempts").toEqual(["a1 1", "a2 1", "b 1", "c 1", ...(team ? [] : ["c 2"])]);
  check(readFileSync(join(marks, "runs"), "utf8").split("\n").length - 1, "runs of the worker").toBeLessThanOrEqual(
    started.size,
  );
}

function keepsThePersonsWork({ project, commits }, check) {
  const subjects = project.git("log", "--format=%s").split("\n");
  const isKept = ({ file, line }) => subjects.includes(line) && project.read(file).includes(`${line}\n`);
  check(
    commits.filter((commit) => !isKept(commit)),
    "the person's lost commits",
  ).toEqual([]);
  check(
    [
      project.git("status", "--porcelain"),
      project.git("show", ":draft.txt"),
      ...Object.keys(UNCOMMITTED.files).map(project.read),
    ],
    "the person's uncommitted work",
  ).toEqual(["MM draft.txt\n?? mine.txt", UNCOMMITTED.staged, ...Object.values(UNCOMMITTED.files)]);
}

async function leavesNothing(scene, story, check) {
  const { project, env, docker, folder } = scene;
  await expect.poll(() => processesOf(scene), { ...PATIENCE, message: `processes (${story})` }).toEqual([]);
  if (docker)
    await expect
      .poll(() => docker.docker.listContainers({ all: true }), { ...PATIENCE, message: `containers (${story})` })
      .toEqual([]);
  const files = () => readdirSync(folder, { recursive: true });
  check(
    files().filter((path) => path.endsWith(".lock")),
    "locks",
  ).toEqual([]);
  check(project.git("worktree", "list").split("\n"), "git's worktrees").toHaveLength(1);
  check(project.git("branch", "--format=%(refname:short)"), "branches").toBe("main");
  // Worktrees are kept for reuse. None may still be held.
  await project.forge(["clean"], { env });
  check(readdirSync(env.TMPDIR), "temp files").toEqual([]);
  check(
    files().filter((path) => /\/((worktrees|scratch)\/[^/]+|unsaved-\w+)$/.test(path)),
    "worktrees",
  ).toEqual([]);
}
