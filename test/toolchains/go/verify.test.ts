import { expect } from "vitest";
import { Project, SLOW, testWith } from "../../support/project.ts";

const code = (result) => `package m\n\nfunc Two() int { return ${result} }\n`;
const TWO = 'package m\n\nimport "testing"\n\nfunc TestTwo(t *testing.T) {\n\tif Two() != 2 {\n\t\tt.Fail()\n\t}\n}\n';
const files = { "go.mod": "module example.com/m\n\ngo 1.21\n", "m.go": code(2), "m_test.go": TWO };
const verify = (project, options, ...args) => project.verify(["--base", "HEAD", ...args], options);

testWith("go")("results are read behind a script with a build tag, and GOFLAGS doesn't leak in", async () => {
  const project = new Project({
    ...files,
    "m_test.go": `//go:build slow\n\n${TWO}`,
    check: "go version && go test -failfast -tags slow ./...\n",
    ".forgerc.json": { project: { commands: { test: "sh check", lint: "true" } } },
  }).write({ "m.go": code(3) });
  const { findings } = await verify(project, { env: { GOFLAGS: "-run=None" } });
  expect(findings[0]).toMatchObject({ code: "regression", file: "m_test.go", line: 7 });
});

testWith(SLOW, "go")("code that doesn't compile fails the build", async () => {
  const { findings } = await verify(new Project(files).write({ "m.go": code("two") }));
  expect(findings[0]).toMatchObject({ code: "build_fails", evidence: expect.stringContaining("undefined: two") });
});

testWith(SLOW, "go")("a Go that is too old is the machine's fault", async () => {
  const project = new Project(files).write({ "go.mod": "module example.com/m\n\ngo 1.999\n" });
  expect((await verify(project, { env: { GOTOOLCHAIN: "local" } })).verdict).toBe("unknown");
});

testWith(
  SLOW,
  "go",
  "golangci-lint",
)("what golangci-lint newly finds fails, and gofmt's is a note", async () => {
  const project = new Project({
    ...files,
    ".golangci.yml": 'version: "2"\nlinters: {default: none, enable: [ineffassign]}\n',
  });
  const { findings } = await verify(
    project.write({ "m.go": "package m\nfunc Two() int {\nn := 1\nn = 2\nreturn n\n}\n" }),
  );
  expect(findings).toContainEqual(expect.objectContaining({ code: "lint", severity: "fail", file: "m.go", line: 3 }));
  expect(findings).toContainEqual(expect.objectContaining({ code: "format", severity: "note", file: "m.go" }));
});

testWith(
  SLOW,
  "go",
  "bwrap",
)("the proof runs in the sandbox, mutants included", async () => {
  const project = new Project({ ...files, ".forgerc.json": { isolation: "os" } }).write({ "m.go": code("1 + 1") });
  expect(await verify(project, {}, "--mutate")).toMatchObject({
    verdict: "pass",
    tests: { passed: 1 },
    not_checked: [{ what: "the task" }],
  });
});

testWith(SLOW, "go")("a nested module that can't be built stops no other, and breaking one fails", async () => {
  const main = (body) => `package main\n\nfunc main() { ${body} }\n`;
  const project = new Project({
    ...files,
    "stale/go.mod": "module example.com/stale\n\ngo 1.21\n\nrequire example.com/gone v1.0.0\n",
    "stale/main.go": 'package main\n\nimport _ "example.com/gone"\n\nfunc main() {}\n',
    "future/go.mod": "module example.com/future\n\ngo 1.999\n",
    "future/main.go": main(""),
    "tool/go.mod": "module example.com/tool\n\ngo 1.21\n",
    "tool/main.go": main(""),
  });
  const options = { env: { GOPROXY: "off", GOTOOLCHAIN: "local" } };
  const receipt = await verify(project.write({ "m.go": code("1 + 1") }), options);
  expect(receipt).toMatchObject({ verdict: "pass", tests: { passed: 1, failed: 2 } });
  expect(receipt.findings).toContainEqual(expect.objectContaining({ code: "partly_broken" }));
  const edited = await verify(project.write({ "future/main.go": main("absent()") }), options);
  expect([edited.verdict, JSON.stringify(edited.findings)]).toEqual([
    "unknown",
    expect.stringContaining("future doesn't build"),
  ]);
  const added = { "future/main.go": main(""), "m.go": files["m.go"], "sub/sub.go": "package sub\n\nconst One = 1\n" };
  expect((await verify(project.write(added), options)).verdict).toBe("pass");
  const broken = await verify(project.write({ "tool/main.go": main("absent()") }), options);
  expect([broken.verdict, JSON.stringify(broken.findings)]).toEqual(["fail", expect.stringContaining("absent")]);
});

testWith(SLOW, "go")("a pinned linter is built only for a change that it reads", async () => {
  const project = new Project({ ...files, ".golangci.yml": "", ".golangci-lint-version": "2.0.999" });
  // With no proxy, any try to build it shows as a failure.
  const gaps = async (edits) =>
    JSON.stringify((await verify(project.write(edits), { env: { GOPROXY: "off" } })).not_checked);
  expect(await gaps({ "README.md": "Two.\n" })).not.toContain("golangci-lint");
  expect(await gaps({ "m.go": code("1 + 1") })).toContain("golangci-lint could not be installed");
});
