import { chmodSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Repository } from "forge-agent";
import { expect, test } from "vitest";
import { readBacklog } from "#config";
import { readHistory } from "#kernel";
import { appendEpics, excerptEvidence, sanitizeLine, shorten, showInvisibleCharacters } from "#shared";
import { Project } from "../support/project.ts";

const BACKLOG = "studio/backlog.yaml";
const append = (project) => appendEpics(join(project.root, BACKLOG), [{ id: "08", title: "true", priority: 2 }]);

test("adding an epic keeps the ids that look like numbers, the comments, the line endings and the mode", async () => {
  const old = `# Ours\r\nepics:\r\n${["007", "1.1", "1.10", "1e3"].map((id) => `  - id: ${id}\r\n    title: T\r\n`).join("")}`;
  const project = new Project({ [BACKLOG]: old });
  chmodSync(join(project.root, BACKLOG), 0o600);
  await append(project);
  expect(project.read(BACKLOG)).toBe(`${old}  - id: "08"\r\n    title: "true"\r\n    priority: 2\r\n`);
  expect(statSync(join(project.root, BACKLOG)).mode & 0o777).toBe(0o600);
});

test.each(["", "# Nothing yet\n", "\uFEFFepics:\n", "epics: []\n"])("an epic can be added to %j", async (text) => {
  const project = new Project({ [BACKLOG]: text });
  await append(project);
  expect(readBacklog(project.root)).toMatchObject([{ id: "08", title: "true" }]);
});

test.each([
  ["epics:\n  id: A\n  title: No dash\n", /backlog.yaml:1: epics must be a list/],
  ["epics: [\n", /backlog.yaml:\d: .*Correct the syntax/],
  ["epics:\n  - id: '08'\n    title: Taken\n", /duplicate id "08"/],
])("the backlog %j is refused, and left as it was", async (text, fault) => {
  const project = new Project({ [BACKLOG]: text });
  await expect(append(project)).rejects.toThrow(fault);
  expect([project.read(BACKLOG), readdirSync(join(project.root, "studio"))]).toEqual([text, ["backlog.yaml"]]);
});

test("landings are followed as history grows, and where it is rewound", async () => {
  const project = new Project();
  const repository = await Repository.open(project.root);
  const tips = ["Forge-Epic: A", "Forge-Epic: B", "Forge-Revert: A"].map((line) => project.commit({}, `T\n\n${line}`));
  const seen = [];
  for (const tip of [...tips, tips[0]]) seen.push([...(await readHistory(repository, tip)).landed.keys()].join(""));
  expect(seen).toEqual(["A", "AB", "B", "A"]);
});

test("text is cut, joined and spelled out with nothing broken or hidden", () => {
  expect([shorten("abcd", 4), shorten("abcde", 4), shorten("ab😀c", 4)]).toEqual(["abcd", "abc…", "ab…"]);
  expect(sanitizeLine(" a  b \r\n\n \x1b[2Jc\n")).toBe("a  b c");
  expect(showInvisibleCharacters("\x1b]0;a()\x07\u202e\r\n")).toBe("<U+001B>]0;a()<U+0007><U+202E><U+000D>\n");
  for (const code of ["2028", "2029", "0085", "00A0", "00AD", "200B", "2800", "3164", "FE0F", "FEFF", "E0041"])
    expect(showInvisibleCharacters(`é\t${String.fromCodePoint(Number.parseInt(code, 16))} 漢👍`)).toBe(
      `é\t<U+${code}> 漢👍`,
    );
});

test("an excerpt shows an installer's error, not the warnings before it", () => {
  const output = `${"npm warn EBADENGINE old\n".repeat(9)}npm error 404 Not Found\n${"npm error more\n".repeat(5)}`;
  expect(excerptEvidence(output).split("\n")[0]).toBe("npm error 404 Not Found");
});
