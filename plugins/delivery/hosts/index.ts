import { type Forge, type Plugin, UsageError } from "forge-agent";
import type { ConnectGitHost } from "forge-agent/api";
import { DELIVERY, ISSUE_LABEL } from "../settings.js";
import { createHostFetch } from "./http.js";
import { detectHost, locate, readClues } from "./locate.js";
import { GIT_HOST, GITHUB, GITLAB, HOST_KINDS } from "./settings.js";

/** The clients are slow to load, and most commands need neither. */
const CLIENTS = [
  { kind: GITHUB, load: () => import("./github.js") },
  { kind: GITLAB, load: () => import("./gitlab.js") },
];

/** Connects to the host that `git_host` names, or that the remote is on. */
export async function connectHost(forge: Forge, options: Parameters<ConnectGitHost>[0]) {
  const chosen = forge.setting(GIT_HOST);
  const name =
    chosen === "auto" ? detectHost(await Promise.all(HOST_KINDS.map((kind) => readClues(forge, kind)))) : chosen;
  if (!forge.has(`git-host.${name}`))
    throw new UsageError(`git_host is "${name}", and no plugin provides git-host.${name}. Use github or gitlab.`);
  return (await forge.use(`git-host.${name}`))(options);
}

export default {
  name: "git-hosts",
  apiVersion: 1,
  description: "Connects to GitHub and GitLab, for pull requests and issues.",
  settings: [GIT_HOST, GITHUB.setting, GITLAB.setting],
  readsVariables: /^(GITHUB_|GH_|GITLAB_|GL_|CI_API_V4_URL$|CI_PROJECT_PATH$)/,
  apply(forge) {
    const usesTokens = forge.setting(DELIVERY) === "pr" || forge.setting(ISSUE_LABEL) !== undefined;
    for (const { kind, load } of CLIENTS) {
      if (usesTokens) for (const name of kind.variables.tokens) forge.addSecret(name);
      forge.provide(`git-host.${kind.setting.key}`, () => async ({ toWrite, signal }) => {
        const location = locate(await readClues(forge, kind), { toWrite });
        const { connect } = await load();
        return connect(location, createHostFetch(kind, location.api, forge.env, signal), toWrite);
      });
    }
  },
} satisfies Plugin;
