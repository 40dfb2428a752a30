import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Environment, UsageError } from "forge-agent";
import { suggest } from "#config";
import type { ProviderFields } from "./settings.js";

export const STALL_SECONDS = 240;

export type Protocol = NonNullable<ProviderFields["type"]>;
type Providers = Record<string, ProviderFields>;

interface BuiltIn {
  /** Absent if the server's host decides. */
  type?: Protocol;
  url?: string;
  /** The variable that points the provider at another server. */
  urlVariable: string;
  /** The first that is set holds the key. */
  keyVariables: string[];
  /** Without a `type`, a `url` in the config means a chat completions server, as it does under any other name. */
  yieldsToConfig?: true;
}

const BUILT_IN: Record<string, BuiltIn> = {
  openai: { url: "https://api.openai.com/v1", urlVariable: "OPENAI_URL", keyVariables: ["OPENAI_API_KEY"] },
  anthropic: {
    type: "anthropic",
    url: "https://api.anthropic.com/v1",
    urlVariable: "ANTHROPIC_URL",
    keyVariables: ["ANTHROPIC_API_KEY"],
  },
  openrouter: {
    type: "openrouter",
    url: "https://openrouter.ai/api/v1",
    urlVariable: "OPENROUTER_URL",
    keyVariables: ["OPENROUTER_API_KEY"],
  },
  bedrock: { type: "bedrock", urlVariable: "BEDROCK_URL", keyVariables: ["AWS_BEARER_TOKEN_BEDROCK"] },
  google: {
    type: "google",
    url: "https://generativelanguage.googleapis.com/v1beta",
    urlVariable: "GOOGLE_URL",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    yieldsToConfig: true,
  },
  vertex: { type: "vertex", urlVariable: "VERTEX_URL", keyVariables: ["GOOGLE_VERTEX_API_KEY"], yieldsToConfig: true },
  azure: {
    type: "azure",
    urlVariable: "AZURE_OPENAI_ENDPOINT",
    keyVariables: ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"],
    yieldsToConfig: true,
  },
};
const AWS_KEYS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

export const keyVariables = (providers: Providers): string[] => [
  ...Object.values(BUILT_IN).flatMap((provider) => provider.keyVariables),
  ...Object.values(providers).flatMap(({ api_key_env }) => api_key_env ?? []),
  ...AWS_KEYS,
];

/** Where a model is served, and how to authenticate. */
export interface Endpoint extends ProviderFields {
  /** As the user wrote it: provider/model. */
  id: string;
  provider: string;
  model: string;
  type: Protocol;
  stall_seconds: number;
  key?: string;
  aws?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  googleCredentialsFile?: string;
}

/** Throws a `UsageError` if the provider is unknown, or lacks its URL or key. */
export function resolveEndpoint(id: string, providers: Providers, env: Environment): Endpoint {
  const [provider = "", ...rest] = id.split("/");
  const names = [...new Set([...Object.keys(BUILT_IN), ...Object.keys(providers)])];
  if (!names.includes(provider))
    throw new UsageError(
      `The model ${id} names the provider "${provider}", which is not under \`providers\` in the config. ${suggest(provider, names)}`,
    );
  const configured = providers[provider] ?? {};
  const isReplaced = BUILT_IN[provider]?.yieldsToConfig && configured.url && !configured.type;
  const builtIn = isReplaced ? undefined : BUILT_IN[provider];

  const urlFromEnv = firstSet(env, builtIn?.urlVariable);
  const url = urlFromEnv ?? configured.url ?? builtIn?.url;
  const type = configured.type ?? builtIn?.type ?? protocolAt(url);
  const buildsItsUrl = type === "bedrock" || type === "vertex";
  if (url ? !/^https?:\/\//.test(url) || !URL.canParse(url) : !buildsItsUrl) {
    const example = type === "azure" ? "https://RESOURCE.openai.azure.com" : "http://127.0.0.1:8080/v1";
    const settingName = builtIn && (urlFromEnv || !url) ? builtIn.urlVariable : `providers.${provider}.url`;
    throw missingSetting(id, `a base URL such as ${example}. Set ${settingName} to one`);
  }

  const keyNames = configured.api_key_env ? [configured.api_key_env] : (builtIn?.keyVariables ?? []);
  const api_key_env = keyNames.find((name) => firstSet(env, name)) ?? keyNames[0];
  const key = firstSet(env, api_key_env);
  if (/[^ -~]/.test(key ?? ""))
    throw missingSetting(id, `a key of plain characters on one line. Correct ${api_key_env}`);

  const model = rest.join("/");
  const endpoint = { stall_seconds: STALL_SECONDS, ...configured, id, provider, model, type, url, api_key_env, key };
  if (type === "bedrock") return withAwsLogin(endpoint, env);
  if (type === "vertex") return withGoogleLogin(endpoint, env);
  // A server of one's own may ask for no key.
  const needsKey = url === builtIn?.url || configured.api_key_env || type === "azure";
  if (needsKey && !key)
    throw missingSetting(
      id,
      `a key. Set ${api_key_env ?? `providers.${provider}.api_key_env`} in the environment or in .env`,
    );
  return endpoint;
}

