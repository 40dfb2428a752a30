import { mkdir } from "node:fs/promises";
import { argvOf, clip, type Forge, type Isolation, type RunOptions, UsageError } from "forge-agent";
import { outermost, reals } from "../paths.js";
import { secretFilesBeside, secretFilesOf } from "../secret-files.js";
import { bubblewrap } from "./bubblewrap.js";
import { seatbelt } from "./seatbelt.js";
import { surroundingsOf } from "./surroundings.js";
import { viewOf } from "./view.js";

const HOW_TO_GET_ONE: Partial<Record<NodeJS.Platform, string>> = {
  linux:
    "Install bubblewrap (`apt install bubblewrap`, `dnf install bubblewrap`) and allow it user namespaces: Ubuntu 24.04 needs an AppArmor profile for it, and most containers forbid them.",
  darwin: "Seatbelt can't start inside another sandbox: run Forge from a plain terminal.",
};

/** The system's sandbox, once a command has really run in it. */
export async function openSandbox(forge: Forge): Promise<Isolation> {
  const launch = process.platform === "darwin" ? seatbelt : bubblewrap();
  const surroundings = surroundingsOf(forge);
  const secrets = (
    await Promise.all([secretFilesOf(forge), secretFilesBeside([...surroundings.named, ...reals(surroundings.linked)])])
  ).flat();
  const run: Isolation["run"] = async (command, options, sandbox) => {
    // A cache that can't be made is one that the command does without.
    await Promise.allSettled(outermost(sandbox.writable).map((path) => mkdir(path, { recursive: true })));
    const view = viewOf(sandbox, options.env ?? {}, { ...surroundings, secrets });
    // The shell gives a missing program its usual exit code.
    return launch(["/bin/sh", "-c", 'exec "$@"', "forge", ...argvOf(command)], options, view);
  };

  const trial: RunOptions = { cwd: "/", env: {}, seconds: 60 };
  const { exitCode, output } = await run(":", trial, { writable: [], readable: [], hidden: [], network: false });
  if (exitCode === 0) return { name: "os", run };
  throw new UsageError(
    [
      `There is no working sandbox on this machine (${clip(output.trim(), 300)}).`,
      HOW_TO_GET_ONE[process.platform],
      "Or set `isolation: docker` in studio/config.yaml. To let agents and their tests run with all of your rights, set `isolation: none`, or pass `--isolation none`.",
    ]
      .filter(Boolean)
      .join(" "),
  );
}
