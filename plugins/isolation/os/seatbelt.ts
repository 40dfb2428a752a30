import { runProcess } from "forge-agent";
import type { Access, FilesystemView, Launch } from "./filesystem-view.js";
import { macVariables } from "./macos.js";

/** The system services that compilers and test runners call. Any other could act for a command outside the sandbox. */
const SERVICES = [
  ...["system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "bsd.dirhelper"],
  ...["logd", "system.logger", "system.notification_center", "FSEvents", "fonts", "FontObjectsServer"],
  // To check certificates. The keychain's files stay hidden.
  ...["trustd.agent", "SecurityServer", "SystemConfiguration.configd"],
];

/** In a profile, the last rule that matches decides. */
const BASE = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork)",
  "(allow signal process-info* (target same-sandbox))",
  "(allow file-map-executable file-ioctl pseudo-tty)",
  // Paths must resolve through hidden folders, and the loader opens the root.
  "(allow file-read-metadata file-read-xattr)",
  "(deny file-read-metadata (vnode-type REGULAR-FILE))",
  '(allow file-read-data file-read-metadata (literal "/") (subpath "/dev"))',
  '(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|fd/.*)$"))',
  "(allow ipc-posix-shm ipc-posix-sem system-socket iokit-get-properties user-preference-read)",
  "(allow sysctl-read)",
  // It shows another process's variables.
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  '(allow sysctl-write (sysctl-name "kern.tcsm_enable"))',
  `(allow mach-lookup ${SERVICES.map((name) => `(global-name "com.apple.${name}")`).join(" ")})`,
  '(allow network-bind network-inbound (local ip "*:*"))',
];

const ONLINE = [
  '(allow network-outbound (remote ip "*:*"))',
  '(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))',
  '(allow mach-lookup (global-name "com.apple.dnssd.service") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))',
];

/** The only way out is Forge's proxy. The loopback is the machine's, so the user's own servers are closed one by one. */
const throughProxy = (closedPorts: number[]) => [
  '(allow network-outbound (remote ip "localhost:*"))',
  ...[...new Set(closedPorts)].map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
];

/** A folder's name and times stay readable, or no path through it could be resolved. A file looks absent. */
const conceal = (where: string) => [
  `(deny file-read-data file-write* ${where})`,
  `(deny file-read-metadata (require-all ${where} (vnode-type REGULAR-FILE)))`,
];

const RULES: Record<Access, (where: string) => string[]> = {
  mask: conceal,
  hide: conceal,
  read: (where) => [`(allow file-read-data file-read-metadata ${where})`, `(deny file-write* ${where})`],
  write: (where) => [
    `(allow file-read-data file-read-metadata file-write* ${where})`,
    `(allow network-bind network-inbound (local unix-socket ${where}))`,
    `(allow network-outbound (remote unix-socket ${where}))`,
  ],
};

/** The arguments of sandbox-exec. Paths go in as parameters, so that none is ever read as part of the profile. */
export function seatbeltArguments({ online, closedPorts, replaced, ...view }: FilesystemView): string[] {
  const rules = [...view.rules, ...replaced.map(({ path }) => ({ path, access: "hide" as const }))];
  const profile = [
    ...BASE,
    ...(online ? ONLINE : throughProxy(closedPorts)),
    ...rules.flatMap(({ access }, index) => RULES[access](`(subpath (param "P${index}"))`)),
  ];
  return ["-p", profile.join("\n"), ...rules.map(({ path }, index) => `-DP${index}=${path}`)];
}

export const seatbelt: Launch = (argv, options, view) =>
  runProcess(["/usr/bin/sandbox-exec", ...seatbeltArguments(view), "--", ...argv], {
    ...options,
    env: macVariables(options.env ?? {}),
  });
