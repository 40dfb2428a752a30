import { describe, expect, test } from "vitest";
import { advance, NO_PROGRESS } from "../../dist/kernel/pipeline/progress.js";

function frozen(value) {
  if (typeof value === "object" && value !== null) for (const part of Object.values(Object.freeze(value))) frozen(part);
  return value;
}

/** Every state and event is frozen, so a step that alters what it was given throws. */
const after = (...events) =>
  events.flat().reduce((progress, event) => advance(frozen(progress), frozen(event)), NO_PROGRESS);
const stateOf = ({ plan }, id = "a") => plan.subtasks.find(({ subtask }) => subtask.id === id);
const codes = (findings) => findings.map(({ code }) => code);

const found = (code) => ({ code, severity: "fail", message: code });
const subtask = (id, ...depends_on) => ({ id, depends_on });
const SPEC = { id: "E1", title: "Add it", priority: 0, depends_on: [] };
const started = (more = {}) => ({ type: "epic_started", spec: { ...SPEC, ...more } });
const planned = (...subtasks) => ({ type: "plan_made", base: "base", subtasks, budget: { max_lines: 9 }, notes: {} });
const attempt = (number, id = "a") => {
  const about = { subtask: id, id: `${id}${number}` };
  return {
    starts: { type: "attempt_started", subtask: id, attempt: { id: about.id, number } },
    built: { type: "attempt_built", ...about, built: { commit: "work" } },
    ends: (verdict, ...findings) => ({ type: "attempt_finished", ...about, verdict, result: { findings } }),
    integrated: (head) => ({ type: "subtask_gathered", ...about, head, branch: "forge/E1" }),
  };
};
const round = ({ starts, built, ends }, ...result) => [starts, built, ends(...result)];
const reopened = (more = {}) => ({ type: "subtask_reopened", subtask: "a", findings: [found("objection")], ...more });
const reviewed = { type: "review_finished", head: "head", findings: [found("objection")], not_checked: [] };
const approved = (commit, code) => ({ type: "epic_approved", commit, findings: [found(code)] });
const dropped = (code) => ({ type: "plan_dropped", findings: [found(code)] });

const [first, second] = [attempt(1), attempt(2)];
const PLANNED = [started(), planned(subtask("a"))];
const INTEGRATED = [...PLANNED, ...round(first, "pass"), first.integrated("head")];

describe("an attempt", () => {
  test("that was cut off before its worker ended costs nothing", () => {
    expect(stateOf(after(PLANNED, first.starts))).toMatchObject({ tried: [], unproven: [] });
  });

  test("that was built waits for its proof, and is tried once it has a verdict", () => {
    expect(stateOf(after(PLANNED, first.starts, first.built)).unproven).toMatchObject([{ built: { commit: "work" } }]);
    expect(stateOf(after(PLANNED, round(first, "fail")))).toMatchObject({ tried: [{ verdict: "fail" }], unproven: [] });
  });

  test("leaves the other candidates and subtasks as they were", () => {
    const two = [started(), planned(subtask("a"), subtask("b"))];
    const progress = after(two, second.starts, second.built, round(first, "pass"));
    expect(stateOf(progress).unproven).toMatchObject([{ attempt: { id: "a2" } }]);
    expect(stateOf(progress, "b")).toEqual(stateOf(after(two), "b"));
  });

  test("whose proof shows nothing is proven once more, and then built afresh at no cost", () => {
    const unknown = first.ends("unknown", found("nothing_shown"));
    expect(stateOf(after(PLANNED, first.starts, first.built, unknown)).unproven).toHaveLength(1);
    expect(stateOf(after(PLANNED, first.starts, first.built, unknown, unknown))).toMatchObject({
      tried: [],
      unproven: [],
    });
  });

  test("is kept for as long as the machine can't prove it", () => {
    const unavailable = Array(3).fill(first.ends("unknown", found("proof_unavailable")));
    expect(stateOf(after(PLANNED, first.starts, first.built, unavailable)).unproven).toHaveLength(1);
  });

  test("was told of the findings that were open when it started", () => {
    const failed = [...PLANNED, ...round(first, "fail", found("stub"))];
    expect(stateOf(after(failed)).reported).toEqual([]);
    expect(codes(stateOf(after(failed, second.starts)).reported)).toEqual(["stub"]);
  });

  test("of an earlier plan changes nothing, and neither does a plugin's event", () => {
    const strays = [
      first.built,
      first.ends("pass"),
      attempt(1, "gone").integrated("x"),
      { type: "mine", subtask: "a" },
    ];
    expect(after(PLANNED, strays)).toEqual(after(PLANNED));
  });
});

