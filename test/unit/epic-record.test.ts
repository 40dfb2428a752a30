import { Epic } from "forge-agent";
import { expect, test } from "vitest";
import { applyEvent, mayStart, newRecord, recordFor } from "../../dist/plugins/delivery/follow/record.js";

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
