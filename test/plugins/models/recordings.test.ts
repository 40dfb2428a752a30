import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withoutLikelySecrets } from "../../../plugins/models/redact.ts";
import { withModel } from "./harness.ts";

const KEY = `ghp_${"a".repeat(36)}`;
const redact = (data) => JSON.parse(withoutLikelySecrets(data));

test.each([
  ["3\tSTRIPE_KEY=abc\nPORT=80", "3\tSTRIPE_KEY=[redacted]\nPORT=80"],
  ['export DB_PASS="two words"', 'export DB_PASS="[redacted]"'],
  ['{"clientSecret": "abcdefg", "name": "abcdefg"}', '{"clientSecret": "[redacted]", "name": "abcdefg"}'],
  ["password: hunter2hunter\n", "password: [redacted]\n"],
  ["/v1?access_token=abcd1234efg&page=2", "/v1?access_token=[redacted]&page=2"],
  ["Authorization: Basic dXNlcjpwYXNzd29yZA==", "Authorization: Basic [redacted]"],
  ["db://app:pw@localhost:5432/x", "db://app:[redacted]@localhost:5432/x"],
])("a secret that Forge was never given is hidden in %j", (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test("code and paths stay", () => {
  const text = `const token = readToken(); // password: string\nAPI_KEY=$OTHER\n{ key: "subtasks" } ${process.cwd()}`;
  expect(redact(text)).toBe(text);
});

test("a secret is hidden in a field's name, and where a reply repeats what a tool read", () => {
  expect(redact({ [KEY]: 1, result: "API_TOKEN=t0ken-of-theirs", reply: "It is t0ken-of-theirs." })).toEqual({
    "[redacted]": 1,
    result: "API_TOKEN=[redacted]",
    reply: "It is [redacted].",
  });
});

const exchange = (number, role) => ({
  time: new Date(number * 1000).toISOString(),
  model: "m",
  turn: { role, system: "s ".repeat(100), messages: [] },
  reply: { text: "", calls: [] },
  decision: `${number}`,
});

test("recent traffic stays within its limit; a baseline's, and a file of any other name, stay and are replayed", async () => {
  const { forge } = await withModel([], { config: { recordings: { max_mb: 0.02 } } });
  const recordings = await forge.use("recordings");
  const { folder } = recordings;
  recordings.pin("canary-typo", [exchange(0, "replaced")]);
  recordings.pin("canary-typo", [exchange(1, "baseline")]);
  writeFileSync(join(folder, "2030-01-01-0123abcd.jsonl"), `${JSON.stringify(exchange(2, "older"))}\r\n{"cut sh`);
  recordings.keep(Array.from({ length: 500 }, (_, at) => exchange(3 + at, "recent")));

  const recent = readdirSync(folder).filter((name) => name.startsWith("recent-"));
  const bytes = recent.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  expect(bytes).toBeLessThanOrEqual(20_000);
  expect(bytes).toBeGreaterThan(15_000);
  expect(
    recordings
      .read()
      .map(({ turn }) => turn.role)
      .slice(0, 3),
  ).toEqual(["baseline", "older", "recent"]);
  expect(recordings.decisions(4).map(({ decision }) => decision)).toEqual(["1", "500", "501", "502"]);
});

test("a reply outlives a recording that can't be written", async () => {
  const files = { ".forge/recordings": "a file, where the folder should be" };
  const { models, context, events, root } = await withModel("Yes", {
    files,
    config: { features: { record_llm: true } },
  });
  expect(await models.ask({ role: "judge", prompt: "Well?" }, context)).toBe("Yes");
  expect(events("recording_failed")).toHaveLength(1);
  expect(readFileSync(join(root, ".forge/recordings"), "utf8")).toBe(files[".forge/recordings"]);
});
