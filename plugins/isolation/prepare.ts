import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment, Forge, PreparedSite, SitePlan } from "forge-agent";
import { readTextOrEmpty } from "#kit";
import type { SandboxPlace, SandboxSettings } from "#shared";
import { pickVariables, tryRepository } from "#shared";
import { findGitConfigFiles, sanitizeGitConfigs } from "./git-config.js";
import { createHome } from "./home.js";
import { CERTIFICATE_VARIABLES } from "./network/certificates.js";
import type { Networks } from "./network/networks.js";
import type { SiteNetwork } from "./network/site-network.js";
import type { PackageReader, Packages } from "./packages.js";
import { tryRealPath } from "./paths.js";
import type { Probing, SandboxContext } from "./sandbox-context.js";
import { findUntrackedSecretFiles } from "./secret-files.js";
import { withoutCredentials, withProxy } from "./variables.js";

export interface OpenSite {
  prepared: PreparedSite;
  network: SiteNetwork;
  replaced: Record<string, string>;
  /** Makes another home in `folder`, with empty caches. Returns `env`, with the home and each cache moved there. */
  cleanHome(folder: string, env: Environment): Environment;
}

type Home = ReturnType<typeof createHome>;
type Route = Awaited<ReturnType<Networks["open"]>>;

/** Sites of other purposes never share a cache, so nothing that a worker leaves in one reaches a proof. */
const SHARES_CACHES_WITH: Record<string, string> = { inspect: "proof" };
const CERTIFICATE_PATH = /\/[^\s"'=]+\.(?:pem|crt|cer)\b/g;

export async function prepareSite(
  sandboxed: SandboxContext & { networks: Networks; packages: PackageReader },
  plan: SitePlan,
  probing?: Probing,
): Promise<OpenSite> {
  const { forge, backend, networks } = sandboxed;
  const { env: forTests, sandbox: settings } = forge.config.project;
  const packages = await sandboxed.packages.read(plan);
  const named = pickVariables(plan.env, [...forTests, ...settings.env]);
  const route = await networks.open(plan, packages, named, probing);
  const { network, proxy, reachServers } = route;

  const certificateFiles = findNamedCertificates(packages, plan);
  const bundle = await networks.bundleCertificates(packages, certificateFiles);
  const certificates = bundle && sandboxed.writeScratchFile(bundle, "certificates.pem");
  const env = {
    ...routeTraffic({ ...withoutCredentials(plan.env), ...named }, route, certificates),
    ...networks.variablesFor(plan),
  };
  const opened = { read: expandAll(forge, settings.read), write: expandAll(forge, settings.write) };
  const homeIn = (home: string, caches: string) => {
    const place = { home, env, certificates, proxy: proxy === "users" ? undefined : proxy };
    const tools = backend.homeToolPaths;
    // A variable in `project.sandbox.env` stays unchanged, even if a registry treats it as a credential.
    const kept = { env: pickVariables(plan.env, settings.env) };
    return createHome({
      home,
      caches,
      root: plan.root,
      toolchains: plan.toolchains,
      settings: [...settingsFor(packages, place), kept],
      env,
      opened,
      tools,
    });
  };
  const home = homeIn(join(plan.temp, ".home"), probing ? join(plan.temp, "caches") : sharedCaches(sandboxed, plan));

  const inPlace = plan.purpose ? undefined : await protectCheckout(forge, opened.read);
  const replacements = Object.entries({ ...packages.replaced, ...inPlace?.replaced });
  const readable = [
    ...plan.sandbox.readable,
    ...packages.managers.flatMap(({ settings: own }) => own.readable ?? []),
    ...certificateFiles,
    ...(certificates ? [certificates] : []),
    ...home.linked,
  ];
  const sandbox = {
    ...plan.sandbox,
    readable,
    writable: [...plan.sandbox.writable, ...home.caches.values()],
    hidden: [...plan.sandbox.hidden, ...(inPlace?.hidden ?? [])],
  };
  return {
    prepared: { env: home.env, sandbox, reachServers },
    network,
    replaced: Object.fromEntries(
      replacements
        .filter(([path]) => !opened.read.includes(path))
        .map(([path, text]) => [tryRealPath(path) ?? path, sandboxed.writeScratchFile(text)]),
    ),
    cleanHome: (folder, given) => moveHome(given, home, homeIn(join(folder, "home"), join(folder, "caches"))),
  };
}

/** Points the tools at the site's proxy, and at the file of certificates that it needs. */
function routeTraffic(env: Environment, { proxy, forLoopback }: Route, certificates: string | undefined): Environment {
  return {
    ...(proxy === "users" ? env : withProxy(env, proxy, { forLoopback })),
    ...(certificates && Object.fromEntries(CERTIFICATE_VARIABLES.map((name) => [name, certificates]))),
  };
}

/** The folder of the caches that sites of one purpose share. */
function sharedCaches({ forge, backend }: SandboxContext, plan: SitePlan): string {
  const purpose = plan.purpose ?? "in-place";
  return join(forge.cache.folder, "sandbox-caches", backend.name, SHARES_CACHES_WITH[purpose] ?? purpose);
}

/** Changes each variable that names one home, or one of its caches, to name the other's. */
function moveHome(env: Environment, from: Home, to: Home): Environment {
  const newCaches = [...to.caches.values()];
  const moves = new Map([[from.env.HOME, to.env.HOME]]);
  for (const [index, places] of [...from.caches].entries())
    for (const place of places) moves.set(place, newCaches[index]);
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, moves.get(value) ?? value]));
}

const settingsFor = ({ managers, gitConfig }: Packages, place: SandboxPlace): SandboxSettings[] => [
  { files: { ".gitconfig": gitConfig } },
  ...managers.map(({ settings }) => settings.forSandbox(place)),
];

const expandAll = (forge: Forge, paths: string[]): string[] =>
  paths.map((path) => resolve(forge.home, path.replace(/^~(?=\/|$)/, homedir())));

/** The certificates that the settings of git and the package managers name. */
function findNamedCertificates(packages: Packages, { temp }: SitePlan): string[] {
  const texts = settingsFor(packages, { home: temp, env: {} }).flatMap(({ files = {} }) => Object.values(files));
  const paths = texts.join("\n").match(CERTIFICATE_PATH) ?? [];
  return [...new Set(paths)].filter(
    (path) => /BEGIN CERTIFICATE/.test(readTextOrEmpty(path)) && !/PRIVATE KEY/.test(readTextOrEmpty(path)),
  );
}

/** Commands that work in the user's own folder can see its files, so its secrets must be hidden one by one. */
async function protectCheckout(forge: Forge, opened: string[]) {
  const gitDir = tryRepository(forge)?.gitDir;
  const [secrets, replaced] = await Promise.all([
    findUntrackedSecretFiles(forge),
    sanitizeGitConfigs(gitDir ? findGitConfigFiles(gitDir) : []),
  ]);
  return { hidden: secrets.filter((path) => !opened.includes(path)), replaced };
}
