import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { delimiter, dirname, isAbsolute } from "node:path";
import { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { runProcess, Unavailable } from "forge-agent";
import which from "which";
import { messageOf } from "#kernel";
import { RELAY_PROGRAM, type Relay } from "../network/private-network.js";
import { isFolder } from "../paths.js";
import { SharedNamespaces } from "../shared-namespace.js";
import type { FilesystemView, Launch } from "./filesystem-view.js";

/** Searches Forge's own PATH. A command's PATH includes its worktree, where any file could be named bwrap. */
function findProgram(name: string): string {
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute), "/usr/bin"];
  return which.sync(name, { path: folders.join(delimiter), nothrow: true }) ?? `/usr/bin/${name}`;
}

const enter = (pid: string | number, ...namespaces: string[]) => [
  ...[findProgram("nsenter"), `--target=${pid}`, "--user", "--preserve-credentials"],
  ...namespaces,
];

/** Without this one, root could not start a sandbox within the sandbox, as agents do for their commands. */
const ROOT_CAPABILITY = process.getuid?.() === 0 ? ["--cap-add", "CAP_SETFCAP"] : [];

/**
 * Each command gets mounts and a user namespace of its own, and no privileges. It also gets its own process table,
 * which ends with it, unless it lingers: then it joins its site's.
 */
export function bubblewrap(): Launch {
  const bwrap = findProgram("bwrap");
  const namespaces = new SharedNamespaces<number>();
  return async (argv, options, view) => {
    const holder = await namespaces.join(options, async (closed) =>
      holdPidNamespace(bwrap, await view.relay(), closed),
    );
    return runProcess(
      [
        ...(view.online ? [] : enter(await view.relay(), "--net")),
        ...(holder ? enter(holder, "--pid", "--mount") : []),
        ...[bwrap, "--unshare-user", "--unshare-ipc", "--cap-drop", "ALL", ...ROOT_CAPABILITY],
        ...(holder ? [] : ["--unshare-pid", "--die-with-parent"]),
        ...mountArguments(view, options.env?.TMPDIR),
        ...["--chdir", options.cwd ?? process.cwd(), "--", ...argv],
      ],
      options,
    );
  };
}

/** The relay ends when its input closes, as it does when Forge ends in any way. */
export async function startRelay(): Promise<Relay> {
  const child = spawn(
    findProgram("bwrap"),
    [
      ...["--unshare-user", "--unshare-net", "--cap-drop", "ALL", "--cap-add", "CAP_NET_BIND_SERVICE"],
      ...["--dev-bind", "/", "/", process.execPath, RELAY_PROGRAM],
    ],
    { cwd: "/", env: {}, detached: true },
  );
  const ended = once(child, "spawn")
    .then(() => text(child.stderr))
    .catch(messageOf);
  const stream = Duplex.from({ readable: child.stdout, writable: child.stdin }).on("error", () => {});
  // An idle network must not keep Forge from ending.
  for (const handle of [child, ...(child.stdio as unknown as Socket[])]) handle?.unref();
  return { stream, ended, stop: async () => child.stdin.destroy() };
}

function mountArguments({ rules, links, replaced }: FilesystemView, temp: string | undefined): string[] {
  const ownTemp = rules.find(({ path, access }) => path === temp && access === "write")?.path;
  const mounts = rules.flatMap(({ path, access }) => {
    if (access === "read") return ["--ro-bind-try", path, path];
    if (access === "write") return ["--bind", path, path];
    if (access === "hide" && !isFolder(path)) return ["--ro-bind", "/dev/null", path];
    if (path !== "/tmp" || !ownTemp) return ["--tmpfs", path];
    // Many programs ignore TMPDIR, so /tmp is the site's temp folder too. Whatever leads to a later mount is made a
    // mount itself, which a command can't swap for a link.
    const parents = [...rules, ...links].flatMap((rule) => dirname(rule.path).match(/^\/tmp\/[^/]+/) ?? []);
    return ["--bind", ownTemp, path, ...[...new Set(parents)].flatMap((parent) => ["--tmpfs", parent])];
  });
  const sealed = rules.filter(({ path, access }) => access === "hide" && isFolder(path));
  return [
    ...["--dev", "/dev", "--proc", "/proc"],
    ...mounts,
    ...links.filter(({ path }) => dirname(path) !== "/tmp").flatMap(({ path, target }) => ["--symlink", target, path]),
    ...replaced.flatMap(({ path, file }) => ["--ro-bind", file, path]),
    ...sealed.flatMap(({ path }) => ["--remount-ro", path]),
    ...["--remount-ro", "/"],
  ];
}

/**
 * Starts an idle first process in a new PID namespace, and returns its id. When it ends, so do all others there.
 * It starts below the relay's user namespace, so that a command can join both.
 */
function holdPidNamespace(bwrap: string, relay: string, closed: AbortSignal): Promise<number> {
  const holder = [
    ...enter(relay),
    ...[bwrap, "--unshare-user", "--unshare-pid", "--die-with-parent", "--as-pid-1"],
    ...["--dev-bind", "/", "/", "--proc", "/proc", "--info-fd", "4"],
    ...["/bin/sh", "-c", "echo ready; while :; do sleep 3600; done"],
  ];
  return new Promise((resolve, reject) => {
    let stdout = "";
    const onOutput = (text: string, stream: string) => {
      if (stream === "stdout") stdout += text;
      if (stdout.endsWith("ready\n")) resolve(JSON.parse(stdout.slice(0, -"ready\n".length))["child-pid"]);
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
