import { mkdir, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { clip, Epic, type Plugin, setting } from "forge-agent";
import { z } from "zod";

const PLAYTEST = setting(
  "playtest",
  z
    .strictObject({
      command: z.string().optional().describe("Starts the program headless, after each landing."),
      input: z.string().default("").describe("Text for its standard input."),
      seconds: z.number().positive().default(10).describe("A program that still runs after this long has survived."),
      expect: z.string().default("").describe("Text that its output must hold."),
    })
    .prefault({}),
);

const MEND = "-playtest";
const HEADLESS = {
  SDL_VIDEODRIVER: "dummy",
  SDL_AUDIODRIVER: "dummy",
  QT_QPA_PLATFORM: "offscreen",
  MPLBACKEND: "Agg",
};

export default {
  name: "playtester",
  apiVersion: 1,
  description:
    "Starts the program after a landing, keeps its log in .forge/playtests/, and queues a fix where it crashes.",
  needs: ["roles"],
  settings: [PLAYTEST],
  apply(forge) {
    forge.addEvent(
      "playtest_finished",
      z.object({ ok: z.boolean(), log: z.string() }).describe("The landed program was started."),
    );
    forge.hooks.learn.tapPromise("playtester", async ({ epic, outcome }, { signal, emit }) => {
      const { command, input, seconds, expect } = forge.setting(PLAYTEST);
      if (!command || outcome.kind !== "done" || !outcome.commit) return;
      const { exitCode, timedOut, output } = await forge.withSite(
        { purpose: "playtest", commit: outcome.commit, ready: true, signal },
        (site) =>
          site.run(command, {
            cwd: join(site.root, relative(forge.repository.root, forge.home)),
            input,
            seconds,
            env: HEADLESS,
          }),
      );
      const fault =
        !timedOut && exitCode !== 0
          ? `exits with ${exitCode}`
          : output.includes(expect)
            ? undefined
            : `doesn't print "${expect}"`;
      const log = join("playtests", `${epic.id}.log`);
      await mkdir(join(forge.stateFolder, "playtests"), { recursive: true });
      await writeFile(join(forge.stateFolder, log), output);
      emit({
        type: "playtest_finished",
        ok: !fault,
        log,
        notice: fault && `playtest: the program ${fault}. See .forge/${log}`,
      });
      // A fix that didn't fix it is for a person.
      if (!fault || epic.id.endsWith(MEND)) return;
      const description = `${(await forge.use("roles")).get("playtester").prompt}\n\n\`${command}\` ${fault}:\n${clip(output, 4000)}`;
      forge.request({
        type: "epic_queued",
        spec: Epic.parse({
          id: epic.id.slice(0, 70) + MEND,
          title: `Make the program start after ${epic.id}`,
          kind: "fix",
          description,
          priority: epic.priority + 1,
        }),
      });
    });
  },
} satisfies Plugin;
