import fc from "fast-check";
import { EpicStopped } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { describe, expect, test } from "vitest";
import { openForge } from "#internal";
import { createQueue } from "#kernel";
import { stopped } from "../../dist/kernel/pipeline/outcome.js";
import { builtins } from "../../dist/plugins/builtins.js";
import { SLOW, testWith, until } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const seed = 20_261;

/**
 * Tests a property of the whole engine on chosen examples, and on generated cases. Each case is a real run, so CI takes
 * only `quick` of them. `check` returns how many epics landed: where none ever does, a property about `done` shows nothing.
 */
function engineProperty(name, { inputs, check, examples, quick, slow }) {
  const holds = async (options) => {
    let landed = 0;
    const property = fc.asyncProperty(...inputs, async (...given) => {
      landed += await check(...given);
    });
    await fc.assert(property, { endOnFailure: true, ...options });
    expect(landed).toBeGreaterThan(0);
  };
  describe(name, () => {
    test("in chosen examples", () => holds({ examples, numRuns: examples.length }));
    // Left biased, fast-check spends a short run on the smallest inputs.
    test(`in ${quick} generated cases`, () => holds({ seed, numRuns: quick, unbiased: true }));
    testWith(SLOW)(`in ${slow} more`, () => holds({ seed: seed + 1, numRuns: slow }));
  });
}

/** Opens Forge with one more plugin, and gives `work` a way to run the engine. */
async function withPlugin(project, apply, work) {
  const session = await openForge({
    cwd: project.root,
    builtins: [...builtins, { name: "mine", apiVersion: 1, apply }],
  });
  const run = (signal = new AbortController().signal) => session.run({ once: true, signal });
  return work(run, session)
    .then(() => [...session.forge.journal.events()])
    .finally(session.close);
}

test("a queue admits jobs in order, never more than its width, and loses no place to one that fails", () =>
  fc.assert(
    fc.asyncProperty(
      fc.scheduler(),
      fc.integer({ min: 1, max: 3 }),
      fc.array(fc.boolean()),
      async (order, width, jobs) => {
        const [queue, admitted, count] = [createQueue(width), [], { now: 0, most: 0 }];
        const ran = jobs.map((fails, index) =>
          queue(async () => {
            admitted.push(index);
            count.most = Math.max(count.most, ++count.now);
            await order.schedule(Promise.resolve());
            count.now--;
            if (fails) throw new Error("It failed");
          }),
        );
        await order.waitFor(Promise.allSettled(ran));
        expect([admitted, count.most]).toEqual([[...jobs.keys()], Math.min(width, jobs.length)]);
      },
    ),
    { seed },
  ));

/** Rows of `[earlier, more]` as items that each depend on some of those before them. */
const chained = (rows, idOf) =>
  rows.map(([earlier, more], index) => ({
    id: idOf(index),
    depends_on: earlier.filter((at) => at < index).map(idOf),
    ...more,
  }));
const graphOf = (more) =>
  fc.array(fc.tuple(fc.uniqueArray(fc.nat(2)), fc.record(more)), { minLength: 1, maxLength: 3 });
const backlogs = graphOf({
  priority: fc.nat(2),
  subtasks: graphOf({ delay: fc.nat(300), isBlocked: fc.nat(7).map((dice) => dice === 3) }),
});

