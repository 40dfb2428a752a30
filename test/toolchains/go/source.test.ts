import { parse } from "forge-agent/kit";
import { expect, test } from "vitest";
import { splice } from "#kit";
import dialect from "../../../toolchains/go/dialect.ts";
import { affectsPackage } from "../../../toolchains/go/original-tests.ts";
import { caches, readModules } from "../../../toolchains/go/project.ts";
import { renamedSubtests } from "../../../toolchains/go/subtests.ts";
import { tempFolder } from "../../support/project.ts";

const file = (body, top = "") => `package p\n\n${top}\nfunc TestA(t *testing.T) {\n${body}\n}\n`;
const TESTIFY = 'import "github.com/stretchr/testify/assert"';

function wired(body, top) {
  const text = file(body, top);
  const root = parse("a_test.go", text);
  const [first] = dialect.expectations(dialect.tests(root, "a_test.go")[0], root);
  return first && splice(text, [first]);
}

test.each([
  ['if F("é") != 5 { t.Fail() }', "!= 42"],
  ["if !F() { t.Fatal() }", "!(!F())"],
  [
    "rows := []int{1}\nfor _, n := range rows {\nt.Run(name, func(s *testing.T) { if F(n) { s.Error() } })\n}",
    "!(F(n))",
  ],
  ['assertEqual(t, F(), "a")', '"a~wrong~"'],
  ["assert.Equal(t, want, F())", '[]interface{}{want, "~wrong~"}', TESTIFY],
])("the tripwire makes %j wrong", (body, wrong, top) => expect(wired(body, top)).toContain(wrong));

test.each([
  "for _, n := range load() { if F(n) != 5 { t.Fail() } }",
  "rows := []int{}\nfor _, n := range rows { if F(n) != 5 { t.Fail() } }",
  "if G() { return }\nif F() != 5 { t.Fail() }",
  "if F() != 5 { t.Log() }",
  "if F() != 5 { if G() { t.Fail() } }",
  "each(func() { if F() != 5 { t.Fail() } })",
  "t.Run(name, func(t *testing.T) {\nt.Skip()\nif F() != 5 { t.Fail() }\n})",
  "assertEqual(fake, F(), 5)",
])("the tripwire leaves %j, which may rightly pass", (body) => expect(wired(body)).toBeUndefined());

test.each([
  [file("x := 1\nx = 2", "func helper() {}"), false],
  [file("", "func helper() {}\nfunc fresh() {}"), false],
  [file("", "func helper() { return }"), true],
  [file("", "func helper() {}\nfunc init() {}"), true],
  [file("Limit = 2", "func helper() {}"), true],
  [file('os.Setenv("A", "b")', "func helper() {}"), true],
  [file('t.Setenv("A", "b")', "func helper() {}"), false],
])("whether %j reaches the package's other tests: %s", (after, reaches) => {
  expect(affectsPackage({ path: "a_test.go", before: file("", "func helper() {}"), after })).toBe(reaches);
});

test.each([
  ['rows := []row{{name: "old one", in: 1}}', 'rows := []row{{name: "new one", in: 1}}', true],
  ['rows := map[string]row{"old one": {1, 2}}', 'rows := map[string]row{"new one": {1, 2}}', true],
  ['t.Run("old one", func(t *testing.T) { F(1) })', 't.Run("new one", func(t *testing.T) { F(1) })', true],
  ['rows := []row{{name: "old one", in: 1}}', 'rows := []row{{name: "new one", in: 2}}', false],
])("whether %j to %j only relabels a subtest: %s", (before, after, isSame) => {
  const change = { files: [{ path: "a_test.go", before: file(before), after: file(after) }] };
  const [gone, added] = ["old_one", "new_one"].map((name) => ({ id: `m/p.TestA/${name}`, file: "a_test.go" }));
  expect(renamedSubtests(change, [gone], [added])).toEqual(isSame ? { [gone.id]: added.id } : {});
});

test("mutants break operators and literals", () => {
  const root = parse("a.go", "package p\nfunc F(n int) bool { n += 2; return n < 9 }");
  expect(dialect.mutations(root).map(({ text }) => text)).toEqual(["-=", ">=", "3", "10"]);
});

test("modules come from go.mod and go.work, with CRLF and comments", async () => {
  const files = {
    "go.work": "go 1.21\r\nuse (\r\n\t./a // first\r\n\t./test/e2e\r\n)\r\n",
    "a/go.mod": 'module "m/a"\r\nrequire (\r\n\tx v1.0.0\r\n)\r\n',
    "b/go.mod": "module m/b\n",
    "test/e2e/go.mod": "module m/e2e\n",
    "a/testdata/go.mod": "module no\n",
  };
  const read = (path) => files[path] ?? null;
  const tree = { paths: Object.keys(files), has: (path) => path in files, read, readAll: (paths) => paths.map(read) };
  expect(await readModules(tree)).toEqual([
    { folder: "a", path: "m/a", downloads: true, isNested: false, env: {} },
    { folder: "b", path: "m/b", downloads: false, isNested: true, env: { GOWORK: "off" } },
    { folder: "test/e2e", path: "m/e2e", downloads: false, isNested: false, env: {} },
  ]);
});

test("the sandbox may write Go's caches, and not its programs", () => {
  expect(caches({ HOME: tempFolder(), GOPATH: "/go", GOCACHE: "/built" })).toEqual([
    "/built",
    "/go/pkg/mod",
    "/go/pkg/sumdb",
  ]);
});
