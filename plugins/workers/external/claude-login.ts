import { homedir } from "node:os";
import { join } from "node:path";
import { clip, type Environment, runProcess } from "forge-agent";
import { z } from "zod";
import { deepMerge } from "#config";
import { messageOf, parseJson } from "#kernel";
import { readTextOrEmpty } from "#kit";
import { pickVariables } from "#shared";
import type { AgentSetup, Login } from "./agent.js";
import { LoginFailed } from "./failures.js";
import { mapFiles } from "./login.js";

const MANAGED_SETTINGS = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"].map((folder) =>
  join(folder, "managed-settings.json"),
);
const HELPER_SECONDS = 60;

const Settings = z
  .looseObject({
    env: z.record(z.string(), z.coerce.string()).default({}),
    apiKeyHelper: z.string().optional(),
    permissions: z.looseObject({ deny: z.array(z.string()).default([]) }).prefault({}),
  })
  .catch({ env: {}, permissions: { deny: [] } });
const Stored = z.object({ claudeAiOauth: z.object({ expiresAt: z.number() }) });

/** The clouds that bill for Claude Code, by the variable that chooses each, with the variables that it reads. */
const CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK: ["AWS_*", "ANTHROPIC_BEDROCK_*"],
  CLAUDE_CODE_USE_MANTLE: ["AWS_*", "ANTHROPIC_BEDROCK_*"],
  CLAUDE_CODE_USE_ANTHROPIC_AWS: ["AWS_*", "ANTHROPIC_AWS_*"],
  CLAUDE_CODE_USE_VERTEX: ["CLOUD_ML_REGION", "VERTEX_REGION_*", "GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_*"],
  CLAUDE_CODE_USE_FOUNDRY: ["ANTHROPIC_FOUNDRY_*", "AZURE_TENANT_ID", "AZURE_CLIENT_*"],
};
const VARIABLES = [
  ...["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"],
  ...["ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_*", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*"],
];

const isOn = (value = "") => /^(1|true|yes|on)$/i.test(value.trim());
const readSettings = (file: string) => Settings.parse(parseJson(readTextOrEmpty(file)) ?? {});

/** The helper is the user's own program, and needs their files, so it runs outside the sandbox. */
async function runKeyHelper(helper: string, env: Environment, signal: AbortSignal): Promise<string> {
  const result = await runProcess(helper, { cwd: homedir(), env, signal, seconds: HELPER_SECONDS });
  if (result.exitCode === 0 && result.stdout.trim()) return result.stdout.trim();
  throw new LoginFailed(`its apiKeyHelper gave no key. ${clip(result.stderr.trim(), 500)}`);
}

/** The keys of the user's profile, so that ~/.aws and its other profiles stay hidden. */
async function resolveAwsKeys(env: Environment): Promise<Environment> {
  const skips = Object.entries(env).some(([name, value]) => /^CLAUDE_CODE_SKIP_.*_AUTH$/.test(name) && isOn(value));
  if (skips || env.AWS_ACCESS_KEY_ID || env.AWS_BEARER_TOKEN_BEDROCK || env.ANTHROPIC_AWS_API_KEY) return {};
  const { fromNodeProviderChain } = await import("@aws-sdk/credential-providers");
  const keys = await fromNodeProviderChain({ profile: env.AWS_PROFILE })().catch((error: unknown) => {
    throw new LoginFailed(`it has no AWS credentials. ${messageOf(error)}`);
  });
  return {
    AWS_ACCESS_KEY_ID: keys.accessKeyId,
    AWS_SECRET_ACCESS_KEY: keys.secretAccessKey,
    ...(keys.sessionToken && { AWS_SESSION_TOKEN: keys.sessionToken }),
  };
}

/**
 * The user's settings without anything that starts a program, which would either be hidden or run an agent's code
 * with the login.
 */
function settingsFor(users: z.infer<typeof Settings>, { folder }: AgentSetup, hasHelper: boolean): object {
  const { env, hooks, enabledPlugins, apiKeyHelper, awsAuthRefresh, awsCredentialExport, ...kept } = users;
  const ownFiles = [`Read(/${folder}/*)`, `Read(/${folder}/.*)`, `Edit(/${folder}/**)`, "Read(//proc/**)"];
  return deepMerge(kept, {
    disableAllHooks: true,
    // Forge's sandbox is around it already, and Seatbelt can't nest.
    sandbox: { enabled: false },
    permissions: { deny: [...users.permissions.deny, ...ownFiles] },
    ...(hasHelper && { apiKeyHelper: 'printf %s "$FORGE_HELPER_KEY"' }),
  }) as object;
}

/** The provider that these variables choose, and whoever renews its tokens. */
function providerHosts(env: Environment): string[] {
  const given = Object.entries(env).flatMap(([name, url]) => (/^ANTHROPIC_.*BASE_URL$/.test(name) ? url : []));
  const aws = env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";
  const google = [env.CLOUD_ML_REGION || "us-east5", ...Object.values(pickVariables(env, ["VERTEX_REGION_*"]))];
  const byCloud: Record<keyof typeof CLOUDS, string[]> = {
    CLAUDE_CODE_USE_BEDROCK: [`bedrock-runtime.${aws}.amazonaws.com`, `bedrock.${aws}.amazonaws.com`],
    CLAUDE_CODE_USE_MANTLE: [`bedrock-mantle.${aws}.api.aws`],
    CLAUDE_CODE_USE_ANTHROPIC_AWS: [`aws-external-anthropic.${aws}.api.aws`],
    CLAUDE_CODE_USE_VERTEX: [
      ...["aiplatform", "oauth2", "www", "sts", "iamcredentials"],
      ...google.flatMap((region) => [`${region}-aiplatform`, `aiplatform.${region}.rep`]),
    ].map((name) => `${name}.googleapis.com`),
    CLAUDE_CODE_USE_FOUNDRY: [`${env.ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com`, "login.microsoftonline.com"],
  };
  const cloud = Object.entries(byCloud).flatMap(([name, hosts]) => (isOn(env[name]) ? hosts : []));
  if (cloud.length > 0) return [...given, ...cloud];
  return [...(given.length > 0 ? given : ["api.anthropic.com"]), "platform.claude.com"];
}

export async function claudeLogin(setup: AgentSetup): Promise<Login> {
  const { folder, shell, temp, signal } = setup;
  const source = setup.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
  const users = readSettings(join(source, "settings.json"));
  const managed = MANAGED_SETTINGS.map(readSettings);
  const inSettings: Environment = Object.assign({}, users.env, ...managed.map(({ env }) => env));
  const env = { ...setup.env, ...inSettings };
  const cloudVariables = Object.entries(CLOUDS).flatMap(([name, reads]) => (isOn(env[name]) ? reads : []));
  const hasSubscription = Boolean(env.CLAUDE_CODE_OAUTH_TOKEN || readTextOrEmpty(join(source, ".credentials.json")));
  const own: Environment = {
    // Given a key, Claude Code would bill it in place of the subscription.
    ...pickVariables(env, [...VARIABLES, ...cloudVariables, ...(hasSubscription ? [] : ["ANTHROPIC_API_KEY"])]),
    // In the sandbox, Forge is the way out.
    ...Object.fromEntries(Object.entries(inSettings).filter(([name]) => !/_proxy$/i.test(name))),
    ...setup.named,
  };
  if (cloudVariables.includes("AWS_*")) {
    const keys = await resolveAwsKeys(env);
    // With a profile named, the AWS SDK would pass over the keys.
    if (keys.AWS_ACCESS_KEY_ID) delete own.AWS_PROFILE;
    Object.assign(own, keys);
  }
  if (users.apiKeyHelper) own.FORGE_HELPER_KEY = await runKeyHelper(users.apiKeyHelper, env, signal);
  const googleFile =
    env.GOOGLE_APPLICATION_CREDENTIALS || join(homedir(), ".config/gcloud/application_default_credentials.json");
  const usesGoogleFile = isOn(env.CLAUDE_CODE_USE_VERTEX) && readTextOrEmpty(googleFile) !== "";
  if (usesGoogleFile) own.GOOGLE_APPLICATION_CREDENTIALS = join(folder, "google.json");

  const hasHelper = [users, ...managed].some(({ apiKeyHelper }) => apiKeyHelper);
  const isBilled = cloudVariables.length > 0 || hasHelper || own.ANTHROPIC_API_KEY || own.ANTHROPIC_AUTH_TOKEN;
  return {
    env: {
      ...own,
      CLAUDE_CONFIG_DIR: folder,
      CLAUDE_CODE_SHELL: shell,
      // It would write to /tmp, which Seatbelt refuses.
      CLAUDE_CODE_TMPDIR: temp,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    tokens: isBilled ? {} : mapFiles(source, [".credentials.json"]),
    expiresAt: (login) => Stored.safeParse(login).data?.claudeAiOauth.expiresAt || undefined,
    settings: { ...mapFiles(source, ["CLAUDE.md"]), ...(usesGoogleFile && { [googleFile]: "google.json" }) },
    written: { "settings.json": JSON.stringify(settingsFor(users, setup, Boolean(users.apiKeyHelper))) },
    hosts: providerHosts(own),
    shared: ["shell-snapshots", "session-env", "rm-guard"],
    subscription: hasSubscription && !isBilled,
  };
}
