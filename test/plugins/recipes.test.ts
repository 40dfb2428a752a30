// biome-ignore-all lint/suspicious/noTemplateCurlyInString: it is workflow text
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { readCandidates } from "../../dist/plugins/workspace/recipes/candidates.js";
import { chooseRecipe } from "../../dist/plugins/workspace/recipes/choose.js";
import { isBetter } from "../../dist/plugins/workspace/recipes/score.js";
import { splitStatements } from "../../dist/plugins/workspace/recipes/shell.js";
import { LOAD_FAILURE, roleOf, run } from "../unit/runs.ts";

const NAMES = ["python", "typescript", "go", "rust", "java", "cpp"];
const RULES = Object.fromEntries(
  await Promise.all(
    NAMES.map(async (name) => [name, (await import(`../../dist/toolchains/${name}/recipes.js`)).default]),
  ),
);

function treeOf(files) {
  const read = async (path) => files[path] ?? null;
  const inside = (folder) =>
    Object.entries(files).flatMap(([path, text]) =>
      path.startsWith(`${folder}/`) ? [[path.slice(folder.length + 1), text]] : [],
    );
  const within = (folder) => treeOf(folder === "." ? files : Object.fromEntries(inside(folder)));
  return {
    paths: Object.keys(files),
    has: (path) => path in files,
    read,
    readAll: (paths) => Promise.all(paths.map(read)),
    within,
  };
}

function candidates(language, files, path = ".") {
  const top = treeOf(files);
  return readCandidates({ top, path, tree: top.within(path) }, { own: RULES[language], all: Object.values(RULES) });
}

/** The commands of the fullest candidate from the first source, in order. */
async function recipe(...args) {
  const all = await candidates(...args);
  const fullest = all.findLast(({ source }) => source === all[0].source);
  return fullest ? [...fullest.steps.map(({ command }) => command), fullest.test].filter(Boolean) : [];
}

const workflow = (steps, job = {}, on = ["pull_request"]) => ({
  ".github/workflows/ci.yml": stringify({
    on,
    jobs: { test: { ...job, steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)) } },
  }),
});

test.each([
  ["a && b; c # d\ne \\\n  f", ["a", "b", "c", "e  f"]],
  ["a 'x && y' | b 2>&1 ||\n c", ["a 'x && y' | b 2>&1 ||\n c"]],
  ["if [ -f x ]; then\n a && b\nfi\n(cd y; c)", ["if [ -f x ]; then\n a && b\nfi", "(cd y; c)"]],
])("the statements of %j", (script, statements) => expect(splitStatements(script)).toEqual(statements));

describe("a GitHub workflow", () => {
  test("gives its test command first, then its other steps, then its install, and nothing after the tests", async () => {
    const files = workflow([
      { uses: "actions/checkout@v4" },
      "pip install .\npython gen.py",
      "pytest -q",
      "coverage xml",
    ]);
    const found = await candidates("python", files);
    expect(found.map(({ steps, test }) => [...steps.map(({ command }) => command), test])).toEqual([
      ["pytest -q"],
      ["python gen.py", "pytest -q"],
      ["pip install -e .", "python gen.py", "pytest -q"],
    ]);
  });

  test("is read for one Linux cell of its matrix, with no secret", async () => {
    const job = {
      "runs-on": "${{ matrix.os }}",
      strategy: { matrix: { os: ["windows-latest", "ubuntu-latest"], db: ["sqlite", "pg"] } },
      env: { DB: "${{ matrix.db }}", TOKEN: "${{ secrets.TOKEN }}" },
    };
    const steps = [
      { run: "python windows.py", if: "runner.os == 'Windows'" },
      { run: "python main.py", if: "github.ref == 'refs/heads/main'" },
      "python fetch.py ${{ secrets.TOKEN }}",
      { run: "poetry run pytest", if: "${{ matrix.db == 'sqlite' }}" },
    ];
    expect(await recipe("python", workflow(steps, job))).toEqual(["(export DB=sqlite && pytest)"]);
  });

  test("serves the project in whose folder the tests run", async () => {
    const files = workflow(["./gen.sh", "cd api\npytest", { run: "pytest -x", "working-directory": "./cli/" }]);
    expect(await recipe("python", files, "api")).toEqual(["(cd .. && ./gen.sh)", "pytest"]);
    expect(await recipe("python", files, "cli")).toEqual(["(cd .. && ./gen.sh)", "pytest -x"]);
  });

  test("keeps a failure in any of several test steps", async () => {
    expect(await recipe("go", workflow(["go test ./a", "go test ./b"]))).toEqual([
      "code=0; go test ./a || code=$?; go test ./b || code=$?; exit $code",
    ]);
  });

  test.each([
    ["a deployment", workflow(["pytest"], { environment: "production" })],
    ["a release", workflow(["pytest"], {}, { release: { types: ["published"] } })],
    ["a job with no tests", workflow(["python gen.py"])],
    ["another language's tests", workflow(["cargo test"])],
    ["invalid YAML", { ".github/workflows/ci.yml": "a: [" }],
  ])("gives nothing for %s", async (_, files) => expect(await candidates("python", files)).toEqual([]));
});

