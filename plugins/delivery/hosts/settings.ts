import { setting } from "forge-agent";
import { z } from "zod";

const SENDS_TOKEN = { why: "says where your token and code are sent" };

export const GIT_HOST = setting(
  "git_host",
  z.string().default("auto").describe("`github`, `gitlab` or a plugin's host. `auto` goes by the remote's URL."),
  SENDS_TOKEN,
);

const hostSetting = (key: string, path: RegExp, form: string, variables: { api: string; repository: string }) =>
  setting(
    key,
    z
      .strictObject({
        remote: z.string().default("origin").describe("The git remote to push to and fetch from."),
        repository: z
          .string()
          .regex(path, `must be ${form}`)
          .optional()
          .describe(`${form}. Default: from the remote's URL, or ${variables.repository}.`),
        api_url: z.string().optional().describe(`Default: from the remote's URL, or ${variables.api}.`),
      })
      .prefault({}),
    SENDS_TOKEN,
  );

const GITHUB_VARIABLES = {
  api: "GITHUB_API_URL",
  repository: "GITHUB_REPOSITORY",
  tokens: ["GITHUB_TOKEN", "GH_TOKEN"],
};
const GITLAB_VARIABLES = { api: "CI_API_V4_URL", repository: "CI_PROJECT_PATH", tokens: ["GITLAB_TOKEN", "GL_TOKEN"] };

export const GITHUB = {
  title: "GitHub",
  setting: hostSetting("github", /^[\w.-]+\/[\w.-]+$/, "OWNER/NAME", GITHUB_VARIABLES),
  variables: GITHUB_VARIABLES,
  /** The domains that only its maker runs, each with its subdomains. */
  domains: ["github.com", "ghe.com"],
  publicApi: "https://api.github.com",
  apiOf({ hostname, origin }: URL): string {
    if (/(^|\.)github\.com$/.test(hostname)) return this.publicApi;
    return hostname.endsWith(".ghe.com") ? `https://api.${hostname}` : `${origin}/api/v3`;
  },
};

export type HostKind = typeof GITHUB;

export const GITLAB: HostKind = {
  title: "GitLab",
  setting: hostSetting("gitlab", /^[\w.-]+(\/[\w.-]+)+$/, "GROUP/NAME", GITLAB_VARIABLES),
  variables: GITLAB_VARIABLES,
  domains: ["gitlab.com"],
  publicApi: "https://gitlab.com/api/v4",
  apiOf({ hostname, origin }) {
    return /(^|\.)gitlab\.com$/.test(hostname) ? this.publicApi : `${origin}/api/v4`;
  },
};

export const HOST_KINDS = [GITHUB, GITLAB];
