import { clip, type Forge, isEvent, type Plugin, type Recorded, runProcess, setting } from "forge-agent";
import { z } from "zod";
import { messageOf } from "#kernel";
import { shorten } from "#shared";
import { onOwnRun } from "./own-run.js";

const NOTIFY = setting(
  "notify",
  z
    .string()
    .default("")
    .describe(
      "A command run on each outcome, with the event as JSON on standard input, and FORGE_EPIC, FORGE_OUTCOME, FORGE_CAUSE, FORGE_MESSAGE and FORGE_QUESTION set.",
    ),
  { why: "runs a command with your rights", runs: true },
);

const TIMEOUT_SECONDS = 30;

const toVariable = (text: string): string => clip(text, 4000).replaceAll("\0", "");

async function send(forge: Forge, command: string, event: Recorded<"epic_outcome">): Promise<void> {
  const { epic = "", kind, cause, message, question = "" } = event;
  const env = {
    ...forge.env,
    FORGE_EPIC: epic,
    FORGE_OUTCOME: kind,
    FORGE_CAUSE: cause,
    FORGE_MESSAGE: toVariable(message),
    FORGE_QUESTION: toVariable(question),
  };
  const options = { cwd: forge.home, env, input: `${JSON.stringify(event)}\n`, seconds: TIMEOUT_SECONDS };
  const result = await runProcess(command, options).catch((error) => ({ exitCode: null, output: messageOf(error) }));
  if (result.exitCode === 0) return;
  const output = clip(result.output, 1000);
  const why =
    shorten(output.trim(), 200) || `it exited with ${result.exitCode ?? `a signal, or took over ${TIMEOUT_SECONDS} s`}`;
  forge.emit({ type: "notify_failed", epic, output, notice: `notify failed: ${why}` });
}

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
      z.object({ output: z.string() }).describe("The notify command failed. The outcome is not affected."),
    );
    forge.onClose(() => Promise.all(running));
    onOwnRun(forge, (event) => {
      if (!isEvent(event, "epic_outcome")) return;
      const sent = send(forge, command, event).finally(() => running.delete(sent));
      running.add(sent);
    });
  },
} satisfies Plugin;
