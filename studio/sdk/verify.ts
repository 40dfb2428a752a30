import type { Receipt } from "forge-agent";
import { ForgeCommand } from "./command.js";
import { ForgeProcessError } from "./errors.js";
import { toArguments } from "./flags.js";
import type { ForgeConfig, VerifyOptions } from "./options.js";

/** Proves a change, like `forge verify`. It resolves for every verdict, so check that `verdict` is `pass`. */
export async function verify(options: VerifyOptions = {}, config: ForgeConfig = {}): Promise<Receipt> {
  const flags = toArguments({
    "--base": options.base,
    "--head": options.head,
    "--task": options.task,
    "--held-out": options.heldOut,
    "--kind": options.kind,
    "--must-pass": options.mustPass,
    "--changes-tests": options.changesTests,
    "--claim": options.claim,
    "--mutate": options.mutate,
    "--config": options.configFile,
    "--isolation": options.isolation,
    "--profile": options.profile,
  });
  const args = ["verify", ...flags];
  const command = new ForgeCommand<Receipt>({ args, options, config, graceSeconds: 30, key: "verdict" });
  let receipt: Receipt | undefined;
  for await (const line of command) receipt = line;
  // A pass counts only where the exit code says so too.
  if (!receipt || (receipt.verdict === "pass" && command.exit.exitCode !== 0))
    throw new ForgeProcessError("a receipt", command.exit);
  return receipt;
}
