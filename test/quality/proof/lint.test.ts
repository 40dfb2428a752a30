import { expect, test } from "vitest";
import { adds, tinyProject } from "../../support/tiny.ts";

const withLint = (lint, files = {}) =>
  tinyProject({ files, config: { project: { commands: { test: "sh run-tests.sh", lint } } } });

test("a change that stops the linter from running needs a person", async () => {
  const project = withLint("sh lint.sh", { "lint.sh": "! grep -Hn TODO *.txt\n" });
  project.write({ "new.txt": "TODO\n", "lint.sh": "no-such-linter\n" });
  expect(await project.verify()).toMatchObject({ verdict: "review", codes: expect.arrayContaining(["lint_broken"]) });
});

test.each(["no-such-linter", "./greeting.txt", "echo 'Cannot find module'; false"])(
  "the config's lint command `%s` judges nothing on either side, so the verdict is unknown",
  async (lint) => {
    const project = withLint(lint).write({ "new.txt": "x\n" });
    expect(await project.verify()).toMatchObject({ verdict: "unknown", codes: ["lint_unavailable"] });
  },
);

test("a linter that Forge only detected, and this machine lacks, is a warning", async () => {
  const project = tinyProject({
    worker: adds("a"),
    config: { project: { language: "typescript", commands: { test: "sh run-tests.sh" } } },
    files: { "package.json": { scripts: { lint: "no-such-linter" } } },
  });
  expect((await project.forge(["doctor"])).stdout).toMatch(/^warning +linters .*no-such-linter/m);
  const { outcome, of } = await project.run();
  expect(outcome.kind, outcome.message).toBe("done");
  expect(of("check_unavailable")).toMatchObject([{ notice: expect.stringMatching(/^warning: .*no-such-linter/) }]);
});
