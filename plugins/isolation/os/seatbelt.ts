import { runProcess } from "forge-agent";
import type { Access, Launch, View } from "./view.js";

/** In a profile, the last rule that matches decides. */
const BASE = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|fd/.*)$"))',
  // Each of these has another program act outside the sandbox, or shows another process's variables.
  "(deny appleevent-send lsopen job-creation)",
  "(deny process-info* (target others))",
  "(allow process-info* (target same-sandbox))",
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  "(deny network-outbound (remote unix-socket))",
];

const ONLINE = ['(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))'];
const OFFLINE = ['(deny network-outbound (remote ip "*:*"))', '(allow network-outbound (remote ip "localhost:*"))'];

const RULES: Record<Access, (where: string) => string[]> = {
  // Names and times stay readable, or no path through the folder could be resolved.
  veil: (where) => [`(deny file-read-data file-write* ${where})`],
  hide: (where) => [`(deny file-read-data file-write* ${where})`],
  read: (where) => [`(allow file-read-data ${where})`, `(deny file-write* ${where})`],
  write: (where) => [
    `(allow file-read-data file-write* ${where})`,
    `(allow network-outbound (remote unix-socket ${where}))`,
  ],
};

/** The arguments of sandbox-exec. Paths go in as parameters, so that none is ever read as part of the profile. */
export function seatbeltArguments({ rules, network }: View): string[] {
  const profile = [
    ...BASE,
    ...(network ? ONLINE : OFFLINE),
    ...rules.flatMap(({ access }, index) => RULES[access](`(subpath (param "P${index}"))`)),
  ];
  return ["-p", profile.join("\n"), ...rules.map(({ path }, index) => `-DP${index}=${path}`)];
}

export const seatbelt: Launch = (argv, options, view) =>
  runProcess(["/usr/bin/sandbox-exec", ...seatbeltArguments(view), "--", ...argv], options);
