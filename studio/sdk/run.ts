import type { JournalEvent, KernelEvent, Recorded } from "forge-agent";
import { ForgeCommand } from "./command.js";
import { ForgeProcessError } from "./errors.js";
import { argumentsOf } from "./flags.js";
import type { ForgeConfig, RunOptions } from "./options.js";

export type { JournalEvent, Recorded };

/** Narrows an event to one of the kernel's types. Plugins add others, so comparing `type` can't. */
export function isEvent<Type extends KernelEvent["type"]>(
  event: { type: string },
  type: Type,
): event is Recorded<Type> {
  return event.type === type;
}

/** Works the backlog, as `forge run`. An epic that isn't done is no exception: see `epic_outcome` and `run_finished`. */
export async function* run(options: RunOptions = {}, config: ForgeConfig = {}): AsyncGenerator<JournalEvent, void> {
  const { once = true, until } = options;
  const flags = argumentsOf({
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
