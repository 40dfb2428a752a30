import type { Forge } from "forge-agent";
import { z } from "zod";
import type { Notify } from "./sandboxed.js";

const SandboxNotice = z
  .object({ notice: z.string() })
  .describe("The sandbox refused a host, or withheld a credential. The notice names the setting that allows it.");

/** In a run, a notice is an event. A command such as `forge verify` keeps no journal, and prints it. */
export function createNotifier(forge: Forge): Notify {
  const reported = new Set<string>();
  let isRun = false;
  forge.addEvent("sandbox_notice", SandboxNotice);
  forge.onStart(({ dryRun }) => {
    isRun ||= !dryRun;
  });
  return (notice, epic) => {
    if (reported.has(`${epic} ${notice}`)) return;
    reported.add(`${epic} ${notice}`);
    if (isRun) forge.emit({ type: "sandbox_notice", notice, epic });
    else console.error(`forge: ${notice}`);
  };
}
