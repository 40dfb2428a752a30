import { createInterface } from "node:readline/promises";
import type { CommandCall } from "forge-agent";
import { quote } from "forge-agent/kit";
import type { ConsentOptions } from "#internal";
import { sanitizeText } from "./terminal.js";

/** How a command asks the user to allow a cloned repository's config. `base` is the commit that the config is from. */
export function consentOptions(
  { options, signal }: Pick<CommandCall, "options" | "signal">,
  base?: string,
): ConsentOptions {
  const flags = Object.entries({ base, config: options.config, profile: options.profile, worker: options.worker })
    .filter(([, value]) => typeof value === "string")
    .map(([name, value]) => ` --${name} ${quote(`${value}`)}`);
  const hasTerminal = process.stdin.isTTY && process.stderr.isTTY;
  return {
    allowCommand: `forge config allow${flags.join("")}`,
    confirm: hasTerminal ? (request) => askYesOrNo(`${sanitizeText(request)}\nAllow this? [y/N] `, signal) : undefined,
  };
}

async function askYesOrNo(question: string, signal: AbortSignal): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, terminal: false });
  const ended = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
  process.stderr.write(question);
  try {
    return /^y(es)?$/i.test((await Promise.race([lines.question("", { signal }), ended])).trim());
  } finally {
    lines.close();
  }
}
