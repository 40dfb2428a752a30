import { expect, test } from "vitest";
import { boardLines } from "../../studio/tui/board-lines.ts";
import { ensureFirstCommit, readFolderState } from "../../studio/tui/chat/folder-state.ts";
import { Proposal, proposalToEpic } from "../../studio/tui/chat/proposal.ts";
import { applyKey, EMPTY_DRAFT } from "../../studio/tui/line-editor.ts";
import { NO_RUN, reduceRun, totalAcrossRuns } from "../../studio/tui/run-view.ts";
import { wrapText } from "../../studio/tui/wrap.ts";
import { Project } from "../support/project.ts";

const time = "2030-01-01T00:00:00.000Z";
const after = (...events) => events.map((event) => ({ time, epic: "E", ...event })).reduce(reduceRun, NO_RUN);
const starts = (subtask) => ({ type: "attempt_started", subtask, attempt: { id: subtask, role: "worker", number: 1 } });
const frame = { columns: 80, rows: 20, now: Date.parse(time) + 65_000 };

test("each worker shows its own latest tool call, as text", () => {
  const call = { type: "tool_call", subtask: "b", name: "bash", summary: "ls\n\x1b[2J-l" };
  const lines = boardLines({ run: after(starts("a"), starts("b"), call), epics: [], log: [] }, frame);
  expect(lines).toContain("  E/a  worker #1  1:05  working");
  expect(lines).toContain("  E/b  worker #1  1:05  bash ls -l");
});

test("a worker goes with its attempt, its epic or its run", () => {
  for (const end of [{ type: "attempt_finished", id: "a" }, { type: "epic_outcome" }, { type: "run_started" }])
    expect(after(starts("a"), end).workers).toEqual({});
});

test("the cost is the run's own, without what a subscription paid", () => {
  const calls = [{ usd: 1 }, { usd: 2, estimate: true }, { usd: null }].map((call) => ({
    type: "model_call",
    ...call,
  }));
  const run = after(...calls, { type: "run_started" }, ...calls);
  expect(run).toMatchObject({ usd: 1, unpriced: 1 });
  expect(totalAcrossRuns(run)).toEqual({ usd: 2, unpriced: 2, estimated: 0, falseClaims: 0 });
});

test("a crowded board fits, and keeps the chosen approval and the running epic in sight", () => {
  const many = (name, fields) => Array.from({ length: 50 }, (_, n) => ({ id: name + n, title: "T", ...fields }));
  const epics = [
    ...many("old", { state: "done", kind: "done" }),
    ...many("held", { state: "escalated", kind: "escalated", commit: "c" }),
    { id: "now", title: "T", state: "running", stage: "prove" },
  ];
  const lines = boardLines({ run: NO_RUN, epics, log: Array(99).fill("x") }, { ...frame, chosen: "held30" });
  expect(lines).toHaveLength(20);
  expect(lines.join("\n")).toMatch(/› held30.*now +▶ prove/s);
});

test("folding loses nothing", () => {
  expect(wrapText("abcde\n漢字漢", 4)).toEqual(["abcd", "e", "漢字", "漢"]);
  expect(wrapText("one two three", 9)).toEqual(["one two ", "three"]);
});

test.each([
  ["fast typing", "hi\r", {}, { before: "hi", entered: true }],
  ["a paste of lines", "a\r\nb\r\n", {}, { before: "a\nb\n", entered: false }],
  ["backspaces in a burst", "ab👍🏽\x7f\x7fc", {}, { before: "ac" }],
  ["a control key", "x", { ctrl: true }, EMPTY_DRAFT],
])("the line editor takes %s", (_, input, key, expected) => {
  expect(applyKey(EMPTY_DRAFT, input, key)).toMatchObject(expected);
});

test("only a new project of up to three files skips the planner", () => {
  const subtasks = (files, isNew) =>
    proposalToEpic(Proposal.parse({ title: "Game", files }), isNew, []).subtasks.length;
  expect([subtasks([..."abc"], true), subtasks([..."abcd"], true), subtasks(["a"], false)]).toEqual([1, 0, 0]);
});

test("the first commit leaves out what the user has staged", async () => {
  const project = new Project({ "secret.txt": "mine" });
  project.git("update-ref", "-d", "HEAD");
  await ensureFirstCommit(await readFolderState(project.root));
  expect(project.git("ls-tree", "HEAD")).toBe("");
  expect(project.git("status", "--porcelain")).toBe("A  secret.txt");
});
