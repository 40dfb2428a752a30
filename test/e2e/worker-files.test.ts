import { expect, test } from "vitest";
import { adds, tinyProject } from "../support/tiny.ts";

test("all that a worker wrote lands, wherever it put it, and nothing else does", async () => {
  const worker = `${adds("E1")}; echo a > conf/app.yaml; git init -q scratch; echo b > scratch/kept.txt; head -c 200000 /dev/urandom > tests/image.png`;
  const project = tinyProject({
    worker,
    files: { ".gitignore": ".env\n", ".forge/notes.md": "mine\n" },
    config: {
      project: {
        copy: ["conf/.env"],
        commands: { setup: "mkdir -p conf; touch conf/left-by-set-up", test: "sh run-tests.sh" },
      },
      quality_gates: { max_files: 5 },
    },
  });
  const { outcome } = await project.write({ "conf/.env": "A=1\n" }).run();
  expect(outcome.kind, outcome.message).toBe("done");
  expect(project.git("diff", "--name-only", "main^", "main").split("\n")).toEqual([
    "E1.txt",
    "conf/app.yaml",
    "scratch/kept.txt",
    "tests/E1.sh",
    "tests/image.png",
  ]);
});

test("to list a file that a repair put back as it was is no lie", async () => {
  const claim = (fields) => `echo '${JSON.stringify(fields)}' > .forge/completion.json`;
  const first = `${adds("E1")}; echo bye > greeting.txt; ${claim({ status: "partial" })}`;
  const second = `echo hello > greeting.txt; ${claim({ status: "done", files_changed: ["greeting.txt"] })}`;
  const { outcome, of } = await tinyProject({
    worker: `if [ $FORGE_ATTEMPT = 1 ]; then ${first}; else ${second}; fi`,
  }).run();
  expect([outcome.kind, of("completion_mismatch")]).toEqual(["done", []]);
});

test("work that twice shows nothing is built again, and an epic that landed elsewhere meanwhile is not", async () => {
  const project = tinyProject({ config: { project: { commands: { build: "false", test: "sh run-tests.sh" } } } });
  const started = async () => (await project.run()).of("attempt_started").length;
  expect([await started(), await started(), await started()]).toEqual([1, 0, 1]);
  project.commit({}, "Add it\n\nForge-Epic: E1");
  expect((await project.run()).of("epic_started")).toEqual([]);
});
