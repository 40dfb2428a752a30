import { scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import { describeDecision } from "../../plugins/models/decision.ts";
import { findPromotionBlocker, qualifyingRuns } from "../../studio/eval/gate.ts";
import { Project, SLOW, testWith } from "../support/project.ts";

test.each([
  ['Fine.\n```json\n{"approve": true, "findings": []}\n```', [], false, "approve: true"],
  ['{"subtasks": [{}, {}]}', [], false, "subtasks: 2"],
  ["", [{ name: "read_file" }, { name: "bash" }, { name: "bash" }], true, "calls bash, read_file"],
  ['{"approve": false}', [], true, "approve: false"],
  ["Done.", [], true, "ends its turn"],
  ["Some notes.", [], false, undefined],
])("the decision in %j", (text, calls, hasTools, decision) => {
  expect(describeDecision({ text, calls }, hasTools)).toBe(decision);
});

test("a gate is promoted on three whole shadow runs that all agree", () => {
  const good = { shadow: true, complete: true, compared: 10, agreed: 9 };
  const objection = (...runs) => findPromotionBlocker(qualifyingRuns(runs), 0.9);
  expect(objection({ ...good, agreed: 0 }, good, good, good)).toBeUndefined();
  expect(objection(good, good, good, { ...good, agreed: 8 })).toContain("80%");
  for (const flaw of [{ shadow: false }, { complete: false }, { compared: 9 }])
    expect(objection(good, good, { ...good, ...flaw })).toContain("has 2");
});

const key = "a-key-of-this-test";

/** A project with a canary baseline and ten recorded plans. The prompt on its branch `candidate` changes the plan. */
async function recordedProject() {
  const model = await scriptedModel(({ system }) => ({
    text: `I saw ${key}. ${JSON.stringify({ subtasks: [{ id: "a", title: "A" }, ...(system.includes("Split more") ? [{}] : [])] })}`,
    usage: { input: 10, output: 10, cost: 0.01 },
  }));
  onTestFinished(() => model.close());
  const project = new Project({
    "studio/config.yaml": {
      worker_runtime: "command",
      worker_command: `echo '{"status": "blocked", "summary": "No such file"}' > .forge/completion.json`,
      isolation: "none",
      profile: "standard",
      features: { record_llm: true },
    },
  });
  const { OPENAI_API_KEY: _, ...env } = model.env;
  project.commit({ "studio/agents/decomposer.yaml": { prompt: "Split more." } });
  project.git("branch", "candidate");
  project.git("reset", "--hard", "HEAD~");
  project.write({ ".env": `OPENAI_API_KEY=${key}\n` });
  const canary = async (...args) => {
    const { code, json, stderr } = await project.forge(["canary", ...args, "--json"], { env });
    return { code, stderr, ...json[0] };
  };

  expect(await canary("--only", "must-shelve", "--save-baseline")).toMatchObject({ code: 0, passed: 1 });
  const name = "baseline-canary-must-shelve.jsonl";
  const recorded = project.read(`.forge/recordings/${name}`);
  const plan = recorded.split("\n").find((line) => JSON.parse(line).turn.role === "decomposer");
  project.write({ [`.forge/recordings/${name}`]: `${`${plan}\n`.repeat(10)}{"cut sh` });
  return { project, canary, recorded };
}

test("canary records without secrets, and replays under another commit's prompts, within its dollars", async () => {
  const { project, canary, recorded } = await recordedProject();
  project.write({ "studio/agents/reviewer.yaml": { prompt: "Not committed." } });
  expect(recorded).toMatch(/I saw \[redacted:\w+\]/);
  expect(recorded).not.toContain(key);
  expect(await canary("--replay", "--against", "candidate", "--limit", "1")).toMatchObject({
    code: 1,
    differences: [{ role: "decomposer", was: "subtasks: 1", now: "subtasks: 2" }],
  });
  const short = await canary("--replay", "--shadow", "--max-usd", "0.015");
  expect(short).toMatchObject({ code: 0, passed: false, complete: false, compared: 2 });
  expect(short.uncommitted).toEqual(["studio/agents/reviewer.yaml"]);
});

testWith(SLOW)("a gate needs shadow runs and a sign-off, and then fails the plain canary", async () => {
  const { project, canary } = await recordedProject();
  expect((await canary("promote-gate", "--sign-off", "Test")).code).toBe(1);
  for (let run = 0; run < 3; run++) expect(await canary("--replay", "--shadow")).toMatchObject({ agreed: 10 });
  expect((await canary("promote-gate")).code).toBe(2);
  expect(await canary("promote-gate", "--sign-off", "Test", "--threshold", "0.8")).toMatchObject({ code: 0 });

  project.git("merge", "candidate");
  expect(await canary("--only", "must-shelve")).toMatchObject({ code: 1, replay: { agreed: 0, threshold: 0.8 } });
});
