import { existsSync, statSync } from "node:fs";
import { cp, mkdir, realpath, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Site } from "forge-agent";
import { quote } from "forge-agent/kit";
import type { AgentSetup, InnerSandbox, Login } from "./agent.js";
import { TokenFile } from "./token-file.js";

const BWRAP = "bwrap --unshare-user --cap-drop ALL --dev-bind / /";

export interface AgentHome {
  tokens: TokenFile[];
  /** What the agent's process gets besides the site's own paths. */
  writable: string[];
  readable: string[];
  inner?: InnerSandbox;
}

/** Fills an agent's folder, and writes the shell for its commands. `extraPaths` are those of `worker_login.files`. */
export async function createAgentHome(
  login: Login,
  setup: AgentSetup,
  site: Site,
  extraPaths: string[],
): Promise<AgentHome> {
  const { folder, shell, isolation } = setup;
  const preparePath = async (path: string) => {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    return join(folder, path);
  };
  for (const [source, path] of Object.entries(login.settings))
    if (existsSync(source)) await cp(source, await preparePath(path), { recursive: true, dereference: true });
  for (const [path, text] of Object.entries(login.written ?? {})) await writeFile(await preparePath(path), text);
  const tokens: TokenFile[] = [];
  for (const [source, path] of Object.entries(login.tokens))
    if (existsSync(source)) tokens.push(new TokenFile(source, await preparePath(path), login.expiresAt));
  const [frozen = [], shared = []] = [login.frozen, login.shared].map((paths) =>
    paths?.map((path) => join(folder, path)),
  );
  for (const path of [...frozen, ...shared, dirname(shell)]) await mkdir(path, { recursive: true });

  const usersFiles = await Promise.all(extraPaths.filter((path) => existsSync(path)).map((path) => realpath(path)));
  const writable = [folder, ...usersFiles];
  await linkIntoHome(extraPaths, site);
  const canNest = isolation === "os" && (await site.run(`${BWRAP} true`)).exitCode === 0;
  const inner = canNest ? { ...site.sandbox, hidden: writable, shared } : undefined;
  await writeFile(shell, guardedShell(Object.keys(login.env), site, inner), { mode: 0o755 });
  return { tokens, writable, readable: [dirname(shell), ...frozen], inner };
}

/** The agent looks for the user's files under `~`, which is the sandbox's own. A command may have been there, so one makes the links. */
async function linkIntoHome(paths: string[], site: Site): Promise<void> {
  const { HOME = homedir() } = site.env;
  for (const path of paths.filter((one) => HOME !== homedir() && one.startsWith(`${homedir()}/`)))
    await site.run([
      "sh",
      "-c",
      'mkdir -p "$(dirname "$1")" && ln -sn "$0" "$1"',
      path,
      join(HOME, relative(homedir(), path)),
    ]);
}

/**
 * The shell of the agent's own commands, and so of the tests that it runs. It takes back the agent's variables. If a
 * sandbox can start within the sandbox, that one masks the login's files, and shuts the agent's entry in /proc.
 */
function guardedShell(variables: string[], { env }: Site, inner?: InnerSandbox): string {
  const mask = (path: string) => `${statSync(path).isDirectory() ? "--tmpfs" : "--ro-bind /dev/null"} ${quote(path)}`;
  const sandbox = inner
    ? [
        BWRAP,
        ...inner.hidden.map(mask),
        ...inner.shared.map((path) => `--bind ${quote(path)} ${quote(path)}`),
        ...(inner.network ? [] : ["--unshare-net"]),
      ]
    : [];
  return [
    "#!/bin/sh",
    ...variables
      .filter((name) => /^[A-Za-z_]\w*$/.test(name))
      .map((name) => (env[name] === undefined ? `unset ${name}` : `export ${name}=${quote(env[name])}`)),
    `exec ${sandbox.join(" ")} "$(command -v bash || command -v sh)" "$@"\n`,
  ].join("\n");
}