describe("a step that publishes or deploys", () => {
  const files = {
    "package.json": JSON.stringify({
      scripts: { ship: "npm run out", out: "npm publish", gen: "x", postgen: "git push" },
    }),
    Makefile: "TOOL = twine\nall: site\n\techo\nsite:\n\t@$(TOOL) upload dist/*\n",
    justfile: "ship target='x': build\n    fly deploy\nbuild:\n    echo\n",
    "tools/finish": "#!/bin/sh\nscp a b:\n",
  };
  test.each([
    "npm publish",
    "npm run docs:deploy",
    "npx semantic-release",
    "./gradlew publishPlugins",
    "mvn test deploy",
    "python scripts/deploy.py",
    "if true; then docker push a; fi",
    "bash -c 'cargo publish'",
    "npm run ship",
    "npm run gen",
    "make",
    "just ship",
    "./tools/finish",
  ])("is never taken: %s", async (step) => {
    expect(await recipe("python", { ...files, ...workflow([step, "pytest"]) })).toEqual(["pytest"]);
  });

  test.each(["cargo build --release", "python gen.py tests/upload.json", "just build"])(
    "%s is not one",
    async (step) => {
      expect(await recipe("python", { ...files, ...workflow([step, "pytest"]) })).toEqual([step, "pytest"]);
    },
  );
});

