import { expect, test } from "vitest";
import { formatEvent } from "../../dist/studio/cli/format-event.js";

const unread = (why) => [{ what: "review", why }];

test.each([
  [[], [], "no objections"],
  [[{ severity: "fail" }], [], "1 objection"],
  [[], unread("no model reviewed this change"), "no model reviewed it"],
  [[], unread("no model read 9 characters in the middle of the diff"), "no objections to the part that was read"],
  [[{ code: "review_unreadable", severity: "note" }], unread("no model reviewed this change"), "could not be read"],
])("a review is told as it went: %#", (findings, not_checked, told) => {
  expect(formatEvent({ type: "review_finished", epic: "E", findings, not_checked })).toContain(told);
});
