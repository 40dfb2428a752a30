import { clip, type Environment, isEvent, type Plugin, runProcess, setting } from "forge-agent";
import { z } from "zod";

const NOTIFY = setting(
  "notify",
  z
    .string()
    .default("")
    .describe(
      "A command run on each outcome, with the event as JSON on standard input, and FORGE_EPIC, FORGE_OUTCOME, FORGE_CAUSE and FORGE_MESSAGE set.",
    ),
);

export default {
  name: "notify",
  apiVersion: 1,
  description: "Runs the `notify` command on each outcome.",
  settings: [NOTIFY],
  apply(forge) {
    const command = forge.setting(NOTIFY);
    if (!command) return;
    const running = new Set<Promise<unknown>>();
    forge.addEvent(
      "notify_failed",
      z.object({ output: z.string() }).describe("The notify command failed. The outcome stands."),
    );
    forge.onClose(() => Promise.all(running));
    forge.onStart(() =>
      forge.onEvent((event) => {
        if (!isEvent(event, "epic_outcome")) return;
        const { epic = "", kind, cause, message } = event;
        const env = {
          ...(process.env as Environment),
          FORGE_EPIC: epic,
          FORGE_OUTCOME: kind,
          FORGE_CAUSE: cause,
          FORGE_MESSAGE: clip(message, 4000).replaceAll("\0", ""),
        };
        const sent = runProcess(command, {
          cwd: forge.home,
          env,
          input: `${JSON.stringify(event)}\n`,
          seconds: 30,
        }).then(({ exitCode, output }) => {
          running.delete(sent);
          if (exitCode !== 0)
            forge.emit({
              type: "notify_failed",
              epic,
              output: clip(output, 1000),
              notice: `notify failed: ${clip(output, 200)}`,
            });
        });
        running.add(sent);
      }),
    );
  },
} satisfies Plugin;
