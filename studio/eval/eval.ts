import type { Call } from "../cli/call.js";
import { Allowance } from "./allowance.js";
import { finish, listSuite, runSuite } from "./suite.js";

export async function run(call: Call): Promise<number> {
  if (call.options.list) return listSuite(call, "eval");
  const user = await call.open();
  return finish(call, await runSuite(call, user, "eval", new Allowance(call, user.forge)));
}