describe("integrated work", () => {
  test("moves the head, and leaves the base", () => {
    const progress = after(INTEGRATED);
    expect(progress.plan).toMatchObject({ base: "base", head: "head", branch: "forge/E1", lastIntegrated: "a" });
    expect(stateOf(progress).integrated).toBe("a1");
  });

  test("that is sent back is open again, and its repair moves the base to the tip that it was made on", () => {
    const sentBack = [...INTEGRATED, reopened({ repair: { base: "tip", from: "combined" } })];
    expect(stateOf(after(sentBack))).toMatchObject({ integrated: undefined, reopened: { after: 1, from: "combined" } });
    expect(after(sentBack, round(second, "pass"), second.integrated("new")).plan).toMatchObject({
      base: "tip",
      head: "new",
    });
  });

  test("counts its conflicts, and remembers its extra attempt", () => {
    const conflict = reopened({ findings: [found("merge_conflict")] });
    expect(stateOf(after(INTEGRATED, reopened({ extra_attempt: true }), conflict, conflict))).toMatchObject({
      conflicts: 2,
      hadExtraAttempt: true,
    });
  });

  test("keeps its review through a restart, but not through a repair, even one that gives the same commit", () => {
    expect(after(INTEGRATED, reviewed, started()).plan.review.head).toBe("head");
    const repaired = after(INTEGRATED, reviewed, reopened(), round(second, "pass"), second.integrated("head"));
    expect(repaired.plan.review).toBeUndefined();
  });

  test("adds up the approvals of one commit, and carries none to another", () => {
    const twice = [...INTEGRATED, approved("head", "one"), approved("head", "two")];
    expect(codes(after(twice).plan.approval.waivers)).toEqual(["one", "two"]);
    expect(after(twice, approved("other", "three")).plan.approval).toEqual({
      head: "other",
      waivers: [found("three")],
    });
  });

  test("remembers the latest commits that were offered for a merge, newest first", () => {
    const offers = Array.from({ length: 10 }, (_, head) => ({ type: "merge_started", receipt: { head } }));
    expect(after(INTEGRATED, offers).plan.merging.map(({ head }) => head)).toEqual([9, 8, 7, 6, 5, 4, 3, 2]);
  });
});

describe("a plan", () => {
  const CHAIN = [started(), planned(subtask("first"), subtask("a", "first"), subtask("last", "a"))];
  const split = (...pieces) => ({ ...planned(...pieces), subtask: "a" });

  test("puts the pieces of a split subtask in its place, with its last attempt as their draft", () => {
    const progress = after(CHAIN, round(first, "review"), split(subtask("x"), subtask("y", "x")));
    expect(progress.plan.subtasks.map((state) => state.subtask)).toEqual([
      subtask("first"),
      subtask("x", "first"),
      subtask("y", "first", "x"),
      subtask("last", "x", "y"),
    ]);
    expect(stateOf(progress, "y")).toMatchObject({ splits: 1, tried: [], draft: { attempt: { id: "a1" } } });
  });

  test("keeps the order around a subtask that is skipped", () => {
    expect(after(CHAIN, split()).plan.subtasks.map((state) => state.subtask)).toEqual([
      subtask("first"),
      subtask("last", "first"),
    ]);
  });

  test("that is dropped leaves its reason, the user's note, and what was learned of the task", () => {
    const learned = [
      { type: "task_understood", intake: { kind: "fix" } },
      { type: "test_changes_ruled", rulings: ["one"] },
      { type: "test_changes_ruled", rulings: ["two"] },
    ];
    const requeued = { type: "epic_requeued", note: "Be brief." };
    expect(after(requeued, INTEGRATED, learned, dropped("early"), planned(subtask("b")), dropped("late"))).toEqual({
      spec: SPEC,
      intake: { kind: "fix" },
      rulings: ["one", "two"],
      plansDropped: 2,
      additions: [],
      carried: [found("late"), expect.objectContaining({ code: "note_from_user", message: "Be brief." })],
    });
  });
});

