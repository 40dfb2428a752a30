import type { JournalEvent, Recorded } from "forge-agent";
import type { KernelEvent } from "#kernel";
import { ForgeCommand } from "./command.js";
import { ForgeProcessError } from "./errors.js";
import { toArguments } from "./flags.js";
import type { ForgeConfig, RunOptions } from "./options.js";

/** Checks an event's type, and narrows it for TypeScript. Comparing `type` can't narrow, since plugins add types. */
export function isEvent<Type extends KernelEvent["type"]>(
  event: { type: string },
  type: Type,
): event is Recorded<Type> {
  return event.type === type;
}

/**
 * Builds the backlog, like `forge run`, and yields each event.
 * An epic that fails doesn't throw: read the `epic_outcome` and `run_finished` events.
 */
export async function* run(options: RunOptions = {}, config: ForgeConfig = {}): AsyncGenerator<JournalEvent, void> {
  const { once = true, until } = options;
  const flags = toArguments({
    "--once": once,
    "--max-tasks": options.maxTasks,
    "--max-epic-retries": options.maxEpicRetries,
    "--until": until instanceof Date ? until.toISOString() : until,
    "--isolation": options.isolation,
    "--profile": options.profile,
  });
  const args = ["run", ...flags];
  const command = new ForgeCommand<JournalEvent>({ args, options, config, graceSeconds: 30, key: "type" });
  let hasFinished = false;
  for await (const event of command) {
    hasFinished ||= isEvent(event, "run_finished");
    yield event;
  }
  if (!hasFinished) throw new ForgeProcessError("finishing its run", command.exit);
}
