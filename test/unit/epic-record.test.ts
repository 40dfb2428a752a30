import { Epic } from "forge-agent";
import { expect, test } from "vitest";
import {
  applyEvent,
  hasRoundStopped,
  isRoundWaiting,
  isSettled,
  mayStart,
  newRecord,
  recordFor,
} from "../../dist/plugins/delivery/follow/record.js";

const epic = Epic.parse({ id: "E1", title: "Add it", description: "With a test." });
const edited = { ...epic, description: "With two tests." };
const after = (events, more = {}) => events.reduce(applyEvent, { ...newRecord(epic), ...more });
const ends = (kind, cause) => ({ type: "epic_outcome", kind, cause, message: "" });
const started = { type: "epic_started", spec: epic };
const requeued = (source) => ({ type: "epic_requeued", source });
const pushed = { commit: "c", pull: { number: 3, url: "" } };

test("a failed epic waits until it is edited or requeued", () => {
  const failed = [started, ends("shelved", "attempts.exhausted")];
  expect(mayStart(after(failed), epic)).toBe(false);
  expect(mayStart(after(failed), { ...epic, priority: 5 })).toBe(false);
  for (const changed of [edited, { ...epic, max_lines: 900 }]) expect(mayStart(after(failed), changed)).toBe(true);
  expect(mayStart(after([...failed, requeued("cli")]), epic)).toBe(true);
});

test.each([ends("error", "machine.unavailable"), ends("shelved", "budget.run_spent")])(
  "$cause is tried again, but paid for only three times",
  (outcome) => {
    const nights = (count, ...work) =>
      after(
        Array(count)
          .fill([started, ...work, outcome])
          .flat(),
      );
    const paid = { type: "model_call", usd: 1 };
    expect([nights(9), nights(2, paid), nights(3, paid)].map((record) => mayStart(record, epic))).toEqual([
      true,
      true,
      false,
    ]);
  },
);

test("a closed pull request binds an edited epic, but not a person's requeue or another task", () => {
  const closed = after([ends("shelved", "pull_request.closed")], pushed);
  expect(mayStart(closed, edited)).toBe(false);
  expect(mayStart(applyEvent(closed, requeued("plugin:other")), epic)).toBe(false);
  expect(applyEvent(closed, requeued("cli"))).toMatchObject({ pull: undefined, superseded: 3 });
  const other = Epic.parse({ id: "E1", title: "Something else" });
  expect(mayStart(recordFor(other, closed), other)).toBe(true);
});

test("only the calls of a revision count toward its cost, and only a person resets it", () => {
  const calls = [
    { type: "model_call", usd: 2 },
    { type: "model_call", usd: 5, estimate: true },
  ];
  const revising = { ...pushed, rounds: 1, round: { id: "r" } };
  expect(after(calls).usd).toBe(0);
  expect(after([...calls, requeued("plugin:other")], revising)).toMatchObject({ usd: 2, rounds: 1 });
  expect(after([...calls, requeued("cli")], revising)).toMatchObject({ usd: 0, rounds: 0 });
});

test("a try that is killed is paid for only three times, and a lesson after an outcome is no try", () => {
  const paid = { type: "model_call", usd: 1 };
  const nights = (count, ...events) =>
    after(
      Array(count)
        .fill([started, ...events])
        .flat(),
    );
  expect([nights(9), nights(2, paid), nights(3, paid)].map((record) => mayStart(record, epic))).toEqual([
    true,
    true,
    false,
  ]);
  expect(mayStart(applyEvent(nights(3, paid), requeued("cli")), epic)).toBe(true);
  expect(nights(3, ends("error", "machine.unavailable"), paid).paidErrors).toBe(0);
});

test("a typo fixed in a bare title is the same task, and another task keeps only what was handled", () => {
  const [typo, fixed, other] = ["Add a farewel", "Add a farewell", "Remove the cache"].map((title) =>
    Epic.parse({ id: "E1", title }),
  );
  const closed = applyEvent(
    { ...newRecord(typo), ...pushed, handled: ["pull:1"] },
    ends("shelved", "pull_request.closed"),
  );
  expect(mayStart(recordFor(fixed, closed), fixed)).toBe(false);
  expect(recordFor(other, closed)).toEqual({ ...newRecord(other), superseded: 3, handled: ["pull:1"] });
});

test("the end of a pull request is looked into once, whatever comes of that", () => {
  const closing = (cause, spec = epic) => [
    { type: "offer_closed", otherwise: { cause } },
    { ...started, spec },
  ];
  for (const cause of ["pull_request.closed", "target.unproven_merge", "epic.timeout"]) {
    const record = after([...closing("pull_request.closed"), ends("escalated", cause)], pushed);
    expect(isSettled(record, epic, "pull_request.closed")).toBe(true);
    // It was reopened, and then merged.
    expect(isSettled(record, epic, "target.work_missing")).toBe(false);
  }
  const changed = after([...closing("target.work_missing", edited), ends("escalated", "target.task_changed")], pushed);
  expect([edited, epic].map((spec) => isSettled(changed, spec, "target.work_missing"))).toEqual([true, false]);
});

test("the journal of release 0.1.0 gives the pull request and its last commit", () => {
  const offered = (head, task_digest) => ({ type: "merge_started", receipt: { head, task_digest } });
  const url = "https://github.com/acme/app/pull/7";
  const pending = { ...ends("escalated", "merge.pending"), url };
  expect(after([started, offered("a"), offered("b"), pending])).toMatchObject({
    commit: "b",
    pull: { number: 7, url },
  });
  expect(after([started, offered("a", "digest")]).commit).toBeUndefined();
});

test("a round starts again only from a new head, and one that waits for a person is kept", () => {
  const round = { head: "a" };
  const moved = ends("escalated", "pull_request.branch_moved");
  expect(["a", "b"].map((head) => hasRoundStopped(round, moved, head))).toEqual([true, false]);
  const held = { round, outcome: ends("escalated", "review.needs_person") };
  expect(["a", "b"].map((head) => isRoundWaiting(held, head))).toEqual([true, false]);
  for (const outcome of [moved, ends("shelved", "attempts.exhausted")])
    expect(isRoundWaiting({ round, outcome }, "a")).toBe(false);
});
