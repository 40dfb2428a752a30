import { join } from "node:path";
import type { Environment } from "forge-agent";
import { credentialsInUrls } from "forge-agent/kit";
import { basicAuth, readTextOrEmpty, urlsIn } from "#kit";
import type { RegistryCredential } from "#shared";
import type { GitEntry } from "./git-config.js";

type Headers = RegistryCredential["headers"];

/** The logins that many tools share, by host name: those of .netrc, and those that git has in its config or its store. */
export function readSharedLogins(home: string, env: Environment, git: GitEntry[]): Map<string, Headers> {
  const inGit = [
    readTextOrEmpty(join(home, ".git-credentials")),
    ...git.map(([key]) => key.replace(/\.insteadof$/, "")),
  ];
  const logins = new Map(
    credentialsInUrls(inGit.flatMap(urlsIn)).map(({ url, headers }) => [new URL(url).hostname, headers]),
  );
  const netrc = readTextOrEmpty(env.NETRC ?? join(home, ".netrc")).replace(/^\s*#.*/gm, "");
  // A `default` entry would go to any host, so it is left out.
  for (const entry of netrc.split(/(?<!\S)(?=machine\s|default\s)/)) {
    const field = (name: string) =>
      entry
        .match(new RegExp(`(?<!\\S)${name}\\s+(?:"([^"]*)"|(\\S+))`))
        ?.slice(1)
        .join("");
    const machine = field("machine");
    const password = field("password");
    if (machine && password) logins.set(machine.toLowerCase(), basicAuth(field("login") ?? "", password));
  }
  return logins;
}
