import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tinyProject } from "../../support/tiny.ts";
import { table, ts } from "./table.ts";

const BINARY = "\0\x01\x02".repeat(50);
const LONG = "export const a = 1;\n".repeat(110_000);

table("unreadable-files", {
  valid: {
    "binary assets and fixtures": [{ "font.woff": BINARY, "tests/fixtures/a.bin": BINARY, "a.png": BINARY }],
    "a binary asset of a few megabytes": [{ "sound.wav": BINARY.repeat(20_000) }],
    "a large fixture": [{ "tests/fixtures/rows.csv": LONG }],
    "a large file that only moved": [{ "a.bin": null, "b.bin": LONG.repeat(5) }, { "a.bin": LONG.repeat(5) }],
    "a large file that goes": [{ "src/a.ts": null }, { "src/a.ts": LONG }],
  },
  finds: {
    "review unreadable_source": {
      "a NUL byte": [ts("// \0\nexport const answer = 42;")],
      "a NUL byte far down": [ts(`${LONG.slice(0, 20_000)}// \0`)],
      "a test with many": [{ "test/a.test.ts": `// ${BINARY}` }],
      "a script that turned binary": [{ "app.rb": `# ${BINARY}` }, { "app.rb": "puts 1\n" }],
      "source over 2 MB": [{ "src/a.ts": LONG }],
      "source over 2 MB with no grammar": [{ "app.rb": LONG }],
    },
    "review large_file": { "a core dump": [{ core: BINARY.repeat(70_000) }] },
  },
});

test("a file over the limit is refused by name, before any test runs", async () => {
  const project = tinyProject().write({ "tests/more.sh": "true\n", "debug.log": "text\n" });
  truncateSync(join(project.root, "debug.log"), 101_000_000);
  const { code, findings, parts } = await project.verify();
  expect([code, parts]).toEqual([1, []]);
  expect(findings).toMatchObject([
    { code: "file_too_large", file: "debug.log", message: expect.stringContaining("debug.log has 101 MB") },
  ]);
});

test("a file that shrinks to a readable size is checked, and a generated one is listed as not checked", async () => {
  const project = tinyProject({ files: { "data.txt": LONG }, config: { project: { generated: ["gen/**"] } } });
  project.write({ "data.txt": "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "gen/api.ts": LONG });
  const { codes, not_checked } = await project.verify();
  expect(codes).toEqual(["conflict_marker"]);
  expect(not_checked).toContainEqual({ what: "static checks of gen/api.ts", why: "it is over 2 MB" });
});

test.each([
  ["an error with no message", "export default () => { throw new Error(); };", false],
  ["an empty text", 'export const each = () => { throw ""; };', true],
  ["findings in the wrong shape", 'export const each = () => [{ code: "x", severity: "fail", message: "x" }];', true],
])("a check that answers with %s gives no pass", async (_, module, perFile) => {
  const plugin = `export default { name: "p", apiVersion: 1, apply: (forge) =>
    forge.addCheck({ name: "c", perFile: ${perFile}, module: new URL("./c.mjs", import.meta.url).href }) };`;
  const project = tinyProject({ files: { "p.mjs": plugin, "c.mjs": module }, config: { plugins: ["./p.mjs"] } });
  expect(await project.write({ "a.txt": "a\n" }).verify()).toMatchObject({ code: 4, codes: ["check_crashed"] });
});
