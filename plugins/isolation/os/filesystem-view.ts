import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Environment, ProcessResult, RunOptions } from "forge-agent";
import type { Confinement } from "../backend.js";
import { existingRealPaths, findLinksOnPath, isWithin, outermost, tryRealPath } from "../paths.js";
import type { HostPaths } from "./host-paths.js";
import { findLinkedInstallation, findNamedInstallation } from "./installations.js";
import {
  HOME_SHARED_FOLDERS,
  homeCredentials,
  homeTools,
  KERNEL_FOLDERS,
  REQUIRED_SYSTEM_PATHS,
  SHARED_FOLDERS,
  SYSTEM_CREDENTIALS,
  SYSTEM_FOLDERS,
} from "./known-paths.js";

/** A masked folder looks empty, and what is written to it is lost. A hidden one refuses writes too. */
export type Access = "mask" | "read" | "write" | "hide";

/** The machine as one command sees it. Whatever no rule covers is hidden. */
export interface FilesystemView extends Pick<Confinement, "online" | "relay" | "closedPorts"> {
  /** Real paths, parents before children. The last rule that covers a path wins. */
  rules: { path: string; access: Access }[];
  /** Symbolic links to granted paths, which would otherwise be hidden. */
  links: { path: string; target: string }[];
  /** Readable files, each with its replacement. */
  replaced: { path: string; file: string }[];
}

export type Launch = (argv: string[], options: RunOptions, view: FilesystemView) => Promise<ProcessResult>;

type HostPathsWithSecrets = HostPaths & { secrets: string[] };

const atHome = ({ homes }: HostPathsWithSecrets, paths: string[]) =>
  homes.flatMap((home) => paths.map((path) => join(home, path)));
const findCredentials = (host: HostPathsWithSecrets) =>
  existingRealPaths([...atHome(host, homeCredentials()), ...SYSTEM_CREDENTIALS, ...host.secrets]);

/** The programs that a command can read: the usual ones, and those that its variables or the config lead to. */
export function findToolPaths(env: Environment, host: HostPathsWithSecrets, granted: string[] = []): string[] {
  const credentials = findCredentials(host);
  const tooWide = new Set([
    "/",
    ...existingRealPaths(host.masked),
    ...host.masked,
    ...SHARED_FOLDERS,
    ...atHome(host, HOME_SHARED_FOLDERS),
  ]);
  const inVariables = Object.values(env).flatMap((value) => value.split(delimiter).filter(isAbsolute));
  const pointedTo = [...host.named, ...inVariables]
    .map((path) => resolve(path))
    // A command may have put a link in what it was granted, so no link there is followed.
    .filter((path) => !granted.some((folder) => isWithin(folder, path)))
    .flatMap((path) => findNamedInstallation(path, { ...host, tooWide }));
  const tools = [...new Set([...atHome(host, homeTools()), ...REQUIRED_SYSTEM_PATHS, ...pointedTo])].filter((path) => {
    const real = tryRealPath(path);
    return real && !tooWide.has(real) && ![...credentials, ...KERNEL_FOLDERS].some((closed) => isWithin(closed, real));
  });
  // An installer may keep its program in the folder that holds the login, as Codex's does.
  const notWidened = new Set([...tooWide, ...credentials]);
  const programs = existingRealPaths(host.linked).flatMap((path) =>
    findLinkedInstallation(path, { ...host, tooWide: notWidened }),
  );
  return [...tools, ...programs.filter((path) => !notWidened.has(path))];
}

export function buildView(confinement: Confinement, env: Environment, host: HostPathsWithSecrets): FilesystemView {
  const { online, relay, closedPorts } = confinement;
  const writable = outermost(confinement.writable.map((path) => resolve(path)));
  const granted = [...writable, ...confinement.readable.map((path) => resolve(path))];
  const tools = findToolPaths(env, host, granted);
  const realWritable = existingRealPaths(writable);

  // If two rules name the same path, the later one wins.
  const ranked: [Access, string[]][] = [
    ["read", existingRealPaths(SYSTEM_FOLDERS)],
    ["mask", existingRealPaths([...host.masked, ...host.projects]).filter((path) => path !== "/")],
    ["read", existingRealPaths(tools).filter((tool) => !realWritable.some((folder) => isWithin(folder, tool)))],
    ["hide", findCredentials(host).filter((path) => !confinement.replaced[path])],
    ["read", existingRealPaths(confinement.readable)],
    ["write", realWritable],
    ["hide", existingRealPaths(confinement.hidden)],
  ];
  const wanted = new Map(ranked.flatMap(([access, paths]) => paths.map((path) => [path, access] as const)));
  const rules: FilesystemView["rules"] = [];
  const accessTo = (path: string) => rules.findLast((rule) => isWithin(rule.path, path))?.access ?? "hide";
  for (const [path, access] of [...wanted].sort(([a], [b]) => a.length - b.length)) {
    const inherited = accessTo(path);
    const isRedundant = access === "hide" ? inherited === "mask" || inherited === "hide" : access === inherited;
    if (!isRedundant || (access === "mask" && path === "/tmp")) rules.push({ path, access });
  }

  const links = [
    ...new Set([...SYSTEM_FOLDERS, ...tools, ...granted, ...host.masked, ...host.linked].flatMap(findLinksOnPath)),
  ]
    .filter((path) => ["mask", "hide"].includes(accessTo(path)))
    .map((path) => ({ path, target: tryRealPath(path) ?? path }));
  const replaced = Object.entries(confinement.replaced)
    .flatMap(([path, file]) => existingRealPaths([path]).map((real) => ({ path: real, file })))
    .filter(({ path }) => ["read", "write"].includes(accessTo(path)));
  return { rules, links, replaced, online, relay, closedPorts };
}
