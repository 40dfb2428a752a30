import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { seconds, tell } from "../support/measure.ts";
import { Project, tempFolder } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

const slowSuite = (time) => ({
  "package.json": { type: "module", scripts: { test: "node --test" } },
  "test/slow.test.js": `import assert from "node:assert";\nimport { test } from "node:test";\ntest("slow", async () => {\n  await new Promise((done) => setTimeout(done, ${time * 1000}));\n  assert.equal(Number("2"), 2);\n});\n`,
  "add.sh": `echo "export const twice = (n) => 2 * n;" > $1.js
printf 'import assert from "node:assert";\\nimport { test } from "node:test";\\nimport { twice } from "../%s.js";\\ntest("%s", () => {\\n  assert.equal(twice(4), 8);\\n});\\n' $1 $1 > test/$1.test.js\n`,
});
const nodeProject = (time, epics, wait = 0) =>
  new Project({
    ...slowSuite(time),
    "studio/config.yaml": {
      worker_runtime: "command",
      worker_command: `sleep ${wait}; sh add.sh $FORGE_SUBTASK`,
      isolation: "none",
      approval: { mode: "auto" },
    },
    "studio/backlog.yaml": { epics },
  });
const works = (project) => seconds(async () => expect((await project.run()).code).toBe(0));

test("ten epics against a shell script", async () => {
  const ids = Array.from({ length: 10 }, (_, index) => `e${index}`);
  const script = `for id in ${ids.join(" ")}; do w=${tempFolder()}/$id; git worktree add -q -b $id $w
    (cd $w && sh add.sh $id && npm test && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm $id) && git merge -q --ff-only $id; done`;
  const plain = await seconds(() => execSync(script, { cwd: nodeProject(10, []).root }));
  tell(
    "Ten epics, ten-second suite",
    await works(
      nodeProject(
        10,
        ids.map((id) => ({ id, title: id })),
      ),
    ),
    plain,
    "at most 1.35",
  );
});

test("four subtasks against one", async () => {
  const withSubtasks = (ids) =>
    works(nodeProject(2, [{ id: "E", title: "E", subtasks: [...ids].map((id) => ({ id })) }], 20));
  tell("Four subtasks that wait 20 s, against one", await withSubtasks("abcd"), await withSubtasks("a"), "at most 1.3");
});

test("memory and disk over many epics", async () => {
  const count = Number(process.env.FORGE_TEST_EPICS ?? 1000);
  const epics = Array.from({ length: count }, (_, index) => ({ id: `e${index}`, title: "Count", kind: "chore" }));
  const project = tinyProject({ epics, worker: "echo $FORGE_EPIC > count.txt", config: { retention: { epics: 20 } } });
  const { child, seen, ended } = project.start(["run", "--once"]);
  const samples = [];
  const sampling = setInterval(() => samples.push(Number(execSync(`ps -o rss= -p ${child.pid} || true`)) / 1024), 2000);
  expect((await ended.finally(() => clearInterval(sampling))).code, seen.stdout.slice(-2000)).toBe(0);
  const quarter = (at) => Math.max(...samples.slice((samples.length * at) / 4, (samples.length * (at + 1)) / 4));
  tell(`Peak memory over ${count} epics, last quarter against second`, quarter(3), quarter(1), "flat", "MB");
  console.log(
    `Attempt refs kept: ${project.git("for-each-ref", "refs/forge").split("\n").length}; journal: ${execSync("du -sh .forge", { cwd: project.root })}`,
  );
});
