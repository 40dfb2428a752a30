import {
  type FindingInput,
  type Forge,
  type Plugin,
  type Proven,
  setting,
  type TapContext,
  type TestResult,
} from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { findOwnTests, isTestPath, runTestFiles } from "#shared";
import { ruleOnFailures } from "./examiner/rule.js";
import { buildReviewPrompt } from "./review-prompt.js";
import { getTeamLevel } from "./team.js";

const RED_TEAM = setting(
  "red_team",
  z
    .strictObject({
      enabled: z.boolean().optional().describe("Unset: only in the strict profile."),
      merge_with_debt: z
        .boolean()
        .default(false)
        .describe("Merge though its tests still fail after a repair, and record them as debt."),
    })
    .prefault({}),
);

const Attack = z.object({ tests: z.array(z.object({ path: z.string(), content: z.string().max(20_000) })).max(3) });
type Tests = Record<string, string>;

const isFailed = ({ status }: TestResult) => status === "failed";
const notChecked = (why: string) => ({ findings: [], not_checked: [{ what: "the red team", why }] });

export default {
  name: "red-team",
  apiVersion: 1,
  description: "Writes edge-case tests, which are really run. A failure goes to repair.",
  needs: ["models"],
  settings: [RED_TEAM],
  apply(forge) {
    const fields = { tests: z.record(z.string(), z.string()), failing: z.array(z.string()) };
    forge.addEvent("red_team_broke_it", z.object(fields).describe("The red team's tests fail on the change."));
    forge.addEvent(
      "red_team_merge_with_debt",
      z.object(fields).describe("The red team's tests still fail, and the config lets the change merge."),
    );

    forge.addEvent(
      "red_team_held",
      z.object({ tests: fields.tests }).describe("The red team's tests pass. They also run on each later tree."),
    );

    forge.hooks.review.tapPromise("red-team", async (proven, context) => {
      const level = await getTeamLevel(forge);
      const { enabled = level === "strict", merge_with_debt } = forge.setting(RED_TEAM);
      const changesProduct = proven.change.files.some(({ path }) => !["test", "lock"].includes(forge.roleOf(path)));
      if (!level || !enabled || !changesProduct) return [];
      // A repair is judged by the tests that it was sent back for, even if it edited its own copy of them.
      const earlier = readLatestTests(forge, proven.epic.id, "red_team_broke_it");
      const written = earlier ?? (await writeTests(forge, proven, context));
      if (!written) return notChecked("its answer could not be read");
      if (Object.keys(written).length === 0) return [];
      const { tests, results } = await runAttack(forge, proven, written, context, earlier !== undefined);
      if (results.length === 0) return notChecked("none of its tests was seen to run, or the arbiter ruled them wrong");
      const failing = results.filter(isFailed);
      if (failing.length === 0) {
        context.emit({ type: "red_team_held", tests });
        return [];
      }
      const canRepair = proven.attempts.every(
        ({ attempt }) => attempt.number < forge.config.quality_gates.max_attempts,
      );
      const isDebt = merge_with_debt && (earlier !== undefined || !canRepair);
      context.emit({
        type: isDebt ? "red_team_merge_with_debt" : "red_team_broke_it",
        tests,
        failing: failing.map(({ id }) => id),
      });
      return failing.map((test) => findingFor(test, tests, { isDebt, mayStayRed: merge_with_debt }));
    });

    // The target may move after the review, and the tests must still pass on the tree that then lands.
    forge.hooks.conclude.tapPromise("red-team", async ({ epic, whole, tests: known = [], testWith }) => {
      const tests = epic && whole ? readLatestTests(forge, epic, "red_team_held") : undefined;
      if (!tests) return undefined;
      const results = findOwnTests(await testWith(tests), Object.keys(tests), known).filter(({ cause }) => !cause);
      const failing = results.filter(isFailed);
      // Where the runner names no file, any result may be that file's.
      const notRun = Object.keys(tests).filter(
        (path) => !results.some(({ file = path, status }) => file === path && status !== "skipped"),
      );
      const { merge_with_debt } = forge.setting(RED_TEAM);
      return {
        findings: failing.map((test) =>
          findingFor(test, tests, { isDebt: merge_with_debt, mayStayRed: merge_with_debt }),
        ),
        not_checked: notRun.map((path) => ({
          what: `the red team's ${path}`,
          why: "it doesn't load or run on this tree",
        })),
      };
    });

    forge.hooks.next.tap({ name: "red-team", stage: STAGE.next.redTeam }, ({ findings, step }) => {
      const failed = findings.find(({ code }) => code === "red_team");
      if (!failed || step.kind === "attempt") return undefined;
      return {
        step: {
          kind: "stop",
          stop: { kind: "shelved_by_redteam", cause: "red_team.test_fails", message: failed.message },
        },
      };
    });
  },
} satisfies Plugin;

