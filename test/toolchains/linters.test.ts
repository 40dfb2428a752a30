import { expect, test } from "vitest";
import { readPinnedVersion, readPreCommit } from "#kit";
import { Project } from "../support/project.ts";
import { forgeOn } from "../support/session.ts";

async function open(files) {
  const { forge } = await forgeOn(new Project(files));
  const [project] = await forge.listProjects({ commit: "HEAD", signal: new AbortController().signal });
  return project;
}
const python = (text) => ({ "pyproject.toml": `[project]\nname = "m"\n${text}`, "m.py": "" });
const node = (manifest, more = {}) => ({ "package.json": manifest, "m.js": "", ...more });
const hook = (id) => ({ ".pre-commit-config.yaml": { repos: [{ repo: "local", hooks: [{ id }] }] } });

test.each([
  [python(""), ""],
  [python('[dependency-groups]\nlint = ["black"]\n[tool.isort]\nprofile = "black"'), "isort, black"],
  [{ ...python("[tool.black]\n[tool.isort]\n[tool.ruff]"), ...hook("ruff-format") }, "ruff, ruff format"],
  [{ ...python("[tool.ruff]"), Makefile: "check:\n\truff format --check ." }, "ruff, ruff format"],
  [{ ...python("[tool.ruff]"), Makefile: "# ruff format" }, "ruff, ruff format?"],
  [{ ...python("[tool.mypy]"), "setup.cfg": "[flake8]\nmax-line-length = 99" }, "flake8, mypy"],
  [{ "api/pyproject.toml": '[project]\nname = "m"', "api/m.py": "", ...hook("black") }, "black"],
  [node({ devDependencies: { prettier: "3" } }), "prettier?, prettier?"],
  [node({}, { ".eslintrc.json": {} }), "eslint"],
  [node({}, { "biome.json": { formatter: { enabled: false } }, ".prettierrc": "" }), "biome, prettier, prettier?"],
  [{ "go.mod": "module m\nrequire mvdan.cc/gofumpt v0.7.0 // indirect\n" }, "gofmt"],
  [{ "go.mod": "module m\n", ".golangci.yml": "formatters: {}" }, "golangci-lint, gofmt, golangci-lint"],
  [{ "Cargo.toml": "[lints.clippy]\nall = 'deny'" }, "clippy, rustfmt"],
  [{ "build.gradle": "plugins { id 'io.spring.javaformat' }" }, "spring-javaformat"],
])("the tools of %j are: %s", async (files, expected) => {
  const project = await open(files);
  const linters = await project.toolchain.linters(project);
  expect(linters.map(({ name, unconfirmed }) => (unconfirmed ? `${name}?` : name)).join(", ")).toBe(expected);
});

test.each([
  [{ ".tool-versions": "golang 1.22\ngolangci-lint 1.59.1\n" }, "1.59.1"],
  [{ "mise.toml": '[tools]\n"aqua:golangci/golangci-lint" = "v2.1"\n' }, "2.1"],
  [{ Makefile: "GOLANGCI_LINT_VERSION ?= v2.3.0\n" }, "2.3.0"],
  [{ ".github/workflows/a.yml": "- run: go install x/cmd/golangci-lint@v2.4.0\n" }, "2.4.0"],
  [{ ".github/workflows/a.yml": "- uses: golangci/golangci-lint-action@v8\n# golangci-lint@v1\n" }, undefined],
])("%j pins %s", async (files, version) => {
  expect(await readPinnedVersion(await open({ "go.mod": "module m\n", ...files }), "golangci-lint")).toBe(version);
});

test("a pre-commit file is read with its frozen releases and Python's patterns", async () => {
  const config = `\ufeffexclude: |
  (?x)^(
    api/gen/|  # generated
    api/old\\.py
  )
repos:
  - repo: https://example.com/black
    rev: 24.10
    hooks: [{id: black, args: [--check, -l, 100]}, {id: slow, stages: [manual]}]
  - repo: https://example.com/ruff
    rev: c60c980e  # frozen: v0.15.9
    hooks: [{id: ruff, files: "^(a*)*b"}]
`.replaceAll("\n", "\r\n");
  const files = { "api/setup.py": "", "api/m.py": "", ".pre-commit-config.yaml": config };
  const hooks = await readPreCommit(await open(files));
  expect(hooks).toMatchObject([
    { id: "black", version: "24.10", args: ["-l", "100"] },
    { id: "ruff", version: "0.15.9" },
  ]);
  expect(hooks[0].select(["gen/a.py", "old.py", "m.py"])).toEqual(["m.py"]);
});
