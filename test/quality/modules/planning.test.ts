import { Epic, Subtask } from "forge-agent";
import { expect, test } from "vitest";
import { findNameConflicts } from "../../../dist/quality/modules/cross-package-coherence.js";
import { untestedSeams } from "../../../dist/quality/modules/integration-test-requirement.js";
import { isWired, unwired } from "../../../dist/quality/modules/wiring-subtask.js";
import { SHOP, shop } from "../../plugins/context/shop.ts";
import { graphOf } from "../../support/graph.ts";
import { forgeOn } from "../../support/session.ts";
import { plans, withTeam } from "../../support/team.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

const subtasksOf = (...given) => given.map((one, index) => Subtask.parse({ id: "abc"[index], ...one }));
const { "pyproject.toml": _manifest, ...SOURCES } = SHOP;

test("a planner's subtasks are mended, and written ones only warned of", async () => {
  const subtasks = [
    { id: "a", title: "Add OrderStatus, with MAX_ITEMS = 5", files: ["orders/status.py"], estimated_lines: 900 },
    {
      id: "b",
      title: "Show the OrderState of orders/status.py, with MAX_ITEMS = 6",
      files: ["orders/show.py"],
      uses: ["OrderState"],
    },
  ];
  const project = tinyProject({
    worker: `echo '{"status": "blocked"}' > .forge/completion.json`,
    epics: [
      { id: "PLANNED", title: "Tax on orders" },
      { id: "WRITTEN", title: "Orders", subtasks },
    ],
    config: { plugins: ["../planner.mjs"], concurrency: { max_workers_per_epic: 1 } },
    files: {
      ...SOURCES,
      "main.py": "import shop.invoice\n",
      "planner.mjs": `export default { name: "planner", apiVersion: 1, apply: (forge) => forge.hooks.plan.tap("planner", () => ({ subtasks: ${JSON.stringify(subtasks)} })) };`,
    },
  });
  const { run, events } = await forgeOn(project, { project: { language: "custom" } });
  await run();
  const [planned, written] = events("plan_made");
  expect(planned.subtasks).toMatchObject([
    { id: "a", depends_on: [] },
    { id: "b", depends_on: ["a"], uses: ["OrderStatus"], title: expect.stringContaining("Show the OrderStatus of") },
    { id: "wiring", depends_on: ["a", "b"], files: ["main.py"], title: "Wire orders into main.py" },
  ]);
  expect(planned.notes["Files likely to be involved"]).toBe("- shop/tax.py; used by shop/invoice.py");
  expect(planned.notes["Doubts about the plan"]).toContain("a expects 900 lines");

  expect(written.subtasks).toEqual(subtasksOf(...subtasks));
  expect(
    events("plan_warning").flatMap(({ epic, notice }) => (epic === "WRITTEN" ? notice.split(". ")[0] : [])),
  ).toEqual([
    "b names orders/status.py, which a creates, and they may run side by side",
    "a expects 900 lines, and may change 200",
    "b says OrderState where a says OrderStatus",
    "b sets MAX_ITEMS to 6, and a to 5",
    "No subtask joins orders to main.py",
  ]);
});

test.each([
  ["a type and its variable", ["Add OrderStatus", "Read orderStatus and order_status"], []],
  ["two names that one subtask tells apart", ["Add OrderStatus", "Turn OrderState into OrderStatus"], []],
  ["two names that the code has", ["Use JobStatus", "Use JobState"], []],
  ["the code's own name", ["Use TaskState", "Use TaskStatus"], [["TaskState", "TaskStatus"]]],
])("drift: %s", (_, titles, renames) => {
  const subtasks = subtasksOf(...titles.map((title) => ({ title })));
  expect(
    findNameConflicts(subtasks, new Set(["JobStatus", "JobState", "TaskStatus"])).map(({ rename }) => rename),
  ).toEqual(renames);
});

test.each([
  ["run.py", 'if __name__ == "__main__":\n  pass', "py"],
  ["run.ts", "#!/usr/bin/env node\n", "ts"],
  ["run.go", "package main\nfunc main() {}", "go"],
  ["run.rs", "fn main() {}", "rs"],
  ["Run.java", "class Run { public static void main(String[] a) {} }", "java"],
  ["run.cpp", "int main() {}", "cpp"],
])("a new package is wired into %s, unless a subtask can do it", async (entry, text, extension) => {
  const graph = await graphOf({ [entry]: text, [`scripts/${entry}`]: text });
  const files = [`score/score.${extension}`];
  expect(unwired(subtasksOf({ files }), graph)).toEqual({ packages: ["score"], entry });
  expect(unwired(subtasksOf({ files }, { files: [entry] }), graph)).toBeUndefined();
  expect(unwired(subtasksOf({ files }), await graphOf({ [`lib.${extension}`]: "" }))).toBeUndefined();
});

test.each([
  [true, { "main.py": "import score.add", "score/add.py": "" }],
  [false, { "main.py": "", "score/add.py": "" }],
  [true, { "main.py": "" }],
  [false, { "src/main.rs": "mod score; fn main() {}", "src/score/mod.rs": "pub fn add() {}" }],
  [true, { "src/main.rs": "mod score; fn main() { score::add() }", "src/score/mod.rs": "pub fn add() {}" }],
])("nothing is left to wire: %s, in %j", async (expected, files) => {
  const graph = await graphOf({ ...files, "Cargo.toml": '[package]\nname = "game"' });
  expect(isWired({ entry: Object.keys(files)[0], packages: ["score", "src/score"] }, graph)).toBe(expected);
});

