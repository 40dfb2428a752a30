import fc from "fast-check";
import { EpicStopped, openForge, Subtask } from "forge-agent";
import { expect, test } from "vitest";
import { readySubtasks } from "../../dist/kernel/loop/build.js";
import { stopped } from "../../dist/kernel/loop/outcome.js";
import { builtins } from "../../dist/plugins/builtins.js";
import { adds, tinyProject } from "../support/tiny.ts";

const seed = 20_261;

/** Each subtask depends on some of those before it. */
const plans = fc.array(fc.tuple(fc.uniqueArray(fc.nat(7)), fc.boolean()), { minLength: 1, maxLength: 8 }).map((rows) =>
  rows.map(([earlier, fails], index) => ({
    fails,
    subtask: Subtask.parse({ id: `s${index}`, depends_on: earlier.filter((at) => at < index).map((at) => `s${at}`) }),
  })),
);

test("in any order of finishing, a subtask starts once, exactly when all that it depends on is in", () => {
  const property = fc.property(plans, fc.infiniteStream(fc.nat()), (plan, picks) => {
    const states = structuredClone(plan);
    const stateOf = (id) => states.find(({ subtask }) => subtask.id === id);
    const [started, running] = [new Set(), []];
    do {
      for (const id of readySubtasks(states, started)) {
        expect(started.has(id)).toBe(false);
        expect(stateOf(id).subtask.depends_on.every((other) => stateOf(other).gathered)).toBe(true);
        started.add(id);
        running.push(id);
      }
      const [ended] = running.splice(picks.next().value % running.length, 1);
      if (!stateOf(ended).fails) stateOf(ended).gathered = "attempt";
    } while (running.length > 0 || readySubtasks(states, started).length > 0);
    for (const { subtask } of states)
      expect(started.has(subtask.id)).toBe(subtask.depends_on.every((id) => stateOf(id).gathered));
  });
  fc.assert(property, { seed });
});

test("nothing that is thrown ends an epic as done", () => {
  const stops = fc
    .record({ kind: fc.constantFrom("done", "shelved", "DONE", ""), cause: fc.string(), message: fc.string() })
    .map((stop) => new EpicStopped(stop));
  fc.assert(
    fc.property(fc.oneof(stops, fc.jsonValue()), (thrown) => stopped(thrown).reason.kind !== "done"),
    { seed },
  );
});

const claimsDone = () => {
  throw new EpicStopped({ kind: "done", cause: "trust.me", message: "Done." });
};
const ANSWERS = {
  build: {
    honest: ({ run }) => run(adds("E1")),
    breaks: ({ run }) => run(`${adds("E1")}; echo > greeting.txt`),
    idle: () => {},
    claimsDone,
  },
  review: {
    silent: () => [],
    forges: ({ receipt }) => void Object.assign(receipt, { verdict: "pass", tree: "0" }),
    nonsense: () => 7,
    claimsDone,
  },
  merge: {
    passes: () => undefined,
    lies: ({ commit }) => ({ kind: "landed", commit }),
    pends: () => ({ kind: "pending", url: "elsewhere" }),
    async landsAnother({ base }, { repository }) {
      const commit = await repository.commit(`${base}^{tree}`, [base], "Forge-Epic: E1");
      await repository.git(["update-ref", "refs/heads/main", commit]);
      return { kind: "landed", commit };
    },
  },
};

test("whatever plugins answer, done means a passing receipt for the very tree on the target", async () => {
  const choices = fc.record(
    Object.fromEntries(
      Object.entries(ANSWERS).map(([hook, answers]) => [hook, fc.constantFrom(...Object.keys(answers))]),
    ),
  );
  const sound = { build: "honest", review: "silent", merge: "passes" };
  const examples = [sound, { ...sound, review: "forges" }, { ...sound, merge: "landsAnother" }].map((example) => [
    example,
  ]);
  const property = fc.asyncProperty(choices, async ({ build, review, merge }) => {
    const plugin = {
      name: "unreliable",
      apiVersion: 1,
      apply(forge) {
        forge.hooks.build.tapPromise({ name: "unreliable", stage: -1 }, async (job) => ({
          ...(await ANSWERS.build[build](job)),
          status: "done",
        }));
        forge.hooks.review.tap("unreliable", ANSWERS.review[review]);
        forge.hooks.merge.tapPromise("unreliable", async (proven) => ANSWERS.merge[merge](proven, forge));
      },
    };
    const project = tinyProject({ config: { quality_gates: { max_attempts: 1 } } });
    const session = await openForge({ cwd: project.root, builtins: [...builtins, plugin] });
    const { outcomes } = await session.run({ once: true, signal: new AbortController().signal }).finally(session.close);
    const shouldLand = build === "honest" && ["silent", "forges"].includes(review) && merge === "passes";
    expect([outcomes.E1 === "done", project.has("E1.txt")]).toEqual([shouldLand, shouldLand]);
    if (shouldLand)
      expect(JSON.parse(project.git("notes", "--ref=forge", "show"))).toMatchObject({
        verdict: "pass",
        tree: project.git("rev-parse", "main^{tree}"),
      });
  });
  await fc.assert(property, {
    seed,
    examples,
    numRuns: process.env.FORGE_CORPUS === "all" ? 60 : 6,
    endOnFailure: true,
  });
});
