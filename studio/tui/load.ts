import { UsageError } from "forge-agent";
import type { Call } from "../cli/call.js";

export const canDraw = ({ options }: Call): boolean =>
  process.stdout.isTTY === true && process.env.TERM !== "dumb" && !options.json;

export function requireTerminal(call: Call, command: string, instead: string): void {
  if (!canDraw(call) || !process.stdin.isTTY)
    throw new UsageError(`\`forge ${command}\` needs a terminal, and has no JSON form. Use \`${instead}\`.`);
}

/**
 * Both variables are read once, as the modules load. React's development build keeps a record of every render, which
 * a night's run can't afford; and Ink draws nothing where it sees CI.
 */
export async function loadInk(): Promise<typeof import("./ink.js")> {
  const wanted = { NODE_ENV: "production", CI: "false", CONTINUOUS_INTEGRATION: "false" };
  const before = Object.keys(wanted).map((name) => [name, process.env[name]] as const);
  Object.assign(process.env, wanted);
  try {
    return await import("./ink.js");
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}
