import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { callTool, scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished } from "vitest";
import { Project, tempFolder, testWith, until } from "../support/project.ts";
import { APPROVE } from "../support/team.ts";
import { adds, tinyProject } from "../support/tiny.ts";
import { inTerminal } from "./tui-terminal.ts";

const test = testWith("tmux");

test("a run shows its work and a caught lie, takes an approval, and leaves its outcomes behind", async () => {
  const marks = tempFolder("marks");
  const lie = `echo bye > greeting.txt; mkdir -p .forge; echo '{"status":"done","tests_passed":true}' > .forge/completion.json`;
  const worker = `${adds("new")}; if mkdir ${marks}/lied; then ${lie}; else echo hello > greeting.txt
    until [ -e ${marks}/go ]; do sleep 0.1; done; fi`;
  const project = tinyProject({ worker, config: { approval: { mode: "manual" } } });
  const run = inTerminal(["run"], { cwd: project.root });

  const working = await run.sees(" #2 ");
  expect(working).toContain("1 FALSE CLAIM CAUGHT");
  expect(working).toMatch(/E1 +▶ build +Add it/);
  expect(working).toContain("$0.00 of $20.00");
  expect(run.screen("-e")).not.toContain("\x1b[");

  const watch = inTerminal(["watch"], { cwd: project.root });
  await watch.sees("1 FALSE CLAIM CAUGHT");
  watch.press("p");
  await run.sees("PAUSED");
  run.press("p");
  await run.sees("running");
  watch.press("q");
  await watch.sees("exit 0");

  run.resize(50, 16);
  await until(() => /^── Workers ─{39}$/m.test(run.screen()), "a narrower screen");
  expect(run.screen()).toMatch(/^Forge on main/);
  run.resize(80, 40);

  writeFileSync(join(marks, "go"), "");
  await run.sees("Waiting for your approval");
  run.press("Enter");
  expect(await run.sees("+grep -q yes new.txt")).toContain("Tests: 2 passed");
  expect(project.has("new.txt")).toBe(false);
  run.press("a");
  await run.sees("1 of 1 done");
  run.press("C-c");
  expect(await run.sees("exit 0")).toMatch(/^E1 {2}done .*1 false claim caught/s);
  expect(project.read("new.txt")).toBe("yes\n");
});

test("a question is read and answered on the screen", async () => {
  const asks = `printf %s '{"status": "blocked", "question": "Euros\\u001b[2J or dollars?"}' > .forge/completion.json`;
  const project = tinyProject({
    worker: `if grep -q 'answered: Euros, please'; then ${adds("new")}; else ${asks}; fi`,
  });
  const run = inTerminal(["run"], { cwd: project.root });
  expect(await run.sees("Waiting for your answer")).toMatch(/E1 +asks: Euros.* or dollars\?/);
  run.press("Enter");
  expect(await run.sees("enter answer")).not.toContain("a approve");
  run.press("Enter");
  await run.sees("Your answer:");
  run.enter("Euros, please");
  await run.sees("1 of 1 done");
  run.press("C-c");
  await run.sees("exit 0");
});

test("chat answers a question, and after one yes builds a project in a folder that is no repository", async () => {
  const root = tempFolder("new project");
  writeFileSync(join(root, "notes.txt"), "mine\n");
  const files = {
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
    "double.js": "export const double = (n) => n * 2;\n",
    "double.test.js": `import assert from "node:assert/strict";\nimport test from "node:test";\nimport { double } from "./double.js";
test("doubles", () => assert.equal(double(4), 8));\n`,
    ".forge/completion.json": '{ "status": "done" }',
  };
  const model = await scriptedModel({
    roles: {
      chat: [
        callTool("read_file", { path: "notes.txt" }),
        "The note says \x1b[2Jmine.",
        callTool("propose_epic", { title: "Double numbers", files: ["double.js"] }),
        "Here is a plan.",
      ],
      worker: [...Object.entries(files).map(([path, content]) => callTool("write_file", { path, content })), "Done."],
      examiner: {
        json: {
          criteria: ["It doubles."],
          files: [{ path: "exam.test.js", criterion: 1, content: files["double.test.js"].replace("4), 8", "5), 10") }],
        },
      },
      reviewer: APPROVE,
    },
  });
  onTestFinished(() => model.close());
  const folder = Object.assign(Object.create(Project.prototype), { root });
  const chat = inTerminal([], { cwd: root, env: model.env });

  await chat.sees("› █");
  chat.enter("What is in my notes?");
  await chat.sees("The note says mine.\n\n› █");
  expect(model.requests[1].results[0]).toContain("mine");
  expect(model.requests[1].tools).not.toContain("write_file");

  chat.enter("make me a doubler");
  expect(await chat.sees("Build it? [y/N] █")).toContain("git init");
  expect(() => folder.git("rev-parse", "HEAD")).toThrow();
  chat.enter("y");
  expect(await chat.sees("\n› █")).toContain("double-numbers  done");
  chat.press("C-d");
  await chat.sees("exit 0");

  expect(folder.git("ls-tree", "--name-only", "HEAD").split("\n")).toEqual([
    "double.js",
    "double.test.js",
    "package.json",
  ]);
  expect(folder.git("status", "--porcelain")).toBe("?? notes.txt");
  expect(model.requests.map(({ role }) => role)).not.toContain("decomposer");
});