test("no worker is sent to wire what an earlier subtask has wired", async () => {
  const worker = `${adds("a")}; mkdir -p score; echo 'x = 1' > score/add.py; echo 'import score.add' > main.py`;
  const { run } = await withTeam(
    { decomposer: plans({ id: "a", files: ["score/add.py"] }) },
    { worker, files: { "main.py": "" }, config: { project: { language: "custom" } } },
  );
  const { of, outcome } = await run();
  expect(of("plan_made")[0].subtasks.map(({ id }) => id)).toEqual(["a", "wiring"]);
  expect([outcome.kind, of("attempt_started").map(({ subtask }) => subtask)]).toEqual(["done", ["a"]]);
});

test.each([
  ["no test of the two", { "b.py": "import a" }, ["review"]],
  ["a test of the two", { "b.py": "import a", "test_b.py": "import b" }, []],
  ["a test that starts the program", { "b.py": "import a", "test_b.py": "import subprocess" }, []],
  ["code that is only built later", { "b.py": "import os" }, []],
  ["an entry point", { "main.py": "import a" }, ["note"]],
])("a seam with %s", async (_, files, severities) => {
  const first = { "a.py": "", "test_a.py": "import a" };
  const built = new Map(Object.entries({ a: Object.keys(first), b: Object.keys(files) }));
  const found = untestedSeams(
    subtasksOf({}, { depends_on: ["a"] }),
    built,
    [...built.values()].flat(),
    await graphOf({ ...first, ...files }),
  );
  expect(found.map(({ severity }) => severity)).toEqual(severities);
});

test("each role's prompt gets its own context, and a budget of 0 leaves it out", async () => {
  const project = shop({ "shop/mail/bill.py": "from ..invoice import invoice_total\n", "tests/test_other.py": "" });
  const epic = Epic.parse({ id: "E", title: "Round the invoice total" });
  const { prompt } = await forgeOn(project);
  const decomposer = await prompt({ role: "decomposer", epic });
  expect(decomposer).toContain("shop/mail -> shop");
  expect(decomposer).toContain("shop/invoice.py\n  def invoice_total(items):\n\n");
  const worker = { role: "worker", epic, subtask: Subtask.parse({ id: "a", files: ["shop/invoice.py"] }) };
  expect(await prompt(worker)).not.toContain("shop/tax.py");
  expect(await prompt(worker)).toContain("## Tests to run as you work\ntests/test_invoice.py.");
  expect(await prompt(worker)).not.toContain("shop/mail -> shop");
  const lean = await forgeOn(project, { context_budgets: { contract_registry: 0 } });
  expect(await lean.prompt({ role: "decomposer", epic })).not.toContain("def invoice_total");
});

test("a worker is shown what the subtasks that it builds on export", async () => {
  const worker = `${adds("$FORGE_SUBTASK")}; echo 'def made(n): return n' > $FORGE_SUBTASK.py`;
  const subtasks = subtasksOf({}, { depends_on: ["a"] });
  const config = { project: { language: "custom" }, disable: ["integration-test-requirement"] };
  const { forge, run, events } = await forgeOn(
    tinyProject({ worker, config, epics: [{ id: "E", title: "Add", subtasks }] }),
  );
  await run();
  const [first, second] = events("attempt_started").map(({ attempt }) =>
    forge.journal.blobs.get(`prompt/E/${attempt.id}`),
  );
  expect(first).not.toContain("def made");
  expect(second).toContain("## What earlier subtasks export\na.py\n  def made(n)");
});

test("a plan is validated again only when its structure or the code's has changed", async () => {
  const project = shop();
  const { forge } = await forgeOn(project);
  const validated = await forge.use("validated-plans");
  const isValidated = async (subtask, faults = []) => {
    let called = false;
    const plan = {
      base: project.git("rev-parse", "HEAD"),
      budget: {},
      subtasks: subtasksOf({ files: ["x.py"], ...subtask }),
    };
    const validate = () => {
      called = true;
      return faults;
    };
    expect(await validated.once(plan, { emit() {} }, validate)).toEqual(faults);
    return called;
  };
  expect([
    await isValidated({}, ["a fault"]),
    await isValidated({}),
    await isValidated({ id: "z", title: "Other words" }),
  ]).toEqual([true, true, false]);
  expect(await isValidated({ files: ["y.py"] })).toBe(true);
  project.commit({ "shop/tax.py": SHOP["shop/tax.py"].replace("// 100", "/ 100") });
  expect(await isValidated({})).toBe(false);
  project.commit({ "shop/tax.py": SHOP["shop/tax.py"].replace("add_tax", "levy") });
  expect(await isValidated({})).toBe(true);
});

test("a run builds the plan that preflight showed, with no second call, and a requeued epic gets a new one", async () => {
  const worker = `echo '{"status": "blocked"}' > .forge/completion.json`;
  const { project, model, run, asked } = await withTeam(
    { decomposer: [plans({ id: "shown" }), plans({ id: "new" })] },
    { worker },
  );
  const planned = async () => (await run()).of("plan_made")[0].subtasks[0].id;
  await project.forge(["preflight"], { env: model.env });
  expect([await planned(), asked("decomposer").length]).toEqual(["shown", 1]);
  await project.forge(["requeue", "E1"]);
  expect(await planned()).toBe("new");
});