function readLatestTests(forge: Forge, epic: string, event: string): Tests | undefined {
  const last = [...forge.journal.events({ epic })].findLast(({ type }) => type === event || type === "plan_made");
  return last?.tests as Tests | undefined;
}

function findingFor(
  { id, file, line, message }: TestResult,
  tests: Tests,
  { isDebt, mayStayRed }: { isDebt: boolean; mayStayRed: boolean },
): FindingInput {
  return {
    code: isDebt ? "red_team_debt" : "red_team",
    severity: isDebt ? "note" : "fail",
    message: `The red team's test ${id} fails.`,
    fix: 'Fix the code, or say "blocked" if the test is wrong.',
    file,
    line,
    // Tests that are allowed to keep failing can't be added to the tree that the proof judges.
    ...(mayStayRed ? { evidence: [message, ...Object.values(tests)].join("\n") } : { evidence: message, tests }),
  };
}

/** Only new test files are taken: the red team can't touch the product, the runner or a test that exists. */
async function writeTests(forge: Forge, proven: Proven, context: TapContext): Promise<Tests | undefined> {
  const { prompt } = await buildReviewPrompt(forge, proven);
  const attack = await (await forge.use("models")).ask({ role: "red-team", prompt, schema: Attack }, context);
  const isNewTest = (path: string) => isTestPath(forge, path) && !proven.change.head.has(path);
  const accepted = attack?.tests.filter(({ path }) => isNewTest(path));
  return accepted && Object.fromEntries(accepted.map(({ path, content }) => [path, content]));
}

/** Runs the tests, and keeps the files that count: one that doesn't load, or that the arbiter rules wrong, doesn't. */
async function runAttack(forge: Forge, proven: Proven, written: Tests, context: TapContext, wereRuledOn: boolean) {
  const { epic: task, base, change, commit, receipt } = proven;
  const files = Object.entries(written).map(([path, content]) => ({ path, content }));
  const run = async (tests: Tests) => {
    const tree = await forge.repository.edit(commit, tests);
    return forge.runTests({ commit, tree, only: { files: Object.keys(tests) }, signal: context.signal });
  };
  const known = [...receipt.tests.preexisting_failures, ...receipt.tests.flaky].map((id) => ({ id }));
  const runs = await runTestFiles(files, run, known);
  const ran = files.map((file, index) => ({ file, results: (runs[index]?.tests ?? []).filter(({ cause }) => !cause) }));
  const failures = ran.flatMap(({ file, results }) => results.filter(isFailed).map((test) => ({ ...test, file })));
  const rulings = wereRuledOn ? [] : await ruleOnFailures(forge, { task, base, change }, failures, context);
  const isRuledWrong = (file: unknown) => {
    const verdicts = failures.flatMap((failure, index) => (failure.file === file ? [rulings[index]?.verdict] : []));
    return verdicts.length > 0 && verdicts.every((verdict) => verdict && verdict !== "code_wrong");
  };
  const kept = ran.filter(({ file, results }) => results.length > 0 && !isRuledWrong(file));
  return {
    tests: Object.fromEntries(kept.map(({ file }) => [file.path, file.content])),
    results: kept.flatMap(({ results }) => results),
  };
}
