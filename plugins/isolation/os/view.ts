import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { Environment, Ran, RunOptions, Sandbox } from "forge-agent";
import { isFolder, isWithin, linksOnTheWay, outermost, realOf, reals } from "../paths.js";
import { CREDENTIALS_AT_HOME, SHARED_AT_HOME, SYSTEM_CREDENTIALS, SYSTEM_NEEDS, TOOLS_AT_HOME } from "./places.js";
import type { Surroundings } from "./surroundings.js";

/** A veiled folder looks empty, and what is written to it is lost. A hidden one refuses writes too. */
export type Access = "veil" | "read" | "write" | "hide";

/** The machine as one command sees it. Whatever no rule covers is read-only. */
export interface View {
  /** Real paths, each after those that it lies in. The last rule that covers a path decides. */
  rules: { path: string; access: Access }[];
  /** Symbolic links that lead to granted paths, and that a veil would take away. */
  links: { path: string; target: string }[];
  network: boolean;
}

export type Launch = (argv: string[], options: RunOptions, view: View) => Promise<Ran>;

export function viewOf(sandbox: Sandbox, env: Environment, around: Surroundings & { secrets: string[] }): View {
  const atHome = (paths: string[]) => around.homes.flatMap((home) => paths.map((path) => join(home, path)));
  const writable = outermost(sandbox.writable.map((path) => resolve(path)));
  const granted = [...writable, ...sandbox.readable.map((path) => resolve(path))];
  const veiled = reals(around.veiled).filter((path) => path !== "/");
  const credentials = reals([...atHome(CREDENTIALS_AT_HOME), ...SYSTEM_CREDENTIALS, ...around.secrets]);
  const tooWide = new Set(["/", ...veiled, ...around.veiled, ...atHome(SHARED_AT_HOME)]);

  const inVariables = Object.values(env).flatMap((value) => value.split(delimiter).filter(isAbsolute));
  const pointedTo = [...around.named, ...inVariables]
    .map((path) => resolve(path))
    // A command may have put a link in what it was granted, so no link there is followed.
    .filter((path) => !granted.some((folder) => isWithin(folder, path)))
    .map((path) => installationOf(path, tooWide));
  const tools = [...new Set([...atHome(TOOLS_AT_HOME), ...SYSTEM_NEEDS, ...pointedTo])].filter((path) => {
    const real = realOf(path);
    return real && !tooWide.has(real) && !credentials.some((credential) => isWithin(credential, real));
  });

  // An installer may keep its program in the folder that holds the login, as Codex's does.
  const programs = reals(around.linked)
    .map((path) => installationOf(path, new Set([...tooWide, ...credentials])))
    .filter((path) => !credentials.includes(path));

  // Of two rules for one path, the later stands.
  const ranked: [Access, string[]][] = [
    ["veil", veiled],
    [
      "read",
      [...reals(tools), ...programs].filter((tool) => !reals(writable).some((folder) => isWithin(folder, tool))),
    ],
    ["hide", credentials],
    ["read", reals(sandbox.readable)],
    ["write", reals(writable)],
    ["hide", reals(sandbox.hidden)],
  ];
  const wanted = new Map(ranked.flatMap(([access, paths]) => paths.map((path) => [path, access] as const)));
  const rules: View["rules"] = [];
  const accessTo = (path: string) => rules.findLast((rule) => isWithin(rule.path, path))?.access ?? "read";
  for (const [path, access] of [...wanted].sort(([a], [b]) => a.length - b.length)) {
    const inherited = accessTo(path);
    const needless = access === "hide" ? inherited === "veil" || inherited === "hide" : access === inherited;
    if (!needless || access === "veil") rules.push({ path, access });
  }

  const links = [...new Set([...tools, ...granted, ...around.linked].flatMap(linksOnTheWay))]
    .filter((path) => accessTo(path) === "veil")
    .map((path) => ({ path, target: realOf(path) ?? path }));
  return { rules, links, network: sandbox.network };
}

const STANDS_ALONE = /(^|\/)package\.json$|\.(pem|crt|cer|der|key|p12)$/i;

/** A program needs what lies beside it: a script its folder, and a `bin` its `lib`. A certificate needs nothing. */
function installationOf(path: string, tooWide: Set<string>): string {
  const widened = (from: string) => (tooWide.has(dirname(from)) ? from : dirname(from));
  if (!realOf(path)) return path;
  const folder = isFolder(path) || STANDS_ALONE.test(path) ? path : widened(path);
  return ["bin", ".bin", "sbin", "shims"].includes(basename(folder)) ? widened(folder) : folder;
}
