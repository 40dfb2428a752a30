import { once } from "node:events";
import { cp, lstat, mkdir, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join, relative } from "node:path";
import type { Toolchain } from "../contracts/toolchain.js";
import { relativeTo } from "../git/tree.js";
import type { Host } from "../host/host.js";
import type { Environment } from "../process/run.js";

const BASICS = [
  "PATH",
  "HOME",
  "USER",
  "LOGNAME",
  "SHELL",
  "LANG",
  "LC_*",
  "TZ",
  "SSL_CERT_*",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "NODE_EXTRA_CA_CERTS",
].concat(["http_proxy", "https_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()]));

/** What workers and tests get: the basics, what toolchains and the config name, and never a provider's key. */
export function minimalEnvironment(host: Host, toolchains: readonly Toolchain[] = host.toolchains): Environment {
  const { env, sandbox } = host.config.project;
  const wanted = [...BASICS, ...toolchains.flatMap(({ variables = [] }) => variables), ...env, ...sandbox.env];
  const isWanted = (name: string) =>
    wanted.some((pattern) => (pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
  return Object.fromEntries(
    Object.entries(host.project.env).filter(([name]) => isWanted(name) && !host.secrets.has(name)),
  );
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Copies `project.copy` into a worktree, less any line that holds a provider's key, and names what it copied. */
export async function copyIgnoredFiles(host: Host, root: string): Promise<string[]> {
  const { home, env } = host.project;
  const keys = [...host.secrets].flatMap((name) => ((env[name]?.length ?? 0) >= 8 ? [env[name] as string] : []));
  const holdsKey = (line: string) =>
    host.secrets.has(line.match(/^\s*(?:export\s+)?(\w+)\s*[=:]/)?.[1] ?? "") || keys.some((key) => line.includes(key));
  const copied: string[] = [];
  for (const from of host.config.project.copy.map((path) => join(home, path))) {
    const path = relative(host.project.root, from);
    const to = join(root, path);
    const [source, present] = await Promise.all([stat(from).catch(() => undefined), lstat(to).catch(() => undefined)]);
    if (!source || present || path.startsWith("..")) continue;
    await mkdir(dirname(to), { recursive: true });
    // The tree may have put a link where the folder was.
    if (!relativeTo(await realpath(root), join(await realpath(dirname(to)), "file"))) continue;
    if (source.isDirectory()) await cp(from, to, { recursive: true, dereference: true });
    else {
      const lines = (await readFile(from, "latin1")).split(/(?<=\n)/);
      await writeFile(to, lines.filter((line) => !holdsKey(line.replace(/^ï»¿/, ""))).join(""), {
        encoding: "latin1",
        mode: source.mode,
      });
    }
    copied.push(path);
  }
  return copied;
}
