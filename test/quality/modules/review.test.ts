import { expect, test } from "vitest";
import { forgeOn } from "../../support/session.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

const CUSTOM = { project: { language: "custom" } };
const blocking = ({ findings }) => findings.filter(({ severity }) => severity !== "note");

test("what the modules refuse goes back to a worker, and lands once it is fixed", async () => {
  const worker = `case $FORGE_SUBTASK$FORGE_ATTEMPT in
    a1) ${adds("a")}; mkdir lobby; echo 'MAX_PLAYERS = 8' > lobby/rules.py; echo '    BLUE = 3' >> game/light.py ;;
    b1) grep -q 'MAX_PLAYERS = 8' || exit 1; echo 'import lobby.rules' > seats.py; echo TODO > notes.md; echo '{}' > ACCEPTANCE.yaml ;;
    b2) echo yes > b.txt; rm notes.md; git show HEAD~1:ACCEPTANCE.yaml > ACCEPTANCE.yaml ;;
    *) ${adds("b")}; echo 'MAX_PLAYERS = 4' > lobby/rules.py; sed -i.bak /BLUE/d game/light.py; rm game/*.bak ;;
  esac`;
  const project = tinyProject({
    worker,
    epics: [
      {
        id: "E1",
        title: "Seats",
        acceptance: ["b says yes", "It is fast"],
        subtasks: [{ id: "a" }, { id: "b", depends_on: ["a"] }],
      },
    ],
    config: {
      ...CUSTOM,
      verification: {
        steps: [
          { name: "todo", run: "! grep -r TODO --include=*.md ." },
          { name: "old", run: "echo an old fault; false" },
          { name: "go", run: "false", files: ["**/*.go"] },
          { name: "absent", run: "no-such-linter", required: false },
        ],
      },
    },
    files: {
      "OLD.md": "TODO: an old one\n",
      "game/rules.py": "MAX_PLAYERS = 4\n",
      "game/light.py": "class Light(Enum):\n    RED = 1\n    GREEN = 2\n",
      "game/draw.py": "def draw(x):\n    match x:\n        case Light.RED: a()\n        case Light.GREEN: b()\n",
      "ACCEPTANCE.yaml": {
        scenarios: [
          { name: "b says yes", run: "cat b.txt", stdout_contains: "yes" },
          { name: "unfilled", exit_code: 0 },
          { name: "later", epic: "E2", run: "false", exit_code: 0 },
        ],
      },
    },
  });
  const { run, events, command } = await forgeOn(project);
  await run();
  expect(events("epic_outcome"), events("epic_outcome")[0].message).toMatchObject([{ kind: "done" }]);
  const named = (found) =>
    blocking(found)
      .map(({ check, code }) => `${check} ${code}`)
      .sort();
  const [{ receipt }] = events("merge_baseline");
  expect(named(receipt)).toEqual([
    "acceptance-runner scenario_failed",
    "acceptance-runner scenarios_changed",
    "verification-pipeline step_failed",
  ]);
  expect(receipt.findings.find(({ code }) => code === "step_failed").evidence).toBe("./notes.md:TODO");
  expect(events("review_finished").map(named)).toEqual([
    [
      "coherence-auditor constant_disagrees",
      "integration-test-requirement seam_untested",
      "vocabulary-checker case_missing",
    ],
    [],
  ]);
  expect(JSON.parse(project.git("notes", "--ref=forge", "show")).not_checked.map(({ what }) => what)).toEqual(
    expect.arrayContaining(['the scenario "unfilled"', "acceptance criteria", "old", "absent", "todo"]),
  );
  expect(project.read(".forge/scenarios/E1.yaml")).toContain("name: It is fast");
  expect((await command("diagnostics")).data.classes.map((one) => one.class).sort()).toEqual([
    "acceptance",
    "coherence",
    "style",
    "test_tampering",
    "weak_tests",
  ]);
});

test("a missing tool or a broken scenario stops the start, and is named", async () => {
  const steps = [{ name: "types", run: "no-such-checker --strict" }];
  const missing = await forgeOn(tinyProject({ config: { verification: { steps } } }));
  await expect(missing.run()).rejects.toThrow("types needs no-such-checker");
  const broken = await forgeOn(
    tinyProject({ files: { "ACCEPTANCE.yaml": "scenarios:\n  - name: a\n    stdout_matches: (\n" } }),
  );
  await expect(broken.run()).rejects.toThrow(/ACCEPTANCE.yaml:3: .*not a regular expression/);
});

test("a required step that fails on both sides needs a person, unless it reports the same", async () => {
  const steps = [
    { name: "count", run: 'echo "$(ls *.txt | wc -l) files"; false', tools: [] },
    { name: "silent", run: "false" },
    { name: "same", run: "echo an old fault; false" },
    { name: "optional", run: "false", required: false },
  ];
  const project = tinyProject({ config: { verification: { steps } } }).write({ "new.txt": "x\n" });
  const receipt = await project.verify();
  expect(blocking(receipt)).toMatchObject([
    { code: "step_inconclusive", severity: "review", message: expect.stringContaining("2 files") },
    { code: "step_inconclusive", severity: "review", message: expect.stringContaining("prints nothing") },
  ]);
  expect(receipt.not_checked.map(({ what }) => what)).toEqual(expect.arrayContaining(["same", "optional"]));
});
