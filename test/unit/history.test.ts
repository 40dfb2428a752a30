import { describe, expect, test } from "vitest";
import { replay, trailersIn } from "../../dist/kernel/state/history.js";

describe("a commit's trailers", () => {
  const squashed = `Squashed commit of the following:\n\ncommit ${"a".repeat(40)}\nAuthor: A\n\n    Add it\n\n    Forge-Epic: E1\n`;

  test.each([
    ["stand in the last paragraph", "Why.\n\nForge-Epic: E1\nSigned-off-by: A <a@example.com>\n", ["E1"]],
    [
      "stand in any paragraph, as a host's squash leaves them",
      "Forge-Epic: E1\n\n* Next\n\nForge-Epic: E2",
      ["E1", "E2"],
    ],
    ["survive cherry-pick -x", "Forge-Epic: E1\n(cherry picked from commit abc1234)", ["E1"]],
    ["survive merge --squash", squashed, ["E1"]],
    ["lose trailing space", "Forge-Epic: E1  \nSigned-off-by: A", ["E1"]],
    ["are not lines of prose", "It ends with\nForge-Epic: E1", []],
    ["are not quoted", "> Forge-Epic: E1", []],
    ["are not indented examples", "For example:\n\n    Forge-Epic: E1", []],
    ["have the exact key", "Not-Forge-Epic: E1\nForge-Epics: E2", []],
  ])("%s", (_, body, expected) => {
    expect(trailersIn(body, "Forge-Epic")).toEqual(expected);
  });
});

describe("replaying a log", () => {
  /** The commits are named c0-full, c1-full and so on, and a revert names them by a prefix. */
  function after(...entries) {
    const log = entries.map((entry, at) => ({ commit: `c${at}-full`, lands: [], undoes: [], reverts: [], ...entry }));
    const { landed, reverted } = replay("tip", log);
    return [
      ...[...landed].map(([id, { commit }]) => `${id} landed in ${commit.slice(0, 2)}`),
      ...[...reverted].map(([id, commit]) => `${id} reverted in ${commit.slice(0, 2)}`),
    ];
  }
  const lands = (...ids) => ({ lands: ids });
  const reverts = (commit) => ({ reverts: [commit] });

  test.each([
    ["the latest commit that names an epic counts", [lands("A"), lands("A")], ["A landed in c1"]],
    [
      "git revert takes back only that epic",
      [lands("A"), lands("B"), reverts("c0")],
      ["B landed in c1", "A reverted in c2"],
    ],
    [
      "it takes back every epic of a squash",
      [lands("A", "B"), reverts("c0")],
      ["B reverted in c1", "A reverted in c1"],
    ],
    ["Forge's revert names the epic", [lands("A"), { undoes: ["A"] }], ["A reverted in c1"]],
    [
      "and takes back no other epic of that commit",
      [lands("A", "B"), { undoes: ["A"], ...reverts("c0") }],
      ["B landed in c0", "A reverted in c1"],
    ],
    ["a reverted revert lands it again", [lands("A"), reverts("c0"), reverts("c1")], ["A landed in c0"]],
    ["so does one of Forge's", [lands("A"), { undoes: ["A"] }, reverts("c1")], ["A landed in c0"]],
    ["a third revert takes it back", [lands("A"), reverts("c0"), reverts("c1"), reverts("c2")], ["A reverted in c3"]],
    ["an epic can land anew", [lands("A"), reverts("c0"), lands("A")], ["A landed in c2"]],
    ["reverting an earlier landing leaves the later one", [lands("A"), lands("A"), reverts("c0")], ["A landed in c1"]],
    [
      "a reverted merge takes back all that it brought in, and revives nothing",
      [lands("A"), lands("B"), reverts("c1"), { reverts: ["c2", "c1", "c0"] }],
      ["B reverted in c3", "A reverted in c3"],
    ],
    ["reverting anything else changes nothing", [lands("A"), reverts("other"), { undoes: ["B"] }], ["A landed in c0"]],
  ])("%s", (_, entries, expected) => {
    expect(after(...entries)).toEqual(expected);
  });
});
