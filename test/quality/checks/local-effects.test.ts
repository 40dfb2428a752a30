import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";

/** The files that are held for a person when `change` is committed on the project. */
async function held(project, change) {
  const { forge } = await forgeOn(project);
  const base = project.git("rev-parse", "HEAD");
  project.write(change).git("add", "--force", "--", ...Object.keys(change));
  const head = project.commit();
  project.git("reset", "-q", "--hard", base);
  const { findings } = await forge.prove({ base, head, isolation: "none", signal: new AbortController().signal });
  expect(findings.filter(({ code }) => code === "check_crashed")).toEqual([]);
  return findings
    .filter(({ check, severity }) => check === "local-effects" && severity === "review")
    .map(({ file }) => file)
    .sort();
}
const edits = (paths) => Object.fromEntries(paths.map((path) => [path, "# changed\n"]));

test("settings that work by being there are held, and their look-alikes are not", async () => {
  const active = [
    ".claude/settings.json",
    ".env",
    ".envrc",
    ".husky/pre-commit",
    ".mcp.json",
    ".npmrc",
    ".pre-commit-config.yaml",
    ".vscode/tasks.json",
    "AGENTS.md",
    "api/.ENV.local",
    "lefthook.yml",
  ];
  const inert = [".editorconfig", ".env.example", "docs/agents.md", "src/hooks/use-x.txt", "tests/fixtures/app/.env"];
  expect(await held(new Project(), edits([...active, ...inert]))).toEqual(active);
});

test("the configured hook folder is held, and every script that its hooks reach", async () => {
  const project = new Project({
    "tools/git/pre-commit": `#!/bin/sh
. "$(dirname "$0")/../lib/common"
"$ROOT/bin/check it.sh" && npm run -s lint > out/log && make spell && eslint src/main.js
[ -x local/extra.sh ] && local/extra.sh
for part in checks.d/*; do $part; done
cd py && python3 -m guard`,
    "tools/lib/common": "true\n",
    "bin/check it.sh": "true\n",
    "package.json": { scripts: { lint: "node --no-warnings lint/run.mjs", start: "node src/main.js" } },
    "lint/run.mjs": 'import "./rules";\n',
    "lint/rules/index.js": "",
    Makefile: "serve:\n\t./serve.sh\nspell: words\n\ttrue\nwords:\n\t@./words.sh\n",
    "serve.sh": "",
    "words.sh": "",
    "src/main.js": 'import "./app.js";\n',
    "src/app.js": "",
    "py/guard.py": "from helpers.paths import root\n",
    "py/helpers/paths.py": "",
  });
  project.git("config", "core.hooksPath", "tools/git");
  const reached = [
    "bin/check it.sh",
    "checks.d/new.sh",
    "lint/rules/index.js",
    "local/extra.sh",
    "py/helpers/paths.py",
    "tools/git/post-merge",
    "tools/lib/common",
    "words.sh",
  ];
  const withScripts = (scripts) => ({
    "package.json": { scripts: { lint: "node --no-warnings lint/run.mjs", ...scripts } },
  });
  const others = { ...edits(["serve.sh", "src/app.js", "out/log"]), ...withScripts({ start: "true" }) };
  expect(await held(project, { ...edits(reached), ...others })).toEqual(reached);
  expect(await held(project, withScripts({ prelint: "true" }))).toEqual(["package.json"]);
});

test("the tests that a hook runs are ordinary work, and so is the code that they import", async () => {
  const project = new Project({
    ".husky/pre-commit": "npm test\n",
    "package.json": { scripts: { test: "node --test test/one.test.js && sh test/more.sh" } },
    "test/one.test.js": 'import "../src/one.js";\n',
    ...edits(["src/one.js", "test/more.sh"]),
  });
  const change = { "src/one.js": "", "test/one.test.js": 'import "../src/one.js";\n\n', "test/more.sh": "" };
  expect(await held(project, change)).toEqual(["test/more.sh"]);
});

test("a permitted command runs only when asked for, but a hook runs by itself, and so does the task that it names", async () => {
  const project = new Project({
    ".claude/settings.json": {
      permissions: { allow: ["Bash(sh app.sh)"] },
      hooks: { Stop: [{ command: "sh stop.sh" }] },
    },
    "mise.toml": '[hooks]\nenter = "sh enter.sh; mise run serve"\n[tasks]\nserve = "sh serve.sh"\n',
    ...edits(["app.sh", "stop.sh", "enter.sh", "serve.sh"]),
  });
  const change = { "app.sh": "", "stop.sh": "", "enter.sh": "", "serve.sh": "" };
  expect(await held(project, change)).toEqual(["enter.sh", "serve.sh", "stop.sh"]);
});

test("install scripts are held, with the programs that they start, but not the source that they build", async () => {
  const scripts = { prepare: "npm run build", build: "bundle src/main.js && node tools/build.js" };
  const project = new Project({
    "package.json": { scripts },
    "tools/build.js": 'bundle("src/main.js");\n',
    "src/main.js": "",
    "api/package.json": {},
  });
  const change = {
    "package.json": { version: "2.0.0", scripts: { ...scripts, start: "true" } },
    "api/package.json": { scripts: { postinstall: "echo hi" } },
    "tools/build.js": 'bundle("src/main.js", {});\n',
    "src/main.js": "// changed\n",
  };
  expect(await held(project, change)).toEqual(["api/package.json", "tools/build.js"]);
});

test("so is what the user's own git set-up, shell and config run", async () => {
  const project = new Project({
    ".gitignore": ".envrc\n",
    "studio/config.yaml": { notify: "sh ops/tell" },
    ...edits(["ops/tell", "ops/hook", "ops/filter.sh", "ops/shell.sh", "ops/other.sh"]),
  }).write({ ".envrc": "source ops/shell.sh\n" });
  symlinkSync("../../ops/hook", join(project.root, ".git/hooks/post-merge"));
  project.git("config", "filter.mine.clean", "sh ops/filter.sh");
  project.git("config", "include.path", "../team.gitconfig");
  const reached = ["ops/filter.sh", "ops/hook", "ops/shell.sh", "ops/tell", "team.gitconfig"];
  const change = Object.fromEntries([...reached, "ops/other.sh"].map((path) => [path, "# other\n"]));
  expect(await held(project, { ...change, ".gitattributes": "*.x filter=lfs diff=python\n" })).toEqual(reached);
  expect(await held(project, { ".gitattributes": "*.x filter=mine\n" })).toEqual([".gitattributes"]);
});

test("a new file that the base's rules or the user's ignore is held, though the change lifts the rule", async () => {
  const project = new Project({ ".gitignore": "build/\n*.log\n!keep.log\n", "a/.gitignore": "local.txt\n" });
  project.write({ ".git/info/exclude": "mine\n", "build/old.txt": "" }).git("add", "--force", "build");
  project.commit();
  const forced = [":x.log", "a/local.txt", "build/new.txt", "mine"];
  const change = { ...edits([...forced.slice(1), "keep.log", "local.txt", "build/old.txt"]), ".gitignore": "" };
  expect(await held(project.write({ ":x.log": "" }), change)).toEqual(forced);
});