test.each([
  [
    "GitLab CI",
    {
      ".gitlab-ci.yml": `default: {before_script: [pip install .]}\n.base: {variables: {A: b c}}\nship: {script: [pytest], environment: live}\nunit: {extends: .base, script: [pytest]}`,
    },
    ["(export A='b c' && pip install -e .)", "(export A='b c' && pytest)"],
  ],
  [
    "tox.ini",
    {
      "setup.py": "",
      "tox.ini":
        "[testenv]\nextras = cli\ndeps =\n  -r{toxinidir}/t.txt\n  mock>=4\n  old: six\ncommands = {envpython} runtests.py {posargs:-v}\n",
    },
    ["pip install -r ./t.txt 'mock>=4'", "pip install -e '.[cli]'", "python runtests.py -v"],
  ],
  [
    "tox.ini's conditions, references and groups",
    {
      "tox.ini": `[base]\ndeps = a\n[testenv]\ndependency_groups = qa, more\ncommands =\n  py38: old\n  pytest
deps =\n  {[base]deps}\n  py{310,311},pypy3: b\n  !pypy-!lint: c\n  py{310,311}-django{4,5}: d\n  py27: e`,
    },
    ["pip install 'pip>=25.1' && pip install a b c --group qa --group more", "pytest"],
  ],
  [
    "tox.toml",
    {
      "tox.toml":
        '[env_run_base]\ndeps = ["mock"]\ncommands = [["pytest", { replace = "posargs", default = ["a b"] }]]',
    },
    ["pip install mock", "pytest 'a b'"],
  ],
  [
    "nox",
    {
      "noxfile.py":
        'def tests(s):\n    s.install("-e", ".[all]")\n    s.run("pytest", *s.posargs)\ndef docs(s):\n    s.run("sphinx")\n',
    },
    ["pip install -e '.[all]'", "pytest"],
  ],
  [
    "Hatch",
    { "pyproject.toml": '[tool.hatch.envs.test]\nfeatures = ["x"]\nscripts.test = "pytest {args:tests}"' },
    ["pip install -e '.[x]'", "pytest tests"],
  ],
  [
    "uv's groups",
    { "pyproject.toml": '[dependency-groups]\nqa = ["mock"]' },
    ["uv sync --inexact --all-extras --all-groups"],
  ],
  ["Poetry's groups", { "poetry.lock": "" }, ["poetry install --all-extras --all-groups"]],
  ["a Makefile", { Makefile: "PY ?= python\ntest: unit\nunit:\n\t$(PY) -m pytest\n" }, ["make test"]],
  ["a justfile", { justfile: "test *args:\n    uv run --group qa pytest {{args}}\n" }, ["just test"]],
  [
    "a dev container",
    { ".devcontainer.json": '{ // c\n"postCreateCommand": {"a": ["python", "gen.py"]}}' },
    ["python gen.py"],
  ],
])("the recipe in %s", async (_, files, commands) => expect(await recipe("python", files)).toEqual(commands));

test.each([
  ["typescript", "npm test", false],
  ["typescript", "nyc --reporter=lcov npm test", false],
  ["typescript", "pnpm run all", true],
  ["python", "coverage run --source shop -m pytest", false],
  ["python", "coverage run --source shop ./runtests.py", true],
  ["python", "pytest --doctest-modules", true],
  ["go", "go test -race ./...", false],
  ["go", "go test -tags=integration ./...", true],
  ["rust", "cargo test --verbose", false],
  ["rust", "cargo +stable test --all-features", true],
  ["java", "./mvnw -B test", false],
  ["java", "mvn test -Pall", true],
  ["cpp", "ctest --test-dir build", false],
])("in %s, `%s` may run more tests than the usual command: %s", async (language, step, runsMore) => {
  const scripts = { test: "npm run test:unit", "test:unit": "jest unit", all: "jest --all" };
  const files = { "package.json": JSON.stringify({ scripts }), ...workflow([step]) };
  expect(await candidates(language, files)).toMatchObject([{ runsMore }]);
});

test.each([
  ["passes more", run({ a: "passed", b: "passed", c: "passed" }), true],
  ["runs a larger, other suite", run({ x: "passed", y: "passed", z: "passed", w: "passed" }), false],
  ["passes as many", run({ a: "passed", b: "failed", c: "skipped" }), false],
  ["passes more, with fewer results", run({ a: "passed", b: "passed" }), false],
  ["runs one test three times", run({ a: "passed", "a #2": "passed", "a #3": "passed" }), false],
  ["doesn't reach its end", run({ a: "passed", b: "passed", c: "passed" }, { state: "crashed" }), false],
  ["edits a test", run({ a: "passed", b: "passed", c: "passed" }, { rewrote: ["b.test"] }), false],
])("a recipe that %s wins: %s", (_, other, wins) => {
  const detected = run({ a: "passed", b: "failed", c: "failed", d: LOAD_FAILURE });
  expect(isBetter(other, detected, { toolchain: { roleOf }, tree: { paths: [] } })).toBe(wins);
});

