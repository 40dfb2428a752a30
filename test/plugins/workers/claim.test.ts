import { expect, test } from "vitest";
import { finalClaim } from "../../../plugins/workers/claim.ts";

const REPLIES = {
  blocked: [
    '{"status": "blocked", "reason": "No database"}',
    'I gave up.\n```json\n{"status": "blocked"}\n```',
    'So {"status": "blocked", "summary": "No database"} it is.',
    '{"status": "blocked", "summary": "No "db" here',
    "Blocked: the key is missing.",
    "**BLOCKED** — no key",
    "## Blocked\r\nThere is no key.",
    "Blocked by a missing key.",
    "I am blocked: the task contradicts a test.",
    "Sorry, I’m still blocked without a key.",
    "I added half.\n\n**Status:** `blocked`",
    "## Status\nBlocked",
    "Hm.</think>Blocked.",
  ],
  partial: ["Partial: one of two", "Partially done.", "Partial implementation of the parser", "Status: partial"],
  done: [
    "Blocked users are now filtered out.",
    "Blocked-list entries expire.",
    "Blocked by default: all origins.",
    "Partial refunds work.",
    "Partial results are now cached.",
    "Partially completed orders are listed.",
    "I was blocked by a typo, and fixed it.",
    'The API now answers {"status": "blocked"} for them.',
    "Done. It prints:\n```yaml\nstatus: blocked\n```",
    '<think>{"status": "blocked", "summary": "?"}</think>Added.',
    "I can't help noticing a typo, so I fixed it too.\nAll tests pass.",
  ],
};

test.each(Object.entries(REPLIES).flatMap(([status, replies]) => replies.map((reply) => [reply, status])))(
  "the reply %j claims %s, with or without a file that says done",
  (reply, status) => {
    expect([finalClaim(undefined, reply).status, finalClaim({ status: "done" }, reply).status]).toEqual([
      status,
      status,
    ]);
  },
);

test("a file stands unless the reply owns up", () => {
  for (const written of [{ status: "blocked", summary: "No key" }, { status: "done", tests_run: 3 }, "is not JSON"])
    expect(finalClaim(written, "All done.")).toBe(written);
});

test.each([
  ["", "model_empty_reply"],
  ["<think>Hm.</think>\n", "model_empty_reply"],
  ["I’m sorry, but I can’t assist with that request.", "model_refused"],
])("the reply %j claims nothing", (reply, code) => {
  expect(finalClaim(undefined, reply).no_claim.code).toBe(code);
  expect(finalClaim({ status: "done" }, reply)).toEqual({ status: "done" });
});

test("a question in an agent's last reply is kept", () => {
  const reply = 'I stopped. {"status": "blocked", "question": "Euros or dollars?"} Thanks.';
  expect(finalClaim(undefined, reply)).toMatchObject({ status: "blocked", question: "Euros or dollars?" });
});
