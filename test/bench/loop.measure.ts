import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { seconds, tell } from "../support/measure.ts";
import { Project, tempFolder } from "../support/project.ts";

/** Each project has one test that waits, and uses the module that every change uses. `add.sh NAME` is the worker. */
const LANGUAGES = {
  node: {
    plain: "npm test",
    files: (time) => ({
      "package.json": { type: "module", scripts: { test: "node --test" } },
      "core.js": "export const half = (n) => n / 2;\n",
      "test/slow.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { half } from "../core.js";
test("slow", async () => {
  await new Promise((done) => setTimeout(done, ${time * 1000}));
  assert.equal(half(8), 4);
});
`,
      "add.sh": `printf 'import { half } from "./core.js";\\nexport const quarter = (n) => half(half(n));\\n' > $1.js
printf 'import assert from "node:assert";\\nimport { test } from "node:test";\\nimport { quarter } from "../%s.js";\\ntest("%s", () => {\\n  assert.equal(quarter(8), 2);\\n});\\n' $1 $1 > test/$1.test.js
`,
    }),
  },
  python: {
    plain: "python3 -m pytest -q",
    files: (time) => ({
      "pyproject.toml": '[project]\nname = "core"\nversion = "1"\n',
      ".gitignore": "__pycache__\n.pytest_cache\n",
      "core.py": "def half(n):\n    return n / 2\n",
      "test_slow.py": `import time\n\nfrom core import half\n\n\ndef test_slow():\n    time.sleep(${time})\n    assert half(8) == 4\n`,
      "add.sh": `printf 'from core import half\\n\\n\\ndef quarter(n):\\n    return half(half(n))\\n' > $1.py
printf 'from %s import quarter\\n\\n\\ndef test_%s():\\n    assert quarter(8) == 2\\n' $1 $1 > test_$1.py
`,
    }),
  },
};

const projectOf = (language, time, epics, wait = 0) =>
  new Project({
    ...LANGUAGES[language].files(time),
    "studio/config.yaml": {
      worker_runtime: "command",
      worker_command: `sleep ${wait}; sh add.sh $FORGE_SUBTASK`,
      approval: { mode: "auto" },
    },
    "studio/backlog.yaml": { epics },
  });
const works = (project) => seconds(async () => expect((await project.run()).code).toBe(0));

test.each(Object.keys(LANGUAGES))("ten epics against a shell script: %s", async (language) => {
  const ids = Array.from({ length: 10 }, (_, index) => `e${index}`);
  const script = `set -e; for id in ${ids.join(" ")}; do
    worktree=${tempFolder()}/$id
    git worktree add -q -b $id $worktree
    (cd $worktree; sh add.sh $id; ${LANGUAGES[language].plain}; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm $id)
    git merge -q --ff-only $id
  done`;
  const { root } = projectOf(language, 10, []);
  const plain = await seconds(() => execSync(script, { cwd: root }));
  const epics = ids.map((id) => ({ id, title: id }));
  tell(`Ten epics, ten-second suite, ${language}`, await works(projectOf(language, 10, epics)), plain, "at most 1.25");
});

test.each(Object.keys(LANGUAGES))("four subtasks against one: %s", async (language) => {
  const withSubtasks = (ids) =>
    works(projectOf(language, 2, [{ id: "E", title: "E", subtasks: [...ids].map((id) => ({ id })) }], 20));
  const [four, one] = [await withSubtasks("abcd"), await withSubtasks("a")];
  tell(`Four subtasks that wait 20 s against one, ${language}`, four, one, "at most 1.3");
});
