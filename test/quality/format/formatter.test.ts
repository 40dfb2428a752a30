import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWith, Project, SLOW, testWith } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

/** Formats `edits` as a worker's change to `files`, and gives the files that the formatter then differs in. */
async function format(files, edits, config = {}) {
  const project = files instanceof Project ? files : new Project(files);
  const base = project.git("rev-parse", "HEAD");
  const tree = project.git("rev-parse", `${project.commit(edits)}^{tree}`);
  project.git("reset", "-q", "--hard", base);
  const { forge } = await forgeOn(project, { isolation: "none", ...config });
  const warnings = [];
  const emit = ({ type, notice }) => type === "format_failed" && warnings.push(notice);
  const formatted = await (await forge.use("formatter"))({ base, tree, emit, signal: new AbortController().signal });
  const paths = project.git("diff", "--name-only", tree, formatted).split("\n").filter(Boolean);
  const texts = paths.map((path) => [path, `${project.git("show", `${formatted}:${path}`)}\n`]);
  return { ...Object.fromEntries(texts), ...(warnings.length > 0 && { warnings }) };
}

const GO = {
  "go.mod": "module m\n\ngo 1.21\n",
  "old.go": "package m\n\nfunc Old() int {return 1}\n",
  "untouched.go": "package m\n\nfunc Untouched() int {return 1}\n",
};

testWith("go")("gofmt formats the worker's lines, and nothing else", async () => {
  const edits = {
    "old.go": `${GO["old.go"]}\nfunc New() int {return 2}\n`,
    "-new file.go": "package m\nvar  A=1 // \ufffd\n",
    "broken.go": "package m\nfunc  (\n",
    "latin.go": Buffer.from("package m\nvar  B=1 // \xe9\n", "latin1"),
    "testdata/in.go": "package  m\n",
  };
  expect(await format(GO, edits)).toEqual({
    "old.go": `${GO["old.go"]}\nfunc New() int { return 2 }\n`,
    "-new file.go": "package m\n\nvar A = 1 // \ufffd\n",
  });
});

testWith("go")("a project that the worker starts is formatted, and no link is written through", async () => {
  expect(await format({}, { "go.mod": GO["go.mod"], "a.go": "package  m\n" })).toEqual({ "a.go": "package m\n" });

  const [project, outside] = [new Project(GO), new Project()];
  symlinkSync(outside.root, join(project.root, "lib"));
  project.commit();
  project.git("rm", "-q", "lib");
  expect(await format(project, { "lib/a.go": "package  lib\n" })).toEqual({ "lib/a.go": "package lib\n" });
  expect(outside.has("a.go")).toBe(false);
});

const RUST = {
  "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
  "rustfmt.toml": "tab_spaces = 2\n",
  "src/lib.rs": "mod ugly;\n",
  "src/ugly.rs": "fn  ugly( ) { }\n",
};
const lib = (indent) => `mod ugly;\npub async fn one() -> u8 {\n${indent}1\n}\n`;

testWith("cargo", "rustfmt")("rustfmt follows the base's settings, unless the task is to change them", async () => {
  const sloppy = { "src/lib.rs": "mod ugly;\npub async fn one()->u8{1}\n" };
  const off = { "rustfmt.toml": "disable_all_formatting = true\n" };
  expect(await format(RUST, { ...sloppy, ...off })).toEqual({ "src/lib.rs": lib("  ") });
  expect(await format(RUST, { "rustfmt.toml": "hard_tabs = true\n", "src/lib.rs": lib("\t") })).toEqual({});
});

testWith("python3", "ruff")("ruff formats and sorts imports where the project's code shows that it does", async () => {
  const settings = { "pyproject.toml": '[project]\nname = "m"\n[tool.ruff.lint]\nselect = ["I"]\n' };
  const edits = { "b.py": "import sys\nimport os\n\nx=[os,sys]\n" };
  const sorted = "import os\nimport sys\n\n";
  expect(await format({ ...settings, "a.py": "x = 1\n" }, edits)).toEqual({ "b.py": `${sorted}x = [os, sys]\n` });
  expect(await format({ ...settings, "a.py": "x=1\n" }, edits)).toEqual({ "b.py": `${sorted}x=[os,sys]\n` });
  expect(await format({ "setup.py": "", "a.py": "x = 1\n" }, edits)).toEqual({});
});

testWith(
  "cmake",
  "cc",
  "clang-format",
)("clang-format runs under a .clang-format only", async () => {
  const files = { "CMakeLists.txt": "project(m C)\n", "src/.clang-format": "BasedOnStyle: LLVM\n", "src/a.c": "" };
  expect(await format(files, { "src/b.c": "int  b=1;\n", "c.c": "int  c=1;\n" })).toEqual({
    "src/b.c": "int b = 1;\n",
  });
});

test.each([
  ["rewrites files", "sed -i 's/  */ /g' *.cfg; exit 1", { "b.cfg": "b = 2\n" }],
  ["only checks", "! grep -l '  ' *.cfg", {}],
  ["dies as it writes", "echo b | tee *.cfg; exit 1", {}],
  ["empties a file", ": | tee *.cfg", {}],
  ["hangs", ": | tee *.cfg; sleep 60", { warnings: [expect.stringContaining("ran out of time")] }],
])("a format command that %s loses no work", async (_, command, expected) => {
  const config = { project: { commands: { test: "true", format: command } }, timeouts: { test: 3 } };
  expect(await format({ "a.cfg": "a  =  1\n" }, { "b.cfg": "b  =  2\n" }, config)).toEqual(expected);
});