function protocolAt(url = ""): Protocol {
  if (/^https:\/\/(\w+\.)?api\.openai\.com\//.test(url)) return "openai-responses";
  return url.startsWith("https://openrouter.ai/") ? "openrouter" : "openai";
}

function withAwsLogin(endpoint: Endpoint, env: Environment): Endpoint {
  const { id, provider, key } = endpoint;
  const region = endpoint.region ?? firstSet(env, "AWS_REGION", "AWS_DEFAULT_REGION");
  if (!region) throw missingSetting(id, `a region. Set AWS_REGION, or providers.${provider}.region`);
  const profile = endpoint.profile ?? firstSet(env, "AWS_PROFILE");
  const [accessKeyId, secretAccessKey, sessionToken] = AWS_KEYS.map((name) => firstSet(env, name));
  const aws = accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined;
  if (!key && !profile && !aws)
    throw missingSetting(
      id,
      "a key. Set AWS_BEARER_TOKEN_BEDROCK, or AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
    );
  return { ...endpoint, region, profile, aws };
}

/** Only a key or a file is used, never Google's default chain, which ends at the metadata server. */
function withGoogleLogin(endpoint: Endpoint, env: Environment): Endpoint {
  const { id, provider, key, model } = endpoint;
  // Vertex takes an API key for Google's own models only.
  if (key && !model.startsWith("claude")) return endpoint;
  const gcloudFolder = firstSet(env, "CLOUDSDK_CONFIG") ?? join(env.HOME ?? homedir(), ".config", "gcloud");
  const file =
    firstSet(env, "GOOGLE_APPLICATION_CREDENTIALS") ?? join(gcloudFolder, "application_default_credentials.json");
  if (!existsSync(file))
    throw missingSetting(
      id,
      `credentials, and ${file} doesn't exist. Run \`gcloud auth application-default login\`, or set GOOGLE_APPLICATION_CREDENTIALS`,
    );
  const project = endpoint.project ?? firstSet(env, "GOOGLE_VERTEX_PROJECT", "GOOGLE_CLOUD_PROJECT");
  if (!project) throw missingSetting(id, `a project. Set GOOGLE_CLOUD_PROJECT, or providers.${provider}.project`);
  const region = endpoint.region ?? firstSet(env, "GOOGLE_VERTEX_LOCATION", "GOOGLE_CLOUD_LOCATION") ?? "global";
  return { ...endpoint, key: undefined, project, region, googleCredentialsFile: file };
}

const firstSet = (env: Environment, ...names: (string | undefined)[]): string | undefined =>
  names.map((name) => name && env[name]?.trim()).find(Boolean);

const missingSetting = (id: string, what: string) => new UsageError(`The model ${id} needs ${what}.`);
