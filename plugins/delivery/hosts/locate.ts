import { type Forge, UsageError } from "forge-agent";
import { HOST_KINDS, type HostKind } from "./settings.js";

/** What the config, the variables and the remote's URL say of one kind of host. */
export interface Clues {
  kind: HostKind;
  config: { remote: string; repository?: string; api_url?: string };
  env: Forge["env"];
  remoteUrl?: string;
}

/** Where a repository's API is. */
export interface Location {
  api: string;
  token?: string;
  /** The repository that has the issues and pull requests, and the one that Forge pushes to. */
  repository: string;
  pushRepository: string;
  remote: string;
  upstream: string;
}

export async function readClues(forge: Forge, kind: HostKind): Promise<Clues> {
  const config = forge.setting(kind.setting);
  const written = await forge.repository.gitOrUndefined(["config", `remote.${config.remote}.url`]);
  const used = await forge.repository.gitOrUndefined(["remote", "get-url", "--", config.remote]);
  return { kind, config, env: forge.env, remoteUrl: chooseRemoteUrl(written, used) };
}

/**
 * Git's `insteadOf` turns the URL that is written into the one that is used. It may expand a shorthand, whose host is
 * no real one, or only send a real host's traffic another way.
 */
export function chooseRemoteUrl(written?: string, used = written): string | undefined {
  const [from, to] = [parseRemote(written), parseRemote(used)];
  if (!from) return used;
  const isRealHost = findPublicHost(from.site) || (from.isWeb && (!to || to.site.hostname === from.site.hostname));
  return isRealHost ? written : used;
}

/** Returns the web address and the repository's path that a remote's URL names. Undefined for a local path. */
function parseRemote(remoteUrl = ""): { site: URL; path: string; isWeb: boolean } | undefined {
  const spelled = remoteUrl.includes("://") ? remoteUrl : remoteUrl.replace(/^([^/:]+):\/?/, "ssh://$1/");
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined;
  if (!url?.hostname) return undefined;
  const isWeb = /^https?:$/.test(url.protocol);
  // The web server's port can't be derived from an SSH port.
  const site = new URL(isWeb ? url.origin : `https://${url.hostname}`);
  return { site, isWeb, path: url.pathname.replace(/^\/|(\.git)?\/?$/g, "") };
}

const isWithin = (hostname: string, domain: string): boolean => `.${hostname}`.endsWith(`.${domain}`);

const findPublicHost = ({ hostname }: URL): HostKind | undefined =>
  HOST_KINDS.find(({ domains }) => domains.some((domain) => isWithin(hostname, domain)));

/** CI sets this variable for the host that it runs on, which may not be the remote's. */
function apiFromVariable({ kind, env, remoteUrl }: Clues): string | undefined {
  const api = env[kind.variables.api];
  const site = parseRemote(remoteUrl)?.site;
  if (!api || !site) return api || undefined;
  return URL.canParse(api) && isWithin(new URL(api).hostname, site.hostname) ? api : undefined;
}

/** Only SSH knows what a name in its URL stands for, so the token is never sent to one that Forge doesn't know. */
function requireWebHost({ config, remoteUrl }: Clues, kinds: HostKind[]): void {
  const { site, isWeb } = parseRemote(remoteUrl) ?? {};
  if (!site || isWeb || findPublicHost(site)) return;
  const settings = kinds.map(({ setting, publicApi }) => `${setting.key}.api_url (${publicApi} for the public host)`);
  throw new UsageError(
    `The remote ${config.remote} names ${site.hostname}, which may be an SSH alias. Set ${settings.join(" or ")}.`,
  );
}

/** Returns the name of the built-in host that the remote is on. It never guesses, since a token goes there. */
export function detectHost(all: Clues[]): string {
  const isPublic = ({ kind, remoteUrl }: Clues) => {
    const site = parseRemote(remoteUrl)?.site;
    return site !== undefined && findPublicHost(site) === kind;
  };
  const namesRepository = ({ kind, config, env, remoteUrl }: Clues) =>
    !parseRemote(remoteUrl) && (config.repository ?? env[kind.variables.repository]);
  const found =
    all.find(isPublic) ??
    all.find(({ config }) => config.api_url) ??
    all.find(apiFromVariable) ??
    all.find(namesRepository);
  if (found) return found.kind.setting.key;
  const [first] = all;
  if (first) requireWebHost(first, HOST_KINDS);
  const site = parseRemote(first?.remoteUrl)?.site;
  throw new UsageError(
    site
      ? `The remote is on ${site.hostname}, and Forge can't tell what runs there. Set git_host to github or gitlab.`
      : `The remote ${first?.config.remote} is on no git host. Set github.repository or gitlab.repository.`,
  );
}

export function locate(clues: Clues, { toWrite }: { toWrite: boolean }): Location {
  const { kind, config, env, remoteUrl = "" } = clues;
  const { title, variables, setting } = kind;
  const { site, path } = parseRemote(remoteUrl) ?? {};
  const actual = site && findPublicHost(site);
  if (actual && actual !== kind)
    throw new UsageError(`The remote ${config.remote} is on ${actual.title}, not ${title}. Correct git_host.`);

  const given = config.api_url ?? apiFromVariable(clues);
  if (given === undefined) requireWebHost(clues, [kind]);
  const api = given ?? (site ? kind.apiOf(site) : kind.publicApi);
  if (!/^https?:/.test(api) || !URL.canParse(api))
    throw new UsageError(
      `${title}'s API can't be at "${api}". Set ${setting.key}.api_url to a URL that starts with https://.`,
    );
  const repository = config.repository ?? path ?? env[variables.repository];
  if (!repository?.includes("/"))
    throw new UsageError(`The remote ${config.remote} names no ${title} repository. Set ${setting.key}.repository.`);
  const token = variables.tokens.map((name) => env[name]?.trim()).find(Boolean);
  if (toWrite && !token)
    throw new UsageError(`${variables.tokens[0]} is not set. Put a ${title} token in the environment or .env.`);

  // A server may keep its repositories under a folder, which is then only the start of the path.
  const isFork = path !== undefined && !`/${path}`.toLowerCase().endsWith(`/${repository}`.toLowerCase());
  const at = isFork ? remoteUrl.lastIndexOf(path) : 0;
  return {
    api: api.replace(/\/$/, ""),
    token,
    repository,
    pushRepository: isFork ? path : repository,
    remote: config.remote,
    upstream: isFork ? remoteUrl.slice(0, at) + repository + remoteUrl.slice(at + path.length) : config.remote,
  };
}