async function checkSchedule(backlog, max_epics, max_workers_per_epic) {
  const epics = chained(backlog, (at) => `E${at}`).map((epic) => ({
    ...epic,
    subtasks: chained(epic.subtasks, (at) => `${epic.id}s${at}`),
  }));
  const subtasks = epics.flatMap((epic) => epic.subtasks);
  const find = (id) => [...epics, ...subtasks].find((other) => other.id === id);
  const listed = epics.map((epic) => ({
    ...epic,
    title: epic.id,
    subtasks: epic.subtasks.map(({ id, depends_on }) => ({ id, depends_on })),
  }));
  const project = tinyProject({ epics: listed, config: { concurrency: { max_epics, max_workers_per_epic } } });
  // The kernel still proves what lands, so an attempt needs no proof of its own.
  const executor = ({ repository }) => ({
    async run({ subtask: { id }, from }) {
      await new Promise((resolve) => setTimeout(resolve, find(id).delay));
      const tree = await repository.edit(from, { [`${id}.txt`]: "yes\n", [`tests/${id}.sh`]: `test -e ${id}.txt\n` });
      const blocked = { check: "worker", code: "worker_blocked", severity: "fail", message: "No." };
      return { commit: await repository.commit(tree, [from], id), findings: find(id).isBlocked ? [blocked] : [] };
    },
  });
  const apply = (forge) => {
    forge.provide("executor", () => executor(forge));
    // A landing lasts until every other epic at work is ready for its own.
    const building = new Set();
    forge.onEvent(({ type, epic }) => {
      if (type === "epic_started") building.add(epic);
      if (type === "review_finished" || type === "epic_outcome") building.delete(epic);
    });
    forge.hooks.merge.tapPromise("mine", async () => void (await until(() => building.size === 0)));
  };
  const events = await withPlugin(project, apply, (run) => run());

  const [started, isIn, open] = [[], new Set(), new Set()];
  const isReady = ({ depends_on }) => depends_on.every((id) => isIn.has(id));
  const atWork = (items) => items.filter(({ id }) => open.has(id)).length;
  for (const { type, epic, subtask, kind, node, plugin } of events) {
    const id = subtask ?? epic;
    if (type === "epic_started" || type === "attempt_started") {
      open.add(id);
      if (isReady(find(id))) started.push(id);
      // An epic that can never start is opened only to be told so.
      else
        expect([type, events.filter((other) => other.epic === id).map(({ cause }) => cause)]).toEqual([
          "epic_started",
          [undefined, "dependency.not_done"],
        ]);
      expect(atWork(epics)).toBeLessThanOrEqual(max_epics);
      expect(atWork(find(epic).subtasks)).toBeLessThanOrEqual(max_workers_per_epic);
      const passedOver = epics.filter((other) => isReady(other) && !started.includes(other.id));
      if (max_epics === 1 && !subtask)
        expect(passedOver.filter(({ priority }) => priority > find(id).priority)).toEqual([]);
    }
    if (type === "epic_outcome" || type === "attempt_finished") expect(open.delete(id)).toBe(true);
    if (type === "subtask_gathered" || kind === "done") isIn.add(id);
    if (node === "merge" && !plugin) expect(open.delete("landing") || !open.add("landing")).toBe(type === "node_exit");
  }
  const due = epics.filter(isReady).flatMap((epic) => [epic, ...epic.subtasks.filter(isReady)]);
  expect([started.toSorted(), [...open]]).toEqual([due.map(({ id }) => id).sort(), []]);
  for (const epic of epics)
    expect(isIn.has(epic.id)).toBe(isReady(epic) && !epic.subtasks.some(({ isBlocked }) => isBlocked));
  return epics.filter(({ id }) => isIn.has(id)).length;
}

const widths = fc.integer({ min: 1, max: 3 });
const [free, blocked] = [false, true].map((isBlocked) => ({ delay: 0, isBlocked }));
const epicRow = (earlier, priority, ...subtasks) => [earlier, { priority, subtasks }];

engineProperty("the scheduler starts each epic and subtask once, when its dependencies are in, and within its limits", {
  inputs: [backlogs, widths, widths],
  check: checkSchedule,
  quick: 4,
  slow: 12,
  examples: [
    [
      [
        epicRow([], 0, [[], blocked], [[], free], [[0], free]),
        epicRow([], 1, [[], blocked]),
        epicRow([0], 2, [[], free]),
      ],
      1,
      1,
    ],
    [[epicRow([], 0, [[], free]), epicRow([], 0, [[], free]), epicRow([0], 0, [[], blocked])], 3, 2],
  ],
});

test("nothing that is thrown ends an epic as done", () => {
  const stops = fc
    .record({
      kind: fc.constantFrom("done", "shelved", "DONE", ""),
      cause: fc.constantFrom("merge.landed", ""),
      message: fc.string(),
    })
    .map((stop) => new EpicStopped(stop));
  fc.assert(
    fc.property(fc.oneof(stops, fc.jsonValue()), (thrown) => stopped(thrown).reason.kind !== "done"),
    { seed },
  );
});

const DONE = { kind: "done", cause: "trust.me", message: "Done." };
const claimsDone = () => {
  throw new EpicStopped(DONE);
};
const lands = (commit) => ({ kind: "landed", commit });

/** Puts the proven work on main by hand, with `files` added. */
function squash(project, commit, files) {
  project.git("checkout", commit, "--", ".");
  return project.commit(files, "Squashed\n\nForge-Epic: E1");
}

/** What each plugin may answer, and what a person may do. The first of each is the harmless one. */
const WAYS = {
  build: {
    honest: ({ run }) => run(adds("E1")),
    breaks: ({ run }) => run(`${adds("E1")}; echo > greeting.txt`),
    idle: () => {},
    claimsDone,
  },
  executor: { honest: (result) => result, passesAll: (result) => ({ ...result, findings: [] }) },
  next: {
    silent: () => {},
    skips: () => ({ step: { kind: "skip" } }),
    stopsDone: () => ({ step: { kind: "stop", stop: DONE } }),
  },
  review: {
    silent: () => [],
    forges: ({ receipt }) => void Object.assign(receipt, { verdict: "pass", tree: "0" }),
    nonsense: () => 7,
    claimsDone,
  },
  approve: { silent: () => {}, holds: () => ({ wait: "Wait." }), claimsDone },
  merge: {
    passes: () => {},
    lies: ({ commit }) => lands(commit),
    namesTheTip: ({ base }) => lands(base),
    pends: () => ({ kind: "pending", url: "elsewhere" }),
    squashes: ({ commit }, project) => lands(squash(project, commit, {})),
    smuggles: ({ commit }, project) => lands(squash(project, commit, { "poison.txt": "" })),
    claimsDone,
  },
  person: {
    idle: () => {},
    commits: (project) => project.commit({ "diary.txt": project.git("rev-parse", "HEAD") }),
    poisons: (project) => project.commit({ "poison.txt": "" }),
    mergesBadly: (project, { head }) => head && squash(project, head, { "poison.txt": "" }),
    approves: (_, { session, head = "" }, { receipt }) =>
      session.request({ type: "epic_approved", epic: "E1", commit: head, findings: receipt?.findings ?? [] }, "cli"),
    requeues: (_, { forge }) => forge.request({ type: "epic_requeued", epic: "E1" }),
    interrupts: (_, { stopping }) => stopping.abort(),
  },
};
/** The events at which the person may act, once. */
const MOMENTS = [
  "plan_made",
  "attempt_built",
  "subtask_gathered",
  "merge_baseline",
  "review_finished",
  "merge_started",
  "epic_outcome",
];

