import type { Call } from "../cli/call.js";
import { CommandBudget } from "./budget.js";
import { finish, listSuite, runSuite } from "./suite.js";

export async function run(call: Call): Promise<number> {
  if (call.options.list) return listSuite(call, "eval");
  const user = await call.open();
  return finish(call, await runSuite(call, user, "eval", new CommandBudget(call, user.forge)));
}