test("where the usual commands give no results, a recipe must run about every test file", () => {
  const project = { toolchain: { roleOf: () => "test" }, tree: { paths: ["a.js", "b.js", "c.js"] } };
  const ofFiles = (...files) => run({}, { tests: files.map((file) => ({ id: file, file, status: "passed" })) });
  for (const usual of [run({}, { state: "build_failed" }), run({ a: LOAD_FAILURE })]) {
    const wins = (one) => isBetter(one, usual, project);
    expect([wins(ofFiles("a.js")), wins(ofFiles("a.js", "b.js"))]).toEqual([false, true]);
  }
});

test.each([
  ["python", 'python -m pip install -q ".[test]" six', 'python -m pip install -q -e ".[test]" six'],
  ["python", "pip install -e . -f . ./other && ls .", "pip install -e . -f . ./other && ls ."],
  ["python", "uv pip install --system --group qa", "uv pip install --group qa"],
  ["go", "go test -race -bench . -benchmem -benchtime=2s ./...", "go test -race ./..."],
])("%s runs `%s` as `%s`", (language, command, adapted) => expect(RULES[language].adapt(command)).toBe(adapted));

test("a Go recipe ends before the steps that fuzz", async () => {
  expect(await recipe("go", workflow(["go test ./...", "go test ./a -fuzz=FuzzA"]))).toEqual(["go test ./..."]);
});

test.each([
  ["java", "mvn -B clean verify javadoc:jar site", "mvn -B verify"],
  [
    "java",
    "./mvnw jacoco:prepare-agent install -pl g:core -P ci",
    "./mvnw jacoco:prepare-agent verify -pl g:core -P ci",
  ],
  ["java", "./gradlew clean build javadoc", "./gradlew build"],
  ["java", "./gradlew test --tests Api", "./gradlew test --tests Api"],
  ["java", "mvn package -D maven.test.skip=true", undefined],
  [
    "rust",
    "cargo hack --workspace test --each-feature",
    "(cargo test --workspace; code=$?; cargo test --workspace --all-features && exit $code)",
  ],
])("in %s, the first test command for `%s` is %s", async (language, step, command) => {
  expect((await candidates(language, workflow([step])))[0]?.test).toBe(command);
});

test.each([
  ["java", "mvn verify", { "src/test/java/ApiIT.java": "" }],
  ["java", "mvn verify", { "pom.xml": "<artifactId>maven-failsafe-plugin</artifactId>" }],
  ["rust", "cargo test --workspace", { "Cargo.toml": '[workspace]\ndefault-members = ["a"]' }],
])("in %s, `%s` runs more tests only with %j", async (language, step, files) => {
  expect(await candidates(language, { ...files, ...workflow([step]) })).toMatchObject([{ runsMore: true }]);
  expect(await candidates(language, workflow([step]))).toMatchObject([{ runsMore: false }]);
});

test("a workflow's workspace is the worktree", async () => {
  const steps = [
    "cmake -B ${{github.workspace}}/build",
    { run: 'cmake "$GITHUB_WORKSPACE"', "working-directory": "${{ github.workspace }}/build" },
    "cd ${{ github.workspace }}/build\nctest",
  ];
  expect(await recipe("cpp", workflow(steps))).toEqual([
    "cmake -B $PWD/build",
    '(cd build && cmake "$PWD/..")',
    "(cd build && ctest)",
  ]);
});

test("an install that fails is run once, however many jobs have it", async () => {
  const ran = [];
  const project = {
    async baseline({ setup = "own install" } = {}) {
      ran.push(setup);
      return run({}, { state: "setup_failed" });
    },
    async withSetUp({ setup }, work) {
      if (!setup) ran.push("own install");
      return work({ run: async (command) => ({ exitCode: ran.push(command) }) });
    },
  };
  const jobs = Object.fromEntries(
    ["a", "b", "c"].map((name) => [name, { steps: [{ run: "pip install mock" }, { run: `pytest ${name}` }] }]),
  );
  const found = await candidates("python", { ".github/workflows/ci.yml": stringify({ on: "push", jobs }) });
  expect(found).toHaveLength(6);
  await chooseRecipe(project, { candidates: found });
  expect(ran).toEqual(["own install", "pip install mock"]);
});
