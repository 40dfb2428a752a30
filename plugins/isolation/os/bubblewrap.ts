import { delimiter, dirname, isAbsolute, join } from "node:path";
import { runProcess, Unavailable } from "forge-agent";
import { Commons } from "../commons.js";
import { isFolder, realOf } from "../paths.js";
import type { Launch, View } from "./view.js";

/** Found on Forge's own PATH: a command's PATH leads into its worktree, where anything may call itself bwrap. */
const programAt = (name: string): string =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find(realOf) ?? `/usr/bin/${name}`;

/**
 * Each command gets mounts and a user namespace of its own, and no privileges. It also gets its own process table,
 * which ends with it, unless it lingers: then it joins its site's.
 */
export function bubblewrap(): Launch {
  const [bwrap, nsenter] = [programAt("bwrap"), programAt("nsenter")];
  const commons = new Commons((closed) => holdNamespaces(bwrap, closed));
  return async (argv, options, view) => {
    const holder = await commons.of(options);
    const sharesProcesses = holder !== undefined && options.lingerUntil?.aborted === false;
    const sharesLoopback = holder !== undefined && !view.network;
    const joined = [...(sharesProcesses ? ["--pid", "--mount"] : []), ...(sharesLoopback ? ["--net"] : [])];
    return runProcess(
      [
        ...(joined.length > 0 ? [nsenter, `--target=${holder}`, "--user", "--preserve-credentials", ...joined] : []),
        ...[bwrap, "--unshare-user", "--unshare-ipc", "--cap-drop", "ALL"],
        // Without this one, root could not start a sandbox within the sandbox, as agents do for their commands.
        ...(process.getuid?.() === 0 ? ["--cap-add", "CAP_SETFCAP"] : []),
        ...(sharesProcesses ? [] : ["--unshare-pid", "--die-with-parent"]),
        ...(view.network || sharesLoopback ? [] : ["--unshare-net"]),
        ...mountsOf(view, options.env?.TMPDIR),
        ...["--chdir", options.cwd ?? process.cwd(), "--", ...argv],
      ],
      options,
    );
  };
}

function mountsOf({ rules, links }: View, temp: string | undefined): string[] {
  const ownTemp = rules.find(({ path, access }) => path === temp && access === "write")?.path;
  const mounts = rules.flatMap(({ path, access }) => {
    if (access === "read") return ["--ro-bind-try", path, path];
    if (access === "write") return ["--bind", path, path];
    if (access === "hide" && !isFolder(path)) return ["--ro-bind", "/dev/null", path];
    if (path !== "/tmp" || !ownTemp) return ["--tmpfs", path];
    // Many programs ignore TMPDIR, so /tmp is the site's temp folder too. Whatever leads to a later mount is made a
    // mount itself, which a command can't swap for a link.
    const ways = [...rules, ...links].flatMap((rule) => dirname(rule.path).match(/^\/tmp\/[^/]+/) ?? []);
    return ["--bind", ownTemp, path, ...[...new Set(ways)].flatMap((way) => ["--tmpfs", way])];
  });
  const sealed = rules.filter(({ path, access }) => access === "hide" && isFolder(path));
  return [
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...mounts,
    ...links.filter(({ path }) => dirname(path) !== "/tmp").flatMap(({ path, target }) => ["--symlink", target, path]),
    ...sealed.flatMap(({ path }) => ["--remount-ro", path]),
  ];
}

/** Starts an idle first process in new namespaces, and gives its id. When it ends, the system ends all others there. */
function holdNamespaces(bwrap: string, closed: AbortSignal): Promise<number> {
  const holder = [
    ...[bwrap, "--unshare-user", "--unshare-pid", "--unshare-net", "--die-with-parent", "--as-pid-1"],
    ...["--dev-bind", "/", "/", "--proc", "/proc", "--info-fd", "4"],
    ...["/bin/sh", "-c", "echo ready; while :; do sleep 3600; done"],
  ];
  return new Promise((resolve, reject) => {
    let said = "";
    const onOutput = (text: string, stream: string) => {
      if (stream === "stdout") said += text;
      if (said.endsWith("ready\n")) resolve(JSON.parse(said.slice(0, -"ready\n".length))["child-pid"]);
    };
    const env = { PATH: process.env.PATH ?? "" };
    runProcess(["/bin/sh", "-c", 'exec "$@" 4>&1', "forge", ...holder], {
      cwd: "/",
      env,
      signal: closed,
      onOutput,
    }).then(({ stderr }) => reject(new Unavailable(`The sandbox did not start: ${stderr.trim()}`)), reject);
  });
}
