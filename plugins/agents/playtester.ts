import { clip, type Plugin, type ProcessResult, setting } from "forge-agent";
import { z } from "zod";
import type { ViewDefinition } from "#kernel";
import { projectFolder } from "#shared";
import { queueFollowUp, writeStateFile } from "./team.js";

const PLAYTEST = setting(
  "playtest",
  z
    .strictObject({
      command: z.string().optional().describe("Starts the program headless, after each landing."),
      input: z.string().default("").describe("Text for its standard input."),
      seconds: z.number().positive().default(10).describe("A program that is still running after this long passes."),
      expect: z.string().default("").describe("Text that its output must contain."),
    })
    .prefault({}),
);

const HEADLESS = {
  SDL_VIDEODRIVER: "dummy",
  SDL_AUDIODRIVER: "dummy",
  QT_QPA_PLATFORM: "offscreen",
  MPLBACKEND: "Agg",
};

const LAST_PLAYTEST: ViewDefinition<boolean> = {
  name: "last_playtest",
  version: 1,
  keys: ({ type }) => (type === "playtest_finished" ? ["ok"] : []),
  reduce: (_, { ok }) => ok === true,
};

function describeFailure({ exitCode, timedOut, output }: ProcessResult, expected: string): string | undefined {
  if (!timedOut && exitCode !== 0) return `exits with ${exitCode ?? "a signal"}`;
  return output.includes(expected) ? undefined : `doesn't print "${expected}"`;
}

export default {
  name: "playtester",
  apiVersion: 1,
  description:
    "Starts the program after a landing, keeps its log in .forge/playtests/, and queues a fix if it crashes.",
  needs: ["roles"],
  settings: [PLAYTEST],
  apply(forge) {
    const last = forge.view(LAST_PLAYTEST);
    forge.addEvent(
      "playtest_finished",
      z.object({ ok: z.boolean(), log: z.string() }).describe("The landed program was started."),
    );
    forge.hooks.learn.tapPromise("playtester", async ({ epic, outcome }, { signal, emit }) => {
      const { command, input, seconds, expect } = forge.setting(PLAYTEST);
      if (!command || outcome.kind !== "done" || !outcome.commit) return;
      const result = await forge.withSite(
        { purpose: "playtest", commit: outcome.commit, ready: true, signal },
        (site) => site.run(command, { cwd: projectFolder(forge, site.root), input, seconds, env: HEADLESS }),
      );
      const failure = describeFailure(result, expect);
      // If the program was already broken, a fix is queued, or one was tried and a person must look.
      const isNewFailure = last.get("ok") !== false;
      const log = `playtests/${epic.id}.log`;
      await writeStateFile(forge, log, result.output);
      const notice = failure && `playtest: the program ${failure}. See .forge/${log}`;
      emit({ type: "playtest_finished", ok: !failure, log, notice });
      if (failure && isNewFailure)
        await queueFollowUp(forge, epic, {
          role: "playtester",
          suffix: "playtest",
          kind: "fix",
          title: `Make the program start after ${epic.id}`,
          facts: `\`${command}\` ${failure}:\n${clip(result.output, 4000)}`,
          priority: epic.priority + 1,
        });
    });
  },
} satisfies Plugin;