describe("an epic", () => {
  const ended = (kind) => ({ type: "epic_outcome", kind, findings: [found("why")] });
  const rejected = { type: "epic_rejected", note: "No." };
  const unshelved = { type: "epic_requeued", keep: true };
  const resumed = (...subtasks) => ({ type: "work_resumed", base: "tip", head: "moved", subtasks });

  test("keeps its work where only its order changed, and starts afresh where its task did", () => {
    expect(after(INTEGRATED, started({ priority: 5, depends_on: ["E0"] })).plan).toEqual(after(INTEGRATED).plan);
    expect(after(INTEGRATED, started({ title: "Other" }))).toEqual(after(started({ title: "Other" })));
  });

  test.each(["epic_queued", "epic_reverted", "epic_requeued"])("starts afresh after %s", (type) => {
    expect({ ...after(INTEGRATED, { type }), spec: undefined }).toEqual(NO_PROGRESS);
  });

  test.each([
    ["rejected", rejected],
    ["shelved", unshelved],
  ])("that was %s resumes its work, unless that has landed", (resuming, request) => {
    const stopped = [dropped("early"), ...INTEGRATED, ended("escalated")];
    expect(after(stopped, request)).toMatchObject({
      resuming,
      plansDropped: 0,
      endedWith: [found("why")],
      plan: { head: "head" },
    });
    expect(after(INTEGRATED, ended("done"), request).plan).toBeUndefined();
  });

  test("that resumes loses its approval and review, and only the named subtasks get their attempts back", () => {
    const other = attempt(1, "b");
    const progress = after(
      [started(), planned(subtask("a"), subtask("b")), ...round(other, "pass"), other.integrated("head")],
      [...round(first, "fail"), reviewed, approved("head", "one"), { type: "merge_started", receipt: {} }],
      [unshelved, resumed({ id: "a", from: "draft", findings: [found("why")] })],
    );
    const { base, head, approval, review, merging } = progress.plan;
    expect({ resuming: progress.resuming, base, head, approval, review, merging }).toEqual({
      base: "tip",
      head: "moved",
      merging: [],
    });
    expect(stateOf(progress)).toMatchObject({ tried: [], reopened: { from: "draft", startedOn: "moved" } });
    expect(stateOf(progress, "b").integrated).toBe("b1");
  });

  test("marks the work that a person rejected, and carries their note", () => {
    expect(after(INTEGRATED, rejected, resumed())).toMatchObject({
      plan: { rejected: "moved" },
      carried: [{ code: "note_from_user", message: "No." }],
    });
    expect(after(INTEGRATED, unshelved, resumed()).plan.rejected).toBeUndefined();
  });
});

describe("what the user says", () => {
  const asking = { ...first.built, built: { commit: "draft", claim: { status: "blocked", question: "Which?" } } };
  const waits = { type: "epic_outcome", kind: "escalated", question: "Which?", seq: 1 };
  const answer = (text) => ({ type: "epic_answered", answer: text, seq: 2 });
  const told = { type: "epic_told", note: "Be brief.", seq: 3 };
  const ASKED = [...PLANNED, first.starts, asking, waits];
  const said = (...events) => after(...events).additions.map(({ text }) => text);

  test("frees the attempt that asked, and keeps its files", () => {
    expect(stateOf(after(ASKED)).unproven).toHaveLength(1);
    const progress = after(ASKED, answer("This."));
    expect(stateOf(progress)).toMatchObject({ tried: [], unproven: [], interrupted: { commit: "draft" } });
    expect(progress).toMatchObject({ additions: [{ question: "Which?", text: "This." }], mustHear: 2 });
  });

  test("is no answer unless a question is open", () => {
    expect(said(ASKED, answer("This."), answer("That."))).toEqual(["This."]);
    expect(said(ASKED, { type: "epic_cancelled" }, answer("This."))).toEqual([]);
    expect(said(INTEGRATED, answer("This."))).toEqual([]);
  });

  test("needs no worker where it answers a question about finished work", () => {
    const progress = after(INTEGRATED, reviewed, waits, answer("This."));
    expect([progress.mustHear, progress.plan.review, stateOf(progress).integrated]).toEqual([
      undefined,
      undefined,
      "a1",
    ]);
  });

  test("lasts through a new plan and a fresh start, but only a later note outlasts the task", () => {
    const talked = [...ASKED, answer("This."), told];
    expect(said(talked, dropped("why"), { type: "epic_requeued" }, started())).toEqual(["This.", "Be brief."]);
    expect(said(talked, started({ title: "Other" }))).toEqual(["Be brief."]);
    expect(said(talked, { ...waits, seq: 4 }, started({ title: "Other" }))).toEqual([]);
  });
});
