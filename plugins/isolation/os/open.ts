import { mkdir } from "node:fs/promises";
import { clip, type Forge, type Isolation, type RunOptions, UsageError } from "forge-agent";
import { argvOf, messageOf } from "#kernel";
import type { Backend } from "../backend.js";
import { existingRealPaths, outermost } from "../paths.js";
import { type Notify, Sandboxed } from "../sandboxed.js";
import { findSecretFilesBeside } from "../secret-files.js";
import { bubblewrap, startRelay } from "./bubblewrap.js";
import { buildView, findToolPaths } from "./filesystem-view.js";
import { findHostPaths } from "./host-paths.js";
import { seatbelt } from "./seatbelt.js";
import { findSecretToolSettings, readMiseVersions } from "./tool-settings.js";

const INSTALL_ADVICE: Partial<Record<NodeJS.Platform, string>> = {
  linux:
    "Install bubblewrap (`apt install bubblewrap`, `dnf install bubblewrap`) and allow it user namespaces: Ubuntu 24.04 needs an AppArmor profile for it, and most containers forbid them.",
  darwin: "Seatbelt can't start inside another sandbox: run Forge from a plain terminal.",
};

/** The system's sandbox, once a command has really run in it. */
export async function openSandbox(forge: Forge, notify: Notify): Promise<Isolation> {
  const isMac = process.platform === "darwin";
  const launch = isMac ? seatbelt : bubblewrap();
  const hostPaths = findHostPaths(forge);
  const searchPath = { PATH: forge.env.PATH ?? "" };
  const miseVersions = readMiseVersions(hostPaths.homes);
  const secrets = [
    ...(await findSecretFilesBeside([...hostPaths.named, ...existingRealPaths(hostPaths.linked)])),
    ...(await findSecretToolSettings(findToolPaths(searchPath, { ...hostPaths, named: [], secrets: [] }))),
  ];
  const hostPathsWithSecrets = { ...hostPaths, secrets };
  const backend: Backend = {
    name: "os",
    homeToolPaths: findToolPaths(searchPath, hostPathsWithSecrets),
    startRelay: isMac ? undefined : startRelay,
    async run(command, options, confinement) {
      // A cache that can't be made is one that the command does without.
      await Promise.allSettled(outermost(confinement.writable).map((path) => mkdir(path, { recursive: true })));
      const replaced = { ...confinement.replaced };
      for (const [path, text] of Object.entries(miseVersions)) replaced[path] = isolation.writeScratchFile(text);
      const view = buildView({ ...confinement, replaced }, options.env ?? {}, hostPathsWithSecrets);
      // The shell gives a missing program its usual exit code.
      return launch(["/bin/sh", "-c", 'exec "$@"', "forge", ...argvOf(command)], options, view);
    },
  };
  const isolation: Sandboxed = await Sandboxed.open(forge, backend, notify);

  const testOptions: RunOptions = { cwd: "/", env: {}, seconds: 60 };
  const { exitCode, output } = await isolation
    .run(":", testOptions, { writable: [], readable: [], hidden: [], network: false })
    .catch((error: unknown) => ({ exitCode: 1, output: messageOf(error) }));
  if (exitCode === 0) return isolation;
  throw new UsageError(
    [
      `There is no working sandbox on this machine (${clip(output.trim(), 300)}).`,
      INSTALL_ADVICE[process.platform],
      "Or set `isolation: docker` in studio/config.yaml. To let agents and their tests run with all of your rights, set `isolation: none`, or pass `--isolation none`.",
    ]
      .filter(Boolean)
      .join(" "),
  );
}