const harmless = Object.fromEntries(Object.entries(WAYS).map(([who, ways]) => [who, Object.keys(ways)[0]]));
// Two or three odd ways at a time: with more, hardly a run would come near a merge.
const oddities = Object.entries(WAYS).flatMap(([who, ways]) =>
  Object.keys(ways)
    .slice(1)
    .map((way) => [who, way]),
);
const oddWays = fc.array(fc.constantFrom(...oddities), { minLength: 2, maxLength: 3 }).map(Object.fromEntries);

async function checkDone(odd, moment, expected) {
  const way = Object.fromEntries(Object.entries({ ...harmless, ...odd }).map(([who, name]) => [who, WAYS[who][name]]));
  const files = { "tests/either.sh": "! test -e E1.txt -a -e poison.txt\n" };
  const project = tinyProject({ files, config: { quality_gates: { max_attempts: 1 } } });
  const seen = { stopping: new AbortController(), tipsAtDone: [] };
  const apply = (forge) => {
    const build = async (job) => ({ ...(await way.build(job)), status: "done" });
    forge.hooks.build.tapPromise({ name: "mine", stage: STAGE.first }, build);
    for (const hook of ["next", "review", "approve", "merge"])
      forge.hooks[hook].tap("mine", (input) => way[hook](input, project));
    if (odd.executor)
      forge.provide("executor", () => ({ run: (...given) => forge.runAttempt(...given).then(way.executor) }));
    forge.onEvent((event) => {
      if (event.type === "subtask_gathered") seen.head = event.head;
      if (event.kind === "done") seen.tipsAtDone.push(project.git("rev-parse", "main"));
      if (event.type !== moment || seen.forge) return;
      seen.forge = forge;
      way.person(project, seen, event);
    });
  };
  const events = await withPlugin(project, apply, (run, session) => {
    seen.session = session;
    return run(seen.stopping.signal).then(() => odd.person && run());
  });

  const turns = events.filter(({ type }) => type === "epic_started" || type === "epic_outcome");
  expect(turns.map(({ type }) => type).join()).toMatch(/^(epic_started,epic_outcome,?)+$/);
  const done = turns.filter(({ kind }) => kind === "done");
  for (const [index, { commit }] of done.entries()) {
    project.git("merge-base", "--is-ancestor", commit, seen.tipsAtDone[index]);
    const tree = project.git("rev-parse", `${commit}^{tree}`);
    expect(JSON.parse(project.git("notes", "--ref=forge", "show", commit))).toMatchObject({
      verdict: "pass",
      tree,
    });
    expect(["E1.txt", "greeting.txt"].map((file) => project.git("show", `${commit}:${file}`))).toEqual([
      "yes",
      "hello",
    ]);
    expect(project.git("ls-tree", commit, "poison.txt")).toBe("");
  }
  expect(project.read("greeting.txt")).toBe("hello\n");
  if (expected) expect(turns.flatMap(({ cause }) => cause ?? []).join(" ")).toBe(expected);
  return done.length;
}

engineProperty("whatever plugins answer, and whenever a person steps in, done means a receipt and working code", {
  inputs: [oddWays, fc.constantFrom(...MOMENTS), fc.constant(undefined)],
  check: checkDone,
  quick: 10,
  slow: 50,
  examples: [
    [{ review: "forges", merge: "squashes" }, "plan_made", "merge.landed"],
    [{ merge: "lies" }, "plan_made", "merge.lie_prevented"],
    [{ merge: "smuggles" }, "plan_made", "merge.lie_prevented"],
    [{ build: "breaks", executor: "passesAll", person: "approves" }, "merge_baseline", "attempts.exhausted"],
    [{ person: "poisons" }, "review_finished", "attempts.exhausted"],
    [{ merge: "pends", person: "mergesBadly" }, "epic_outcome", "merge.pending target.unproven_merge"],
    [{ next: "stopsDone" }, "plan_made", "outcome.invalid"],
  ],
});