test("the attempt holds the formatted files", async () => {
  const commands = { test: "sh run-tests.sh", format: "sed -i 's/  */ /g' *.cfg" };
  const worker = `${adds("a")}; echo 'b  =  2' > b.cfg`;
  const project = tinyProject({ worker, config: { project: { commands } }, files: { "a.cfg": "a  =  1\n" } });
  const { outcome, of } = await project.run();
  expect(outcome.kind, outcome.message).toBe("done");
  expect(of("attempt_started")).toHaveLength(1);
  expect([project.read("a.cfg"), project.read("b.cfg")]).toEqual(["a  =  1\n", "b = 2\n"]);
});

describeWith(SLOW)("formatters and linters from a registry", () => {
  const hooks = (...repos) => ({ ".pre-commit-config.yaml": { repos } });
  const versionsIn = async (files, command) => {
    const project = new Project(files);
    const { forge } = await forgeOn(project, { isolation: "none" });
    const [one] = await forge.listProjects({ commit: "HEAD", signal: new AbortController().signal });
    return one.withLinters(async (workspace, warnings) => [...warnings, (await workspace.run(command)).output].join());
  };

  testWith("python3")("black and isort run as pre-commit would run them", async () => {
    const files = {
      "setup.py": "",
      ...hooks(
        {
          repo: "https://github.com/psf/black",
          rev: "24.10.0",
          hooks: [{ id: "black", args: ["-S"], exclude: "^gen/" }],
        },
        { repo: "https://github.com/PyCQA/isort", rev: "5.13.2", hooks: [{ id: "isort" }] },
      ),
    };
    expect(await format(files, { "a.py": "import sys,os\nx='a'\n", "gen/b.py": "x=1\n" })).toEqual({
      "a.py": "import os\nimport sys\n\nx = 'a'\n",
    });
  });

  testWith("python3")("pinned linters are installed, and judge the change", async () => {
    const files = {
      "pyproject.toml": `[project]\nname = "m"\n[dependency-groups]\ntest = []\nlint = ["ruff", "mypy==1.13.0"]\n[tool.ruff]\n[tool.mypy]\n`,
      "uv.lock": '[[package]]\nname = "ruff"\nversion = "0.6.9"\n',
      "m.py": "x = 1\n",
    };
    expect(await versionsIn(files, "ruff --version; mypy --version")).toMatch(/^ruff 0.6.9\nmypy 1.13.0/);
    const { findings } = await new Project(files)
      .write({ "m.py": 'import os\n\nx: int = ""\n' })
      .verify(["--base", "HEAD"]);
    const failures = findings.filter(({ severity }) => severity === "fail").map(({ code }) => code);
    expect(failures).toEqual(["lint", "types"]);
    const absent = { ...files, "uv.lock": files["uv.lock"].replace("0.6.9", "0.0.0.1") };
    expect(await versionsIn(absent, "true")).toContain("ruff could not be installed");
  });

  testWith("npm")("prettier and biome run at their pinned versions", async () => {
    const edits = { "b.js": "let  b='x'\n", "b.md": "* b\n", "b.json": '{"b":1}' };
    const common = { "a.js": "", "a.md": "* a\n", "a.json": '{ "a": 1 }\n' };
    const prettier = {
      repo: "https://github.com/pre-commit/mirrors-prettier",
      rev: "v3.1.0",
      hooks: [{ id: "prettier" }],
    };
    expect(
      await format({ ...common, "package.json": { prettier: { semi: false } }, ...hooks(prettier) }, edits),
    ).toEqual({
      "b.js": 'let b = "x"\n',
      "b.json": '{ "b": 1 }\n',
    });
    const biome = { "package.json": { devDependencies: { "@biomejs/biome": "1.9.4" } }, "biome.json": "{}\n" };
    expect(await format({ "a.js": "", ...biome }, { "b.js": edits["b.js"] })).toEqual({ "b.js": 'let b = "x";\n' });
  });

  testWith(
    "cmake",
    "cc",
    "python3",
  )("clang-format is installed at the version that CI names", async () => {
    const files = {
      "CMakeLists.txt": "project(m C)\n",
      ".clang-format": "",
      "a.c": "",
      Makefile: "f:\n\tclang-format-18 a.c",
    };
    expect(await versionsIn(files, "clang-format --version")).toMatch(/^clang-format version 18\./);
  });

  testWith("go")("a Go formatter is installed at the version that the Makefile names", async () => {
    const files = { ...GO, Makefile: "fmt:\n\tgo run mvdan.cc/gofumpt@v0.9.1 -w .\n" };
    expect(await format(files, { "a.go": "package m\n\nvar A = 0644\n" })).toEqual({
      "a.go": "package m\n\nvar A = 0o644\n",
    });
  });

  testWith("mvn")("Spotless formats only the worker's files", async () => {
    const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>m</groupId><artifactId>m</artifactId><version>1</version>
<build><plugins><plugin><groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId>
<version>2.43.0</version><configuration><java><googleJavaFormat/></java></configuration></plugin></plugins></build></project>`;
    const files = { "pom.xml": pom, "src/main/java/A.java": "class  A{}\n" };
    expect(await format(files, { "src/main/java/B.java": "class  B{int b;}\n" })).toEqual({
      "src/main/java/B.java": "class B {\n  int b;\n}\n",
    });
  });
});
