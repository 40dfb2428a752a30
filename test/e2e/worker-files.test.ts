import { expect, test } from "vitest";
import { Project } from "../support/project.ts";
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

const withSetUp = (worker, project) =>
  tinyProject({
    worker,
    epics: [{ id: "E1", title: "Tidy", kind: "chore" }],
    files: { ".gitignore": "build/\n", "deps.lock": "1\n", "schema.txt": "a\n" },
    config: {
      quality_gates: { max_attempts: 1 },
      project: {
        commands: {
          setup: "echo 2 > deps.lock; touch made.txt; mkdir -p out; date +%N > out/a.o",
          test: "sh run-tests.sh",
        },
        services: { up: "echo 1 > db.log; echo dumped >> schema.txt" },
        ...project,
      },
    },
  });

test("what set-up and services leave is not the work of an idle worker", async () => {
  const { outcome } = await withSetUp("echo 2 >> db.log; echo 2 > deps.lock; echo again > out/a.o").run();
  expect([outcome.kind, outcome.findings[0].code]).toEqual(["shelved", "empty_diff"]);
});

test("a worker's edit of such a file lands, and so does an ignored file that it added by force, once approved", async () => {
  const project = withSetUp(
    "echo mine | tee made.txt >> schema.txt; mkdir build; touch build/junk; echo a > build/notes.md; git add -f build/notes.md",
  );
  const { kind, findings } = (await project.run()).outcome;
  expect([kind, findings]).toMatchObject(["escalated", [{ code: "ignored_file", file: "build/notes.md" }]]);
  expect((await project.forge(["approve", "E1"])).code).toBe(0);
  expect(project.git("diff", "--name-only", "main^", "main").split("\n")).toEqual([
    "build/notes.md",
    "made.txt",
    "schema.txt",
  ]);
});

test("a plain `git add` lets in nothing that the user ignores, or that the worker goes on to ignore", async () => {
  const epics = ["A", "B"].map((id) => ({ id, title: id, kind: "chore" }));
  const worker =
    "touch $FORGE_EPIC.txt x.swp $FORGE_EPIC.log; git add -A; [ $FORGE_EPIC = A ] || echo B.log > .gitignore";
  const project = tinyProject({ epics, worker }).write({ ".git/mine": "*.swp\nA.log\n" });
  project.git("config", "core.excludesFile", `${project.root}/.git/mine`);
  await project.run();
  expect(project.git("diff", "--name-only", "main~2", "main").split("\n")).toEqual([".gitignore", "A.txt", "B.txt"]);
});

test("an edit inside a submodule is refused, not dropped; a worker that removes its folder gets another attempt", async () => {
  const worker = `case $FORGE_ATTEMPT in 1) rm -rf "$PWD" ;; *) ${adds("E1")}; echo more >> lib/lib.txt ;; esac`;
  const project = tinyProject({ worker, config: { quality_gates: { max_attempts: 2 } } });
  project.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    new Project({ "lib.txt": "a\n" }).root,
    "lib",
  );
  project.commit();
  const { of } = await project.run();
  expect(of("attempt_finished").map(({ result }) => result.findings[0].code)).toEqual([
    "worker_failed",
    "submodule_edited",
  ]);
});
