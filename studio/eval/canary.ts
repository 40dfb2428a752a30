import { UsageError } from "forge-agent";
import type { Call } from "../cli/call.js";
import { CommandBudget } from "./budget.js";
import { readGate } from "./gate.js";
import { prepareReplay } from "./replay.js";
import { finish, listSuite, runSuite } from "./suite.js";

export async function run(call: Call): Promise<number> {
  if (call.options.list) return listSuite(call, "canary");
  const given = (...names: string[]) => names.some((name) => call.options[name] !== undefined);
  if (!call.options.replay && given("against", "shadow", "threshold", "limit"))
    throw new UsageError("--against, --shadow, --threshold and --limit apply only to a replay. Add --replay.");
  if (call.options.replay && given("only", "saveBaseline", "keep"))
    throw new UsageError("--only, --save-baseline and --keep don't apply to a replay. Remove --replay.");

  const user = await call.open();
  const budget = new CommandBudget(call, user.forge);
  if (call.options.replay) return finish(call, await (await prepareReplay(call, user))(budget));

  // Prepared first, so that a replay that can't start costs nothing, and doesn't judge this run's own traffic.
  const isGated = !call.options.saveBaseline && readGate(user.project.home) !== undefined;
  const replay = isGated ? await prepareReplay(call, user) : undefined;
  const epics = await runSuite(call, user, "canary", budget);
  if (!replay) return finish(call, epics);
  const { text, ...replayed } = await replay(budget);
  return finish(call, { ...epics, replay: replayed, ok: epics.ok && replayed.ok, text: `${epics.text}\n${text}` });
}
