import { existsSync, statSync } from "node:fs";
import { cp, lstat, mkdir, readFile, realpath, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Site } from "forge-agent";
import { parseJson, quote } from "forge-agent/kit";
import type { InnerSandbox, Login, Setup } from "./agent.js";

const BWRAP = "bwrap --unshare-user --cap-drop ALL --dev-bind / /";

const present = (files: Record<string, string>, folder: string) =>
  Object.entries(files)
    .filter(([theirs]) => existsSync(theirs))
    .map(([theirs, own]) => ({ theirs, own: join(folder, own) }));

/** Fills an agent's folder, and names the user's files that it must be able to write. */
export async function moveIn(login: Login, { folder, shell }: Setup, site: Site, more: string[], sandboxed: boolean) {
  const { frozen = [] } = login;
  const [tokens, settings] = [present(login.tokens, folder), present(login.settings, folder)];
  for (const path of [shell, ...frozen, ...[...tokens, ...settings].map(({ own }) => own)])
    await mkdir(dirname(path), { recursive: true });
  for (const file of frozen) await writeFile(file, "");
  for (const { theirs, own } of settings) await cp(theirs, own, { recursive: true, dereference: true });
  for (const { theirs, own } of tokens) await symlink(await realpath(theirs), own);

  const existing = [...tokens.map(({ theirs }) => theirs), ...more.filter((path) => existsSync(path))];
  const writable = await Promise.all(existing.map((path) => realpath(path)));
  const canNest = sandboxed && (await site.run(`${BWRAP} true`)).exitCode === 0;
  const hidden = [...writable, ...settings.map(({ own }) => own)];
  const inner = canNest ? { ...site.sandbox, hidden } : undefined;
  await writeFile(shell, guardedShell(Object.keys(login.env), site, inner), { mode: 0o755 });
  return { writable, inner };
}

/** An agent that renews a token by replacing the file has replaced only the link. The user's token is now void. */
export async function moveOut(login: Login, { folder }: Setup): Promise<void> {
  for (const { theirs, own } of present(login.tokens, await realpath(folder))) {
    const isPlain = (await realpath(own).catch(() => undefined)) === own && (await lstat(own)).isFile();
    const text = isPlain ? await readFile(own, "utf8") : "";
    if (parseJson(text) instanceof Object) await writeFile(theirs, text);
  }
}

/**
 * The shell of the agent's own commands, and so of the tests that it runs. It takes back the agent's variables. Where a
 * sandbox can start within the sandbox, that one masks the login's files, and shuts the agent's entry in /proc.
 */
function guardedShell(variables: string[], { env }: Site, inner?: InnerSandbox): string {
  const masks = inner?.hidden.map(
    (path) => `${statSync(path).isDirectory() ? "--tmpfs" : "--ro-bind /dev/null"} ${quote(path)}`,
  );
  const sandbox = masks ? [BWRAP, ...masks, ...(inner?.network ? [] : ["--unshare-net"])] : [];
  return [
    "#!/bin/sh",
    ...variables
      .filter((name) => /^[A-Za-z_]\w*$/.test(name))
      .map((name) => (env[name] === undefined ? `unset ${name}` : `export ${name}=${quote(env[name])}`)),
    `exec ${sandbox.join(" ")} "$(command -v bash || command -v sh)" "$@"\n`,
  ].join("\n");
}
