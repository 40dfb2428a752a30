import { delimiter, join } from "node:path";
import type { Environment } from "forge-agent";
import { FORGE_FOLDER } from "#kit";

export const MAC_PROGRAMS = join(FORGE_FOLDER, "plugins/isolation/os/macos");

/** Seatbelt can only deny a path, not replace it. So tools that would use a denied path are pointed at another. */
export function macVariables(env: Environment): Environment {
  const { TMPDIR, PATH } = env;
  if (!TMPDIR) return env;
  return {
    ...env,
    PATH: [MAC_PROGRAMS, PATH].join(delimiter),
    xcrun_db: join(TMPDIR, "xcrun_db"),
    CLANG_MODULE_CACHE_PATH: join(TMPDIR, "clang-modules"),
    TMPPREFIX: join(TMPDIR, "zsh"),
    // Java reads neither TMPDIR nor, for a socket of both families, Seatbelt's rule for the loopback.
    JAVA_TOOL_OPTIONS:
      `${env.JAVA_TOOL_OPTIONS ?? ""} -Djava.io.tmpdir=${TMPDIR} -Djava.net.preferIPv4Stack=true`.trim(),
  };
}
