import { existsSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { Environment, ProcessResult, RunOptions } from "forge-agent";
import type { Confinement } from "../backend.js";
import { isFolder, isWithin, linksOnTheWay, outermost, realOf, reals } from "../paths.js";
import { CREDENTIALS_AT_HOME, SHARED_AT_HOME, SYSTEM_CREDENTIALS, SYSTEM_NEEDS, TOOLS_AT_HOME } from "./places.js";
import type { Surroundings } from "./surroundings.js";

/** A veiled folder looks empty, and what is written to it is lost. A hidden one refuses writes too. */
export type Access = "veil" | "read" | "write" | "hide";

/** The machine as one command sees it. Whatever no rule covers is read-only. */
export interface View extends Pick<Confinement, "online" | "relay" | "closedPorts"> {
  /** Real paths, each after those that it lies in. The last rule that covers a path decides. */
  rules: { path: string; access: Access }[];
  /** Symbolic links that lead to granted paths, and that a veil would take away. */
  links: { path: string; target: string }[];
  /** Readable files that others stand in for. */
  replaced: { path: string; file: string }[];
}

export type Launch = (argv: string[], options: RunOptions, view: View) => Promise<ProcessResult>;

type Around = Surroundings & { secrets: string[] };

const atHome = ({ homes }: Around, paths: string[]) => homes.flatMap((home) => paths.map((path) => join(home, path)));
const credentialsOf = (around: Around) =>
  reals([...atHome(around, CREDENTIALS_AT_HOME), ...SYSTEM_CREDENTIALS, ...around.secrets]);

/** The programs that a command can read: the usual ones, and those that its variables or the config lead to. */
export function toolsOf(env: Environment, around: Around, granted: string[] = []): string[] {
  const credentials = credentialsOf(around);
  const tooWide = new Set(["/", ...reals(around.veiled), ...around.veiled, ...atHome(around, SHARED_AT_HOME)]);
  const inVariables = Object.values(env).flatMap((value) => value.split(delimiter).filter(isAbsolute));
  const pointedTo = [...around.named, ...inVariables]
    .map((path) => resolve(path))
    // A command may have put a link in what it was granted, so no link there is followed.
    .filter((path) => !granted.some((folder) => isWithin(folder, path)))
    .flatMap((path) => installationOf(path, tooWide, around));
  const tools = [...new Set([...atHome(around, TOOLS_AT_HOME), ...SYSTEM_NEEDS, ...pointedTo])].filter((path) => {
    const real = realOf(path);
    return real && !tooWide.has(real) && !credentials.some((credential) => isWithin(credential, real));
  });
  // An installer may keep its program in the folder that holds the login, as Codex's does.
  const notWidened = new Set([...tooWide, ...credentials]);
  const programs = reals(around.linked).flatMap((path) => installationOf(path, notWidened, around));
  return [...tools, ...programs.filter((path) => !notWidened.has(path))];
}

export function viewOf(confinement: Confinement, env: Environment, around: Around): View {
  const { online, relay, closedPorts } = confinement;
  const writable = outermost(confinement.writable.map((path) => resolve(path)));
  const granted = [...writable, ...confinement.readable.map((path) => resolve(path))];
  const tools = toolsOf(env, around, granted);
  const realWritable = reals(writable);

  // Of two rules for one path, the later stands.
  const ranked: [Access, string[]][] = [
    ["veil", reals(around.veiled).filter((path) => path !== "/")],
    ["read", reals(tools).filter((tool) => !realWritable.some((folder) => isWithin(folder, tool)))],
    ["hide", credentialsOf(around)],
    ["read", reals(confinement.readable)],
    ["write", realWritable],
    ["hide", reals(confinement.hidden)],
  ];
  const wanted = new Map(ranked.flatMap(([access, paths]) => paths.map((path) => [path, access] as const)));
  const rules: View["rules"] = [];
  const accessTo = (path: string) => rules.findLast((rule) => isWithin(rule.path, path))?.access ?? "read";
  for (const [path, access] of [...wanted].sort(([a], [b]) => a.length - b.length)) {
    const inherited = accessTo(path);
    const needless = access === "hide" ? inherited === "veil" || inherited === "hide" : access === inherited;
    if (!needless || (access === "veil" && path === "/tmp")) rules.push({ path, access });
  }

  const links = [...new Set([...tools, ...granted, ...around.linked].flatMap(linksOnTheWay))]
    .filter((path) => accessTo(path) === "veil")
    .map((path) => ({ path, target: realOf(path) ?? path }));
  const replaced = Object.entries(confinement.replaced)
    .flatMap(([path, file]) => reals([path]).map((real) => ({ path: real, file })))
    .filter(({ path }) => ["read", "write"].includes(accessTo(path)));
  return { rules, links, replaced, online, relay, closedPorts };
}

const STANDS_ALONE = /(^|\/)package\.json$|\.(pem|crt|cer|der|key|p12)$/i;
const PROGRAM_FOLDERS = ["bin", ".bin", "sbin", "shims"];

/** A program needs what lies beside it: a script its folder, and a `bin` its `lib`. A certificate needs nothing. */
function installationOf(path: string, tooWide: Set<string>, { homes, checkouts }: Around): string[] {
  if (!realOf(path)) return [path];
  const widened = (from: string) => (tooWide.has(dirname(from)) ? from : dirname(from));
  // What lies beside a file in the checkout may be untracked.
  const isInCheckout = checkouts.some((checkout) => isWithin(checkout, path));
  const folder = isFolder(path) || STANDS_ALONE.test(path) || isInCheckout ? path : widened(path);
  if (!PROGRAM_FOLDERS.includes(basename(folder))) return [folder];
  const parent = widened(folder);
  const isEnvironment =
    basename(parent) === "node_modules" || ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(parent, name)));
  // A folder such as ~/.cargo or ~/.fly holds the tool's login beside its programs.
  const mayHoldSecrets = isInCheckout || (homes.includes(dirname(parent)) && /^(\.|go$)/.test(basename(parent)));
  return mayHoldSecrets && !isEnvironment
    ? [folder, join(parent, "lib"), join(parent, "libexec")].slice(0, isInCheckout ? 1 : 3)
    : [parent];
}
